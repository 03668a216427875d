package machinedriver

import (
	"context"
	"time"

	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	kubevirtv1 "kubevirt.io/api/core/v1"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// shutdownWait covers a guest's grace period, and the time until its host counts as lost. Waiting beats an error here:
// MCM counts any error as a failed operation, and that aborts the Worker's reconcile.
func (d *Driver) shutdownWait(
	ctx context.Context, spec *v1alpha1.MachineProviderSpec, scope *providercluster.Scope, name string,
) time.Duration {
	instance := &kubevirtv1.VirtualMachineInstance{}
	if spec.VM != nil && spec.VM.Template != nil {
		instance.Spec.TerminationGracePeriodSeconds = spec.VM.Template.Spec.TerminationGracePeriodSeconds
	}
	if cache := d.cacheOf(scope); cache != nil && cache.IsCurrent() {
		_, _ = cache.Get(ctx, name, instance) // its own period may be from before an edit of the profile
	}
	return vmstatus.GracePeriod(instance) + vmstatus.ShutdownMargin + 30*time.Second
}

// DeleteMachine returns once the guest has stopped, or its host is lost. Of the Machine it uses only the name, as MCM's
// collector of orphans gives no more.
func (d *Driver) DeleteMachine(
	ctx context.Context, request *mcmdriver.DeleteMachineRequest,
) (*mcmdriver.DeleteMachineResponse, error) {

	spec, scope, err := d.open(ctx, request.MachineClass, request.Secret)
	if err == nil && request.Machine.UID == "" {
		err = d.spareNode(ctx, scope, request.Machine.Name)
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(providercluster.WithReason(ctx, "Machine "+request.Machine.Name+" is deleted"),
			d.shutdownWait(ctx, spec, scope, request.Machine.Name))
		defer cancel()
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

// spareNode keeps MCM's collector of orphans from a VM that is still a node. The controller strays has it drained.
func (d *Driver) spareNode(ctx context.Context, scope *providercluster.Scope, name string) error {
	hasNode, err := d.nodes.Has(ctx, name)
	if !hasNode {
		return err
	}
	vm := &kubevirtv1.VirtualMachine{}
	if found, err := scope.Get(ctx, name, vm); !found || vm.DeletionTimestamp != nil {
		return err
	}
	return errorclass.Errorf(errorclass.Transient, "VM %s is still a node; it is drained and deleted once its pool has its new nodes", name)
}

// remove reports a NameClash if the VM is another owner's. A VM that the cache knows is the shoot's.
func (d *Driver) remove(ctx context.Context, scope *providercluster.Scope, name string) error {
	cache := d.cacheOf(scope)
	isKnown := cache.HasVM(ctx, name)
	err := scope.WithCache(cache).RemoveMachine(ctx, name)
	// The credentials that MCM has passed may be revoked any moment once there are new ones.
	if connection := d.connection(); err != nil && ctx.Err() == nil && cache != nil && connection != nil &&
		connection.Cache != cache && connection.Owner == scope.Owner {
		return d.remove(ctx, connection.Scope, name)
	}
	if err == nil && !isKnown {
		_, err = scope.Get(ctx, name, &kubevirtv1.VirtualMachine{})
	}
	return err
}
