package evacuation

import (
	"context"
	"errors"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// recently bounds which migrations count, so that an upgrade of this driver replaces no node for one of long ago.
const recently = time.Hour

// replaceMigrated replaces the machines that somebody else has migrated, as KubeVirt does in its own upgrade, although
// their addresses do not move. The guest keeps an address that the CNI has freed, and will give to another.
// It returns how many there are.
func (r *reconciler) replaceMigrated(
	ctx context.Context, instances []kubevirtv1.VirtualMachineInstance, budget *budget,
) (count int, err error) {
	for i := range instances {
		instance, state := &instances[i], instances[i].Status.MigrationState
		if state == nil || !state.Completed || state.Failed || isMarked(instance) {
			continue
		}
		machine, getErr := r.Machine(ctx, instance.Name)
		if err = errors.Join(err, getErr); machine == nil || machine.DeletionTimestamp != nil {
			continue
		}
		if metav1.HasAnnotation(machine.ObjectMeta, naming.AnnotationMigrated) ||
			state.EndTimestamp != nil && time.Since(state.EndTimestamp.Time) < recently {
			count++
			err = errors.Join(err, r.replaceIfAddressesStay(ctx, machine, state.SourceNode, budget))
		}
	}
	return count, err
}

func (r *reconciler) replaceIfAddressesStay(
	ctx context.Context, machine *machinev1alpha1.Machine, host string, budget *budget,
) error {
	class, err := r.ClassSpecOf(ctx, machine)
	if err != nil || !shootnetworks.MigrationLosesAddresses(class.Networks) {
		return err
	}
	decision, err := r.replace(ctx, machine, class, "Its VM has been migrated from host "+host,
		Decision{Action: Replace, Reason: "its addresses have not moved with it"}, budget)
	if err != nil {
		return err
	}
	r.logDecision(ctx, machine, class, host, decision)
	if decision.Action != Wait || metav1.HasAnnotation(machine.ObjectMeta, naming.AnnotationMigrated) {
		return nil
	}
	// A large pool's turn may come after more than an hour.
	patch := client.MergeFrom(machine.DeepCopy())
	metav1.SetMetaDataAnnotation(&machine.ObjectMeta, naming.AnnotationMigrated, "true")
	return client.IgnoreNotFound(r.GetClient().Patch(ctx, machine, patch))
}
