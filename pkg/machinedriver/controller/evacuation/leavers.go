package evacuation

import (
	"context"
	"errors"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// recently bounds which migrations count, so that an upgrade of this driver replaces no node for one of long ago.
const recently = time.Hour

// leaver is a machine whose VM must leave its host, or has been migrated without its addresses.
type leaver struct {
	instance *kubevirtv1.VirtualMachineInstance
	class    *v1alpha1.MachineProviderSpec
	// hasLostAddresses is set if somebody else has migrated it, as KubeVirt does in its own upgrade. The guest keeps an
	// address that the CNI has freed, and will give to another.
	hasLostAddresses bool
}

func (l *leaver) occasion() string {
	if isMarked(l.instance) {
		return "Host " + l.instance.Status.EvacuationNodeName + " is being drained"
	}
	return "Its VM has been migrated from host " + l.instance.Status.MigrationState.SourceNode
}

func isMarked(instance *kubevirtv1.VirtualMachineInstance) bool {
	return instance.Status.EvacuationNodeName != "" &&
		instance.DeletionTimestamp == nil && instance.Labels[naming.LabelPool] != ""
}

func wasMigrated(instance *kubevirtv1.VirtualMachineInstance, machine *machinev1alpha1.Machine, now time.Time) bool {
	state := instance.Status.MigrationState
	return state != nil && state.Completed && !state.Failed && instance.DeletionTimestamp == nil &&
		(metav1.HasAnnotation(machine.ObjectMeta, naming.AnnotationMigrated) ||
			state.EndTimestamp != nil && now.Sub(state.EndTimestamp.Time) < recently)
}

// findLeavers returns them by name, and whether any Machine has something left of an evacuation.
func (r *reconciler) findLeavers(ctx context.Context, connection *drivermanager.Connection) (leavers map[string]*leaver, hasTraces bool, _ error) {
	var instances kubevirtv1.VirtualMachineInstanceList
	var machines machinev1alpha1.MachineList
	if err := errors.Join(connection.Cache.List(ctx, &instances), r.GetClient().List(ctx, &machines, client.UnsafeDisableDeepCopy)); err != nil {
		return nil, false, err
	}
	byName := make(map[string]*kubevirtv1.VirtualMachineInstance, len(instances.Items))
	for i := range instances.Items {
		byName[instances.Items[i].Name] = &instances.Items[i]
	}
	leavers = map[string]*leaver{}
	for i := range machines.Items {
		machine := &machines.Items[i]
		instance, wasLeaving := byName[machine.Name], metav1.HasAnnotation(machine.ObjectMeta, naming.AnnotationEvacuation) && !isLeaving(machine)
		hasTraces = hasTraces || wasLeaving || machine.Labels[naming.LabelSuccessorOf] != ""
		if instance == nil && wasLeaving { // it may be missing only from a wrong list
			instance = &kubevirtv1.VirtualMachineInstance{}
			if _, err := connection.Get(ctx, machine.Name, instance); err != nil {
				return nil, false, err
			}
		}
		if instance == nil || !isMarked(instance) && !wasMigrated(instance, machine, r.now()) {
			continue
		}
		class, err := r.ClassSpecOf(ctx, machine)
		if err != nil {
			logf.FromContext(ctx).Error(err, "Cannot evacuate a machine", "object", "Machine "+machine.Name)
			continue
		}
		move, known := vmstatus.AddressesMove(instance, class.Networks)
		if l := (&leaver{instance, class, wasMigrated(instance, machine, r.now()) && known && !move}); isMarked(instance) || l.hasLostAddresses {
			leavers[machine.Name] = l
		}
	}
	return leavers, hasTraces, nil
}
