package admission

import (
	"context"
	"fmt"
	"reflect"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/model"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/validation"
)

// unknownNamespace stands for the provider namespace, which is in credentials that a Shoot's author may not know.
const unknownNamespace = "(provider namespace)"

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
	if old != nil {
		return errorclass.Invalid(validation.ShootUpdate(shoot, old, profile, unknownNamespace))
	}
	_, errs := validation.Shoot(shoot, profile, unknownNamespace)
	return errorclass.Invalid(errs)
}
