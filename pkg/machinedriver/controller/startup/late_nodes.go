package startup

import (
	"context"
	"fmt"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// joinTime is how long a guest may run before its node counts as late.
const joinTime = 3 * time.Minute

// reportLateNode says how far a running VM has got. That is no failure, which would abort the Worker's reconcile: a
// slow guest may still join.
func (r *reconciler) reportLateNode(
	ctx context.Context, connection *drivermanager.Connection, vm *kubevirtv1.VirtualMachine, machine *machinev1alpha1.Machine, now time.Time,
) error {
	instance := &kubevirtv1.VirtualMachineInstance{}
	found, err := connection.Cache.Get(ctx, vm.Name, instance)
	// A Machine that has come from another seed is younger than its VM.
	if !found || vmstatus.RunningFor(instance, now) < joinTime || now.Sub(machine.CreationTimestamp.Time) < joinTime {
		return err
	}
	hasNode, err := r.Nodes.Has(ctx, vm.Name)
	if err != nil {
		return err
	}
	return r.report(ctx, machine, machinev1alpha1.LastOperation{
		State: machinev1alpha1.MachineStateProcessing, Description: desiredmachine.LatePrefix + describeProgress(vm, instance, hasNode),
	})
}

func describeProgress(vm *kubevirtv1.VirtualMachine, instance *kubevirtv1.VirtualMachineInstance, hasNode bool) string {
	name, reported := vm.Namespace+"/"+vm.Name, vmstatus.NodeAddresses(instance)
	const lookInside = "read the guest's console, and run `gardener-kubevirt probe`, which tries the image and its userDataFormat"
	const checkRoutes = "check that the node network reaches DNS, the shoot's API server and its image registries; "
	switch {
	case hasNode:
		return fmt.Sprintf("VM %s has a Node that is not Ready; read that Node's conditions and events, and look at its network plugin's pod", name)
	case len(reported) > 0:
		return fmt.Sprintf("VM %s has the address %s, but no Node; %s%s", name, reported[0], checkRoutes, lookInside)
	case len(naming.LabelledAddresses(vm)) > 0:
		return fmt.Sprintf("VM %s was given a static address, but reports none, and has no Node; %s%s", name, checkRoutes, lookInside)
	}
	return fmt.Sprintf("VM %s runs, but has no address and no Node; check the node network's DHCP, "+
		"and that the image runs the QEMU guest agent; %s", name, lookInside)
}
