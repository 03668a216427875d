package gardenlet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"k8s.io/utils/ptr"
)

// SchedulingFailure starts the description of a Shoot for which there is no seed, as gardener-scheduler words it.
const SchedulingFailure = "Failed to schedule Shoot"

var errPending = errors.New("the Shoot is not scheduled")

// schedule leaves a new Shoot pending unless the seed is in its region, or its profile selects seeds by their type.
func (o *operation) schedule(ctx context.Context) error {
	if last := o.shoot.Status.LastOperation; o.TakesAllShoots || last != nil && last.State != gardencorev1beta1.LastOperationStatePending {
		return nil
	}
	profile, err := gardenerutils.GetCloudProfile(ctx, o.Garden, o.shoot)
	if err != nil {
		return err
	}
	seed, types := o.Seed.Object.Spec.Provider, ptr.Deref(profile.Spec.SeedSelector, gardencorev1beta1.SeedSelector{}).ProviderTypes
	if slices.Contains(types, "*") || slices.Contains(types, seed.Type) || len(types) == 0 && seed.Region == o.shoot.Spec.Region {
		return nil
	}
	return errors.Join(errPending, o.report(ctx, gardencorev1beta1.LastOperationStatePending, fmt.Sprintf(
		`%s: the only seed is of type %s, in region %s; give the CloudProfile seedSelector: {providerTypes: ["*"]}`,
		SchedulingFailure, seed.Type, seed.Region)))
}
