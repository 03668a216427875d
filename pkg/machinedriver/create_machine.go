package machinedriver

import (
	"context"

	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// CreateMachine creates the VM last, so that a VM which exists has all that it needs.
func (d *Driver) CreateMachine(
	ctx context.Context, request *mcmdriver.CreateMachineRequest,
) (*mcmdriver.CreateMachineResponse, error) {
	if err := d.create(ctx, request); err != nil {
		return nil, translate(err)
	}
	return &mcmdriver.CreateMachineResponse{
		ProviderID: naming.ProviderID(request.Machine.Name), NodeName: request.Machine.Name,
	}, nil
}

func (d *Driver) create(ctx context.Context, request *mcmdriver.CreateMachineRequest) error {
	spec, scope, err := d.open(ctx, request.MachineClass, request.Secret)
	if err != nil {
		return err
	}
	userData := request.Secret.Data[naming.ClassUserDataKey]
	if spec.VM == nil || spec.VM.Template == nil || len(userData) == 0 {
		return errorclass.Errorf(errorclass.InvalidInput,
			"MachineClass %s lacks its VM template or user data; correct what the Shoot's conditions name, and reconcile it",
			request.MachineClass.Name)
	}
	if spec.HasHostVolumes {
		if err := d.preferHostsOfVolumes(ctx, scope, request.Machine, &spec.VM.Template.Spec); err != nil {
			return err
		}
	}
	machine := desiredmachine.Machine{Class: spec, Namespace: scope.Namespace(), Name: request.Machine.Name}
	return scope.CreateMachine(providercluster.WithReason(ctx, "Machine "+machine.Name+" is new"), machine, spec.Networks, userData)
}

// InitializeMachine has nothing to add: a VM is complete when it is created.
func (d *Driver) InitializeMachine(
	_ context.Context, request *mcmdriver.InitializeMachineRequest,
) (*mcmdriver.InitializeMachineResponse, error) {
	return &mcmdriver.InitializeMachineResponse{
		ProviderID: naming.ProviderID(request.Machine.Name), NodeName: request.Machine.Name,
	}, nil
}
