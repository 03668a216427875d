package startup

import (
	"context"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/vmstatus"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

// replaceIfOutdated deletes a stalled Machine whose class has got another VM template since, as after a correction of
// the CloudProfile. A VM is never updated, and this one has never been a node.
func (r *reconciler) replaceIfOutdated(ctx context.Context, machine *machinev1alpha1.Machine) error {
	class, err := r.ClassOf(ctx, machine)
	changed, _ := time.Parse(time.RFC3339, class.Annotations[naming.AnnotationTemplateChanged]) // without one, it never has
	if err != nil || !machine.CreationTimestamp.Time.Before(changed) {
		return err
	}
	logf.FromContext(ctx).Info("Replacing a machine that has never started", "object", "Machine "+machine.Name,
		"reason", "its MachineClass has changed")
	return client.IgnoreNotFound(r.GetClient().Delete(ctx, machine,
		client.Preconditions{UID: &machine.UID, ResourceVersion: &machine.ResourceVersion}))
}

// longestStart is how long an instance may hold a place on a host without running.
const longestStart = 2 * time.Minute

// freeHost deletes an instance whose pod does not start, and KubeVirt makes a new one. KubeVirt refuses to evict such a pod
// and does not mark the instance either, so a drain of its host would wait for ever, unseen by us.
func freeHost(
	ctx context.Context, connection *drivermanager.Connection, vm *kubevirtv1.VirtualMachine, stall *vmstatus.Stall,
) error {
	instance := &kubevirtv1.VirtualMachineInstance{}
	found, err := connection.Cache.Get(ctx, vm.Name, instance)
	if !found || stall.Kind != vmstatus.NeverRuns || !instance.IsScheduling() ||
		time.Since(instance.CreationTimestamp.Time) < longestStart {
		return err
	}
	return connection.Delete(provider.WithReason(ctx, "its pod does not start, and must not hold up a drain of its host"),
		instance)
}
