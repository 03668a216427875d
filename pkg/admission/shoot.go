package admission

import (
	"context"
	"fmt"
	"reflect"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/model"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/validation"
)

// validateShoot compares with reflect, as a semantic comparison would compute with quantities that nothing has bounded.
func (g garden) validateShoot(ctx context.Context, shoot, old *gardencorev1beta1.Shoot) error {
	if shoot.Spec.Provider.Type != naming.Type || v1beta1helper.IsWorkerless(shoot) ||
		old != nil && reflect.DeepEqual(shoot.Spec, old.Spec) {
		return nil
	}
	cloudProfile, err := gardenerutils.GetCloudProfile(ctx, g.profiles, shoot)
	if err != nil {
		return fmt.Errorf("cannot read the Shoot's CloudProfile: %w", err)
	}
	profile, err := model.StoredProfile(&cloudProfile.Spec)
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
