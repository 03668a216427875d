package gardenlet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/component/extensions/infrastructure"
	"github.com/gardener/gardener/pkg/component/extensions/worker"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

// errSuperseded ends an operation whose Shoot has changed since it began.
var errSuperseded = errors.New("the Shoot has changed")

// errFailed ends an operation at an error that Gardener does not retry.
var errFailed = errors.New("the Shoot has failed")

// operation is one pass over a Shoot.
type operation struct {
	*Gardenlet
	plane   *ControlPlane
	shoot   *gardencorev1beta1.Shoot
	profile *gardencorev1beta1.CloudProfile
	kind    gardencorev1beta1.LastOperationType

	infrastructureStatus *runtime.RawExtension
	// state is set while the shoot is restored in another seed.
	state *gardencorev1beta1.ShootState
}

type step struct {
	description string
	run         func(context.Context) error
}

func (o *operation) run(ctx context.Context) error {
	if o.shoot.DeletionTimestamp != nil {
		return o.delete(ctx)
	}
	o.kind = gardencorev1beta1.LastOperationTypeReconcile
	if last := o.shoot.Status.LastOperation; last == nil ||
		last.Type == gardencorev1beta1.LastOperationTypeCreate && last.State != gardencorev1beta1.LastOperationStateSucceeded {
		o.kind = gardencorev1beta1.LastOperationTypeCreate
	}
	if err := o.schedule(ctx); err != nil {
		return err
	}
	if err := o.patchFinalizer(ctx, controllerutil.AddFinalizer); err != nil {
		return err
	}
	return o.reconcile(ctx)
}

func (o *operation) reconcile(ctx context.Context) error {
	steps := []step{{"Preparing the seed", o.prepareSeed}}
	if !o.staysAsleep() {
		steps = append(steps, step{"Starting the API server", o.startAPIServer})
	}
	if !v1beta1helper.IsWorkerless(o.shoot) {
		steps = append(steps,
			step{"Waiting for the Infrastructure", o.deployInfrastructure},
			step{"Waiting for the ControlPlane", o.deployControlPlane},
			step{"Starting machine-controller-manager", o.startMachineController},
			step{"Waiting for the Worker", o.deployWorker},
		)
	}
	hibernating := v1beta1helper.HibernationIsEnabled(o.shoot)
	if o.Gateway != nil && !v1beta1helper.IsWorkerless(o.shoot) && !hibernating {
		steps = append(steps, step{"Waiting for the nodes to apply their OperatingSystemConfig", o.awaitOperatingSystem})
	}
	if hibernating {
		steps = append(steps, step{"Hibernating", func(context.Context) error { o.plane.hibernate(); return nil }})
	}
	if err := o.runSteps(ctx, steps...); err != nil {
		return err
	}
	return o.report(ctx, gardencorev1beta1.LastOperationStateSucceeded, "The shoot is reconciled")
}

// staysAsleep reports whether the shoot is reconciled without its API server and MCM.
func (o *operation) staysAsleep() bool {
	return o.shoot.Status.IsHibernated && v1beta1helper.HibernationIsEnabled(o.shoot) && o.shoot.DeletionTimestamp == nil
}

func (o *operation) runSteps(ctx context.Context, steps ...step) error {
	for _, step := range steps {
		if err := o.report(ctx, gardencorev1beta1.LastOperationStateProcessing, step.description); err != nil {
			return err
		}
		if err := step.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", step.description, err)
		}
	}
	return nil
}

func (o *operation) patchFinalizer(ctx context.Context, change func(client.Object, string) bool) error {
	patch := client.MergeFrom(o.shoot.DeepCopy())
	if !change(o.shoot, finalizer) {
		return nil
	}
	return client.IgnoreNotFound(o.Garden.Patch(ctx, o.shoot.DeepCopy(), patch))
}

