package worker

import (
	"context"
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

// retryPatience is twice the interval at which the driver has MCM retry a failed Machine.
const retryPatience = time.Minute

// dropEarlierError removes an error that is older than the request for this reconcile. gardenlet takes it for the answer
// after half a minute, which is less than a node needs to join, and would fail the Shoot again.
func (a *actuator) dropEarlierError(ctx context.Context, worker *extensionsv1alpha1.Worker) error {
	requested, _ := time.Parse(time.RFC3339Nano, worker.Annotations[v1beta1constants.GardenerTimestamp]) // or else never
	// An error's time is stored in whole seconds.
	if failure := worker.Status.LastError; failure == nil || failure.LastUpdateTime == nil ||
		!failure.LastUpdateTime.Time.Before(requested.Truncate(time.Second)) {
		return nil
	}
	patch := client.MergeFrom(worker.DeepCopy())
	worker.Status.LastError = nil
	return a.seedClient.Status().Patch(ctx, worker, patch)
}

// awaitRecovery reports whether there were Machines whose failure is older than the request for this reconcile,
// and they have recovered since. The request often brings the remedy, such as new credentials, and the old error would
// fail the Shoot for good. MCM records no time for a failure that repeats, so one that lasts is taken to have repeated.
func (a *actuator) awaitRecovery(ctx context.Context, worker *extensionsv1alpha1.Worker) bool {
	requested, err := time.Parse(time.RFC3339Nano, worker.Annotations[v1beta1constants.GardenerTimestamp])
	if err != nil {
		return false
	}
	ctx, cancel := context.WithDeadline(ctx, requested.Add(retryPatience))
	defer cancel()
	seen := false
	return wait.PollUntilContextCancel(ctx, 2*time.Second, true, func(ctx context.Context) (bool, error) {
		// The generic actuator reads failures from here, where they last a little longer than on the Machines.
		var deployments machinev1alpha1.MachineDeploymentList
		if err := a.seedClient.List(ctx, &deployments, client.InNamespace(worker.Namespace)); err != nil {
			return false, err
		}
		failing := slices.ContainsFunc(deployments.Items, func(deployment machinev1alpha1.MachineDeployment) bool {
			return slices.ContainsFunc(deployment.Status.FailedMachines, func(machine *machinev1alpha1.MachineSummary) bool {
				return !machine.LastOperation.LastUpdateTime.After(requested) && failsShoot(machine.LastOperation)
			})
		})
		seen = seen || failing
		return !failing, nil
	}) == nil && seen
}

func failsShoot(operation machinev1alpha1.LastOperation) bool {
	return v1beta1helper.HasNonRetryableErrorCode(
		gardencorev1beta1.LastError{Codes: errorclass.OfMachineCode(operation.ErrorCode).GardenerCodes()})
}
