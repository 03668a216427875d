package tenant

import (
	"context"
	"errors"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// shootPollInterval is short beside a reconcile, which takes a minute or more.
const shootPollInterval = 2 * time.Second

// reconcileAll returns once each shoot has been reconciled from the start, which is when its seed takes the credentials.
func (r Rotation) reconcileAll(ctx context.Context, shoots []*gardencorev1beta1.Shoot) error {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	// pending holds the generation that each must reach, and zero until it has been asked.
	pending := map[client.ObjectKey]int64{}
	for _, shoot := range shoots {
		pending[client.ObjectKeyFromObject(shoot)] = 0
	}
	var errs []error
	_ = wait.PollUntilContextCancel(ctx, shootPollInterval, true, func(ctx context.Context) (bool, error) {
		for key := range pending {
			if isDone, err := r.advance(ctx, key, pending); err != nil {
				errs = append(errs, fmt.Errorf("shoot %s: %w", key, err))
				delete(pending, key)
			} else if isDone {
				r.Say(fmt.Sprintf("Shoot %s no longer needs the old token", key))
				delete(pending, key)
			}
		}
		return len(pending) == 0, nil
	})
	for key := range pending {
		errs = append(errs, fmt.Errorf("shoot %s is not reconciled after %s", key, r.Timeout))
	}
	return errors.Join(errs...)
}

// advance looks at a shoot once. It returns only errors that another look would not mend.
func (r Rotation) advance(ctx context.Context, key client.ObjectKey, pending map[client.ObjectKey]int64) (isDone bool, _ error) {
	shoot := &gardencorev1beta1.Shoot{}
	if err := r.Garden.Get(ctx, key, shoot); err != nil {
		return apierrors.IsNotFound(err), lasting(err)
	}
	last := shoot.Status.LastOperation
	switch {
	case last == nil, shoot.Spec.SeedName == nil && last.State == gardencorev1beta1.LastOperationStatePending: // no seed has read any token yet
		return true, nil
	case pending[key] == 0:
		before := shoot.Generation
		err := r.requestReconcile(ctx, shoot)
		if err == nil && shoot.Generation > before {
			pending[key] = shoot.Generation
		}
		return false, lasting(err)
	case shoot.Status.ObservedGeneration < pending[key]:
		return false, nil
	case last.State == gardencorev1beta1.LastOperationStateFailed && shoot.Status.ObservedGeneration == shoot.Generation:
		return false, fmt.Errorf("it has failed: %s", last.Description)
	}
	return last.State == gardencorev1beta1.LastOperationStateSucceeded && shoot.DeletionTimestamp == nil, nil
}

func lasting(err error) error {
	if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsInvalid(err) {
		return err
	}
	return nil
}

// requestReconcile leaves an operation of the shoot's owner in place, until Gardener has taken it up.
func (r Rotation) requestReconcile(ctx context.Context, shoot *gardencorev1beta1.Shoot) error {
	operation, present := v1beta1constants.GardenerOperationReconcile, shoot.Annotations[v1beta1constants.GardenerOperation]
	if shoot.Status.LastOperation.State == gardencorev1beta1.LastOperationStateFailed {
		operation = v1beta1constants.ShootOperationRetry // a failed shoot ignores any other
	} else if present != "" && present != operation && present != v1beta1constants.ShootOperationRetry {
		return nil
	}
	patch := client.MergeFromWithOptions(shoot.DeepCopy(), client.MergeFromWithOptimisticLock{})
	metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, v1beta1constants.GardenerOperation, operation)
	return r.Garden.Patch(ctx, shoot, patch)
}
