// Package startup tells a new Machine why its VM does not start.
package startup

import (
	"cmp"
	"context"
	"errors"
	"strings"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/vmstatus"
)

type reconciler struct {
	*drivermanager.Manager
}

// AddToManager adds the controller.
func AddToManager(mgr *drivermanager.Manager) error {
	return mgr.AddController("stalled-machines", reconciler{mgr}.reconcile)
}

// stallPrefix marks the operations that this controller writes, so that it takes back no other.
const stallPrefix = "The VM does not start: "

// reconcile looks at the Machines that have a VM and no Node. By then MCM has stopped asking the driver, and would only
// time out after twenty minutes; the autoscaler tries another pool as soon as it sees ResourceExhausted.
func (r reconciler) reconcile(ctx context.Context, connection *drivermanager.Connection) (reconcile.Result, error) {
	var vms kubevirtv1.VirtualMachineList
	if err := connection.Cache.List(ctx, &vms); err != nil {
		return reconcile.Result{}, err
	}
	var errs []error
	for i := range vms.Items {
		vm := &vms.Items[i]
		if machine, err := r.Machine(ctx, vm.Name); machine == nil {
			errs = append(errs, err)
		} else if machine.DeletionTimestamp == nil && machine.Status.CurrentStatus.Phase == machinev1alpha1.MachinePending {
			errs = append(errs, r.reportStall(ctx, connection, vm, machine))
		}
	}
	return reconcile.Result{}, errors.Join(errs...)
}

// reportStall leaves the phase alone, so that MCM's creation time-out runs on, and a late node still joins.
func (r reconciler) reportStall(
	ctx context.Context, connection *drivermanager.Connection, vm *kubevirtv1.VirtualMachine, machine *machinev1alpha1.Machine,
) error {
	fault := vmstatus.VMFault(vm)
	if fault == nil && vm.Status.PrintableStatus == kubevirtv1.VirtualMachineStatusDataVolumeError {
		// Only the DataVolume has CDI's reason.
		var volumes cdiv1beta1.DataVolumeList
		if err := connection.List(ctx, &volumes, map[string]string{naming.LabelMachine: vm.Name}); err != nil {
			return err
		}
		for i := range volumes.Items {
			fault = cmp.Or(fault, vmstatus.VolumeFault(&volumes.Items[i]))
		}
	}

	last := machine.Status.LastOperation
	next := machinev1alpha1.LastOperation{Type: machinev1alpha1.MachineOperationCreate, LastUpdateTime: metav1.Now()}
	switch {
	case fault != nil:
		next.State, next.ErrorCode, next.Description = machinev1alpha1.MachineStateFailed,
			errorclass.Of(fault).MachineCode().String(), stallPrefix+fault.Error()
	case strings.HasPrefix(last.Description, stallPrefix):
		next.State, next.Description = machinev1alpha1.MachineStateProcessing, "The VM is starting. Waiting for node registration"
	default:
		return nil
	}
	if next.Description == last.Description {
		return nil
	}
	machine.Status.LastOperation = next
	// An update, so that it loses against whatever MCM has written meanwhile.
	return client.IgnoreNotFound(r.GetClient().Status().Update(ctx, machine))
}
