package admission

import (
	"context"
	"fmt"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

func (g garden) profileOf(ctx context.Context, shoot *gardencorev1beta1.Shoot) (shootpkg.Profile, error) {
	cloudProfile, err := gardenerutils.GetCloudProfile(ctx, g.profiles, shoot)
	if err != nil {
		return shootpkg.Profile{}, fmt.Errorf("cannot read the Shoot's CloudProfile: %w", err)
	}
	return shootpkg.StoredProfile(&cloudProfile.Spec)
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
	var resolved *shootpkg.Shoot
	var errs field.ErrorList
	if old != nil {
		resolved, errs = validation.Update(shoot, old, profile, validation.UnknownNamespace)
	} else {
		resolved, errs = validation.Shoot(shoot, profile, validation.UnknownNamespace)
	}
	warn(ctx, resolved.Warnings)
	// A shoot that runs is not held up by a later edit of its region's servers.
	if len(profile.Config.Regions) > 0 && (old == nil || !hasOurNodes(old) || shootpkg.BindingOf(old) != shootpkg.BindingOf(shoot)) {
		creds, err := g.credentialsOf(ctx, shoot)
		if err != nil {
			return fmt.Errorf("cannot compare the Shoot's credentials with its region: %w", err)
		}
		errs = append(errs, validation.Server(shoot, profile, creds.Server)...)
	}
	return errorclass.Invalid(errs)
}
