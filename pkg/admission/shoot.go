package admission

import (
	"context"
	"fmt"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/model"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/validation"
)

func (g garden) profileOf(ctx context.Context, shoot *gardencorev1beta1.Shoot) (model.Profile, error) {
	cloudProfile, err := gardenerutils.GetCloudProfile(ctx, g.profiles, shoot)
	if err != nil {
		return model.Profile{}, fmt.Errorf("cannot read the Shoot's CloudProfile: %w", err)
	}
	return model.StoredProfile(&cloudProfile.Spec)
}

func (g garden) validateShoot(ctx context.Context, shoot, old *gardencorev1beta1.Shoot) error {
	if !hasOurNodes(shoot) || keepsSpec(shoot, old) {
		return nil
	}
	profile, err := g.profileOf(ctx, shoot)
	if err != nil {
		return err
	}
	// The provider namespace is in credentials that a Shoot's author may not know.
	var resolved *model.Shoot
	var errs field.ErrorList
	if old != nil {
		resolved, errs = validation.Update(shoot, old, profile, validation.UnknownNamespace)
	} else {
		resolved, errs = validation.Shoot(shoot, profile, validation.UnknownNamespace)
	}
	warn(ctx, resolved.Warnings)
	return errorclass.Invalid(errs)
}
