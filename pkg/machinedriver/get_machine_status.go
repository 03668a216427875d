package machinedriver

import (
	"context"
	"fmt"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// GetMachineStatus reports whether the Machine has its VM. MCM asks before it creates one.
func (d *Driver) GetMachineStatus(
	ctx context.Context, request *mcmdriver.GetMachineStatusRequest,
) (*mcmdriver.GetMachineStatusResponse, error) {
	_, scope, err := d.open(ctx, request.MachineClass, request.Secret)
	if err != nil {
		return nil, translate(err)
	}
	machine, vm := request.Machine, &kubevirtv1.VirtualMachine{}
	get := scope.Get
	// For a new Machine, a cache that is behind does no harm: MCM calls CreateMachine, which leaves a VM that exists alone.
	if cache := d.cacheOf(scope); cache != nil && cache.IsCurrent() && isNew(machine) {
		get = cache.Get
	}
	found, err := get(ctx, machine.Name, vm)
	switch {
	case errorclass.Of(err) == errorclass.NameClash && machine.DeletionTimestamp != nil:
		return nil, machineError(codes.NotFound, err.Error())
	case err != nil:
		return nil, translate(err)
	case !found:
		return nil, machineError(codes.NotFound, fmt.Sprintf("there is no VirtualMachine %s/%s", scope.Namespace(), machine.Name))
	}
	return &mcmdriver.GetMachineStatusResponse{ProviderID: naming.ProviderID(vm.Name), NodeName: vm.Name}, nil
}

func isNew(machine *machinev1alpha1.Machine) bool {
	return machine.Spec.ProviderID == "" && machine.Labels[machinev1alpha1.NodeLabelKey] == "" && machine.DeletionTimestamp == nil
}
