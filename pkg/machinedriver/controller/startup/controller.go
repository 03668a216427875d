// Package startup tells a new Machine why its VM does not start or its node does not join, and gets it going again where it can.
package startup

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// lookInterval is how often a starting VM is looked at, as no event says that a stall has lasted.
const lookInterval = 5 * time.Second

// stallPrefix marks the operations that this controller writes, so that it takes back no other.
const stallPrefix = "The VM does not start: "

type reconciler struct {
	*drivermanager.Manager
	now func() time.Time
	// timers holds one for each Machine that waits for its Node.
	timers map[types.UID]*vmstatus.Timer
	notes  providercluster.NoteWriter
}

// AddToManager adds the controller.
func AddToManager(mgr *drivermanager.Manager, now func() time.Time) error {
	return mgr.AddController("stalled-machines", (&reconciler{
		Manager: mgr, now: now, notes: providercluster.NoteWriter{Topic: providercluster.TopicStartup},
	}).reconcile)
}

// reconcile looks at the Machines that have a VM and no Node. By then MCM has stopped asking the driver, and would only
// time out after twenty minutes; the autoscaler tries another pool as soon as it sees ResourceExhausted.
func (r *reconciler) reconcile(ctx context.Context, connection *drivermanager.Connection) (reconcile.Result, error) {
	var vms kubevirtv1.VirtualMachineList
	if err := connection.Cache.List(ctx, &vms); err != nil {
		return reconcile.Result{}, err
	}
	timers, notes := map[types.UID]*vmstatus.Timer{}, map[string]providercluster.Note{}
	for i := range vms.Items {
		vm := &vms.Items[i]
		machine, err := r.Machine(ctx, vm.Name)
		if machine != nil && machine.DeletionTimestamp == nil &&
			machine.Status.CurrentStatus.Phase == machinev1alpha1.MachinePending {
			timers[machine.UID] = cmp.Or(r.timers[machine.UID], &vmstatus.Timer{})
			err = r.follow(ctx, connection, vm, machine, timers[machine.UID])
			if desiredmachine.IsLate(machine) {
				notes[vm.Name] = providercluster.Note{Text: machine.Status.LastOperation.Description}
			}
		}
		// Logged and not returned, as a back-off would put the timers off.
		if err != nil && !apierrors.IsConflict(err) {
			logf.FromContext(ctx).Error(err, "Cannot look after a starting VM", "object", "Machine "+vm.Name)
		}
	}
	r.timers = timers
	if err := r.notes.Set(ctx, connection.Scope, notes); len(timers) == 0 {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: lookInterval}, nil
}

func (r *reconciler) follow(
	ctx context.Context, connection *drivermanager.Connection, vm *kubevirtv1.VirtualMachine, machine *machinev1alpha1.Machine,
	timer *vmstatus.Timer,
) error {
	ofVolumes, volumesErr := r.volumeStalls(ctx, connection, vm, machine)
	now := r.now()
	stall := timer.Observe(vmstatus.Stalls(vm, ofVolumes), now)
	reported := strings.HasPrefix(machine.Status.LastOperation.Description, stallPrefix)
	switch {
	case stall != nil:
		return errors.Join(volumesErr, r.report(ctx, machine, machinev1alpha1.LastOperation{
			State: machinev1alpha1.MachineStateFailed, ErrorCode: errorclass.Of(stall.Err).MachineCode().String(),
			Description: stallPrefix + stall.Err.Error(),
		}), r.replaceIfOutdated(ctx, machine), freeHost(ctx, connection, vm, stall, now))
	case reported && volumesErr == nil && (timer.IsClear() || vm.Status.Ready):
		return r.report(ctx, machine, machinev1alpha1.LastOperation{
			State: machinev1alpha1.MachineStateProcessing, Description: "The VM is starting. Waiting for node registration",
		})
	case vm.Status.Ready:
		return r.reportLateNode(ctx, connection, vm, machine, now)
	}
	return volumesErr
}

// report leaves the phase alone, so that MCM's creation time-out runs on, and a late node still joins.
func (r *reconciler) report(
	ctx context.Context, machine *machinev1alpha1.Machine, operation machinev1alpha1.LastOperation,
) error {
	if operation.Description == machine.Status.LastOperation.Description {
		return nil
	}
	operation.Type, operation.LastUpdateTime = machinev1alpha1.MachineOperationCreate, metav1.Now()
	machine.Status.LastOperation = operation
	// An update, so that it loses against whatever MCM has written meanwhile.
	return client.IgnoreNotFound(r.GetClient().Status().Update(ctx, machine))
}
