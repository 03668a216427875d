package pool

import (
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// MigrationMarks returns a Lease for each pool whose VMs migrate. It tells the provider cluster's operator what a drain
// will do, which the VMs cannot: they are never updated, and a change of hostMaintenance replaces none.
func MigrationMarks(shoot *shootpkg.Shoot, zones []Zone, isGranted bool) (marks []*coordinationv1.Lease) {
	pools := sets.New[string]()
	for _, zone := range zones {
		if slices.Contains(shoot.Pools, zone.Pool) && zone.Spec.HostMaintenance == v1alpha1.Migrate {
			pools.Insert(zone.Pool.Name)
		}
	}
	for _, pool := range sets.List(pools) {
		markLabels := map[string]string{naming.LabelMigratingPool: pool}
		if !isGranted {
			markLabels[naming.LabelNotGranted] = "true"
		}
		// With the UID, a namesake's leftover is not in the way.
		name := naming.Name(shoot.Owner.TechnicalID, pool, "migrates", naming.ShortHash(shoot.Owner.ShootUID))
		marks = append(marks,
			&coordinationv1.Lease{ObjectMeta: naming.ObjectMeta(name, shoot.Namespace, shoot.Owner, markLabels)})
	}
	return marks
}
