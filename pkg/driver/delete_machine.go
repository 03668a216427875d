package driver

import (
	"context"
	"time"

	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	kubevirtv1 "kubevirt.io/api/core/v1"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/vmstatus"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

// shutdownWait covers KubeVirt's 30 s of grace for a guest, and the time until its host counts as lost. Waiting beats an
// error here: MCM counts any error as a failed operation, and that aborts the Worker's reconcile.
const shutdownWait = time.Minute + vmstatus.ShutdownMargin

// DeleteMachine returns once the guest has stopped, or its host is lost. Of the Machine it uses only the name, as MCM's
// collector of orphans gives no more.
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
	// MCM replaces no other machine of the pool while this one is there. What the VM has is removed once it has stopped.
	if errorclass.Of(err) == errorclass.HostLost {
		logf.FromContext(ctx).Info("Letting a Machine go before its VM",
			"object", "Machine "+request.Machine.Name, "reason", err.Error())
	} else if err != nil {
		return nil, translate(err)
	}
	return &mcmdriver.DeleteMachineResponse{}, nil
}

// remove polls only for a machine that the controllers' cache does not know, such as one that never got its VM.
func (d *Driver) remove(ctx context.Context, scope *provider.Scope, name string) error {
	if cache := d.cacheOf(scope); cache != nil && cache.HasMachine(ctx, name) {
		return cache.RemoveMachine(ctx, name)
	}
	if err := scope.RemoveMachine(ctx, name); err != nil {
		return err
	}
	_, err := scope.Get(ctx, name, &kubevirtv1.VirtualMachine{})
	return err
}