// report writes the Shoot's status. o.shoot keeps the spec that this operation began with.
func (o *operation) report(
	ctx context.Context, state gardencorev1beta1.LastOperationState,
	description string, errorCodes ...gardencorev1beta1.ErrorCode,
) error {
	patch := client.MergeFrom(o.shoot.DeepCopy())
	status := &o.shoot.Status
	status.TechnicalID = gardenerutils.ComputeTechnicalID(
		strings.TrimPrefix(o.shoot.Namespace, gardenerutils.ProjectNamespacePrefix), o.shoot)
	status.UID, status.ObservedGeneration = o.shoot.UID, o.shoot.Generation
	status.LastOperation = &gardencorev1beta1.LastOperation{
		Type: o.kind, State: state, Description: description, LastUpdateTime: metav1.Now(),
	}
	if state == gardencorev1beta1.LastOperationStateSucceeded {
		status.IsHibernated = v1beta1helper.HibernationIsEnabled(o.shoot)
	}
	status.LastErrors = nil
	if state == gardencorev1beta1.LastOperationStateError || state == gardencorev1beta1.LastOperationStateFailed {
		status.LastErrors = []gardencorev1beta1.LastError{{Description: description, Codes: errorCodes}}
	}
	return o.Garden.Status().Patch(ctx, o.shoot.DeepCopy(), patch)
}

// await polls an extension resource until done returns true, and meanwhile shows its errors on the Shoot.
// A missing resource reaches done as nil.
func (o *operation) await(
	ctx context.Context, object extensionsv1alpha1.Object, done func(extensionsv1alpha1.Object) bool,
) error {
	patience := worker.DefaultSevereThreshold
	if _, isInfrastructure := object.(*extensionsv1alpha1.Infrastructure); isInfrastructure {
		patience = infrastructure.DefaultSevereThreshold
	}
	started := time.Now()
	return wait.PollUntilContextCancel(ctx, 500*time.Millisecond, false, func(ctx context.Context) (bool, error) {
		current := &gardencorev1beta1.Shoot{}
		if err := o.Garden.Get(ctx, client.ObjectKeyFromObject(o.shoot), current); err != nil {
			return false, err
		}
		if current.Generation != o.shoot.Generation {
			return false, errSuperseded
		}
		if err := o.plane.Seed.Get(ctx, o.resourceKey(), object); apierrors.IsNotFound(err) {
			return done(nil), nil
		} else if err != nil {
			return false, err
		}
		// As in gardenlet, an error from before this operation's request counts too, once that much time has passed.
		status := object.GetExtensionStatus()
		requested, _ := time.Parse(time.RFC3339Nano, object.GetAnnotations()[v1beta1constants.GardenerTimestamp])
		failure, last := status.GetLastError(), ptr.Deref(status.GetLastOperation(), gardencorev1beta1.LastOperation{})
		isNew := last.State == gardencorev1beta1.LastOperationStateError && !last.LastUpdateTime.Time.Before(requested.Truncate(time.Second))
		isStale := object.GetDeletionTimestamp() == nil && time.Since(started) > patience
		if failure != nil && status.GetObservedGeneration() == object.GetGeneration() && (isNew || isStale) &&
			failure.Description != o.shoot.Status.LastOperation.Description {
			return false, o.reportError(ctx, failure)
		}
		return done(object), nil
	})
}

// reportError fails the Shoot at a code that Gardener does not retry, which also stops the extension's own retries.
// gardenlet gives such an error up to ten minutes to pass. This stand-in is stricter, and gives it none.
func (o *operation) reportError(ctx context.Context, failure *gardencorev1beta1.LastError) error {
	if !v1beta1helper.HasNonRetryableErrorCode(*failure) {
		return o.report(ctx, gardencorev1beta1.LastOperationStateError, failure.Description, failure.Codes...)
	}
	err := o.report(ctx, gardencorev1beta1.LastOperationStateFailed, failure.Description, failure.Codes...)
	return cmp.Or(err, o.plane.Seed.AddShoot(ctx, o.shoot, o.profile), errFailed)
}

// namespace is the shoot's namespace in the seed.
func (o *operation) namespace() string {
	return o.shoot.Status.TechnicalID
}

func (o *operation) resourceKey() client.ObjectKey {
	return client.ObjectKey{Namespace: o.namespace(), Name: o.shoot.Name}
}
