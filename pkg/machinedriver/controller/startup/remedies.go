package startup

import (
	"context"
	"slices"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// replaceIfOutdated deletes a stalled Machine whose class has got another VM template since, as after a correction of
// the CloudProfile. A VM is never updated, and this one has never been a node.
func (r *reconciler) replaceIfOutdated(ctx context.Context, machine *machinev1alpha1.Machine) error {
	class, err := r.ClassOf(ctx, machine)
	changed, _ := time.Parse(time.RFC3339, class.Annotations[naming.AnnotationTemplateChanged]) // without one, it never has
	if err != nil || !machine.CreationTimestamp.Time.Before(changed) {
		return err
	}
	if hasNode, err := r.Nodes.Has(ctx, machine.Name); hasNode || err != nil {
		return err
	}
	logf.FromContext(ctx).Info("Replacing a machine that has never started", "object", "Machine "+machine.Name,
		"reason", "its MachineClass has changed")
	return client.IgnoreNotFound(r.GetClient().Delete(ctx, machine,
		client.Preconditions{UID: &machine.UID, ResourceVersion: &machine.ResourceVersion}))
}

// longestStart is how long a VM's first instance may hold a place on a host without running. Each further one gets twice
// the time of the last, so that a start which is only slow does finish.
const longestStart = 2 * time.Minute

// freeHost deletes an instance whose pod does not start, and KubeVirt makes a new one. KubeVirt refuses to evict such a pod
// and does not mark the instance either, so a drain of its host would wait for ever, unseen by us.
func freeHost(
	ctx context.Context, connection *drivermanager.Connection, vm *kubevirtv1.VirtualMachine, stall *vmstatus.Stall, now time.Time,
) error {
	instance := &kubevirtv1.VirtualMachineInstance{}
	found, err := connection.Cache.Get(ctx, vm.Name, instance)
	attempts := min(ptr.Deref(vm.Status.StartFailure, kubevirtv1.VirtualMachineStartFailure{}).ConsecutiveFailCount, 4)
	hasNoHost := slices.ContainsFunc(instance.Status.Conditions, func(condition kubevirtv1.VirtualMachineInstanceCondition) bool {
		return string(condition.Type) == string(corev1.PodScheduled) && condition.Status == corev1.ConditionFalse
	})
	if !found || hasNoHost || stall.Kind != vmstatus.NeverRuns || !instance.IsScheduling() ||
		now.Sub(instance.CreationTimestamp.Time) < longestStart<<max(attempts, 0) {
		return err
	}
	return connection.Delete(providercluster.WithReason(ctx, "its pod does not start, and must not hold up a drain of its host"),
		instance)
}
