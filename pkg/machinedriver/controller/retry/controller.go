// Package retry has MCM try a failed creation or deletion again soon. By itself it waits up to ten minutes, also
// after the credentials have been renewed or an address has been freed.
package retry

import (
	"cmp"
	"context"
	"errors"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
)

// Interval is how soon a failed Machine is tried again.
const Interval = 30 * time.Second

type reconciler struct {
	*drivermanager.Manager
	// waitingSince holds when each failed Machine was first seen so, or last retried.
	waitingSince map[types.UID]time.Time
}

// AddToManager adds the controller.
func AddToManager(mgr *drivermanager.Manager) error {
	return mgr.AddController("retries", (&reconciler{Manager: mgr}).reconcile)
}

func (r *reconciler) reconcile(ctx context.Context, _ *drivermanager.Connection) (reconcile.Result, error) {
	var machines machinev1alpha1.MachineList
	if err := r.GetClient().List(ctx, &machines, client.UnsafeDisableDeepCopy); err != nil {
		return reconcile.Result{}, err
	}
	var result reconcile.Result
	var errs []error
	waitingSince := map[types.UID]time.Time{}
	for i := range machines.Items {
		machine := &machines.Items[i]
		if !waitsLong(machine) {
			continue
		}
		result.RequeueAfter = Interval / 6
		waitingSince[machine.UID] = cmp.Or(r.waitingSince[machine.UID], time.Now())
		if time.Since(waitingSince[machine.UID]) >= Interval {
			waitingSince[machine.UID] = time.Now()
			errs = append(errs, r.retry(ctx, machine))
		}
	}
	r.waitingSince = waitingSince
	if err := errors.Join(errs...); err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

// waitsLong is false for a creation that has run out of resources, as MCM has a flag for that pause.
func waitsLong(machine *machinev1alpha1.Machine) bool {
	last := machine.Status.LastOperation
	return last.State == machinev1alpha1.MachineStateFailed && (machine.DeletionTimestamp != nil ||
		machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineCrashLoopBackOff &&
			last.ErrorCode != codes.ResourceExhausted.String())
}

// retry switches between the two spellings of the class's API group, which mean the same: MCM takes a Machine up early
// only when its spec has changed.
func (r *reconciler) retry(ctx context.Context, machine *machinev1alpha1.Machine) error {
	changed := machine.DeepCopy()
	changed.Spec.Class.APIGroup = ""
	if machine.Spec.Class.APIGroup == "" {
		changed.Spec.Class.APIGroup = machinev1alpha1.GroupName
	}
	return client.IgnoreNotFound(r.GetClient().Patch(ctx, changed, client.MergeFrom(machine)))
}
