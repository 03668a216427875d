package pool

import (
	"cmp"
	"strconv"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// Marks returns a Lease for each pool whose VMs migrate, or that can spare nodes. It tells the provider cluster's operator
// what a drain will do, which the VMs cannot: they are never updated, and a change of these settings replaces none.
func Marks(shoot *shootpkg.Shoot, zones []Zone, mayMigrate bool) (marks []*coordinationv1.Lease) {
	for _, pool := range shoot.Pools {
		var movable []string
		for _, network := range shoot.NetworksOf(pool) {
			if network.AddressesMove {
				movable = append(movable, network.Name)
			}
		}
		markLabels, annotations, spare := map[string]string{}, map[string]string{}, labels.Set{}
		for _, zone := range zones {
			if zone.Pool != pool {
				continue
			}
			if zone.Spec.HostMaintenance != v1alpha1.Replace {
				markLabels[naming.LabelMigratingPool], annotations[naming.AnnotationMovableNetworks] = pool.Name, strings.Join(movable, ",")
			}
			if _, count := desiredmachine.RolloutBounds(zone.Deployment.Strategy, max(zone.Deployment.Minimum, 1)); count > 0 {
				spare[zone.NodeTemplate.Zone] = strconv.Itoa(count)
			}
		}
		if len(markLabels) > 0 && !mayMigrate {
			markLabels[naming.LabelNotGranted] = "true"
		}
		if len(spare) > 0 {
			markLabels[naming.LabelSparingPool], annotations[naming.AnnotationSpareNodes] = pool.Name, spare.String()
		}
		if len(markLabels) > 0 {
			// With the UID, a namesake's leftover is not in the way.
			name := naming.Name(shoot.Owner.TechnicalID, pool.Name, "migrates", naming.ShortHash(shoot.Owner.ShootUID))
			mark := &coordinationv1.Lease{ObjectMeta: naming.ObjectMeta(name, shoot.Namespace, shoot.Owner, markLabels)}
			mark.Annotations = annotations
			marks = append(marks, mark)
		}
	}
	return marks
}

// MarkedPool returns the pool that a Lease is the mark of, or nothing.
func MarkedPool(lease metav1.Object) string {
	return cmp.Or(lease.GetLabels()[naming.LabelMigratingPool], lease.GetLabels()[naming.LabelSparingPool])
}
