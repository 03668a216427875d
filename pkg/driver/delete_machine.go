package driver

import (
	"context"
	"time"

	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

// shutdownWait covers KubeVirt's 30 s of grace for a guest. Waiting beats an error here: MCM counts any error as a
// failed operation, and that aborts the Worker's reconcile.
const shutdownWait = 2 * time.Minute

// DeleteMachine returns once the guest has stopped. Of the Machine it uses only the name, as MCM's collector of
// orphans gives no more.
func (d *Driver) DeleteMachine(
	ctx context.Context, request *mcmdriver.DeleteMachineRequest,
) (*mcmdriver.DeleteMachineResponse, error) {
	ctx, cancel := context.WithTimeout(provider.WithReason(ctx, "Machine "+request.Machine.Name+" is deleted"), shutdownWait)
	defer cancel()

	_, scope, err := d.open(ctx, request.MachineClass, request.Secret)
	if err == nil {
		err = d.remove(ctx, scope, request.Machine.Name)
	}
	if errorclass.Of(err) == errorclass.NameClash {
		// This code lets the Machine go; a stranger's VM must not hold up the shoot's deletion.
		return nil, machineError(codes.NotFound, err.Error())
	}
	if err != nil {
		return nil, translate(err)
	}
	return &mcmdriver.DeleteMachineResponse{}, nil
}

// remove polls only for a machine that the controllers' cache does not know, such as one that never got its VM.
func (d *Driver) remove(ctx context.Context, scope *provider.Scope, name string) error {
	if mgr := d.controllers.Load(); mgr != nil {
		if connection := mgr.Connection(); connection.Serves(scope) && connection.Cache.HasMachine(ctx, name) {
			return connection.Cache.RemoveMachine(ctx, name)
		}
	}
	if err := scope.RemoveMachine(ctx, name); err != nil {
		return err
	}
	_, err := scope.Get(ctx, name, &kubevirtv1.VirtualMachine{})
	return err
}
