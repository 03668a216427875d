package admission

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

func validateCloudProfile(ctx context.Context, profile, old *gardencorev1beta1.CloudProfile) error {
	decoded, errs := validation.CloudProfile(&profile.Spec)
	if len(errs) == 0 {
		warn(ctx, validation.ProfileWarnings(decoded))
	}
	if old != nil && len(errs) > 0 {
		_, oldErrs := validation.CloudProfile(&old.Spec)
		errs = validation.NewFindings(errs, oldErrs)
	}
	return errorclass.Invalid(errs)
}

func (g garden) validateNamespacedCloudProfile(
	ctx context.Context, profile, old *gardencorev1beta1.NamespacedCloudProfile,
) error {
	if old != nil && reflect.DeepEqual(profile.Spec, old.Spec) {
		return nil
	}
	stored := &gardencorev1beta1.CloudProfile{}
	if err := g.profiles.Get(ctx, client.ObjectKey{Name: profile.Spec.Parent.Name}, stored); err != nil {
		return fmt.Errorf("cannot read spec.parent: %w", err)
	}
	parent, err := shootpkg.StoredProfile(&stored.Spec)
	if err != nil {
		return err
	}
	merged, errs := validation.NamespacedCloudProfile(profile, parent)
	if len(errs) == 0 {
		warn(ctx, validation.NewFindings(validation.ProfileWarnings(merged), validation.ProfileWarnings(parent)))
	}
	if old != nil && len(errs) > 0 {
		_, oldErrs := validation.NamespacedCloudProfile(old, parent)
		errs = validation.NewFindings(errs, oldErrs)
	}
	return errorclass.Invalid(errs)
}

// profileMerger completes Gardener's merge, which copies the parent's provider config into the status as it is.
type profileMerger struct{}

func (profileMerger) Mutate(_ context.Context, object, _ client.Object) error {
	profile := object.(*gardencorev1beta1.NamespacedCloudProfile)
	if profile.DeletionTimestamp != nil || profile.Spec.ProviderConfig == nil ||
		profile.Status.ObservedGeneration != profile.Generation {
		return nil
	}
	own, ownErr := decode.Stored[v1alpha1.CloudProfileConfig](profile.Spec.ProviderConfig)
	parent, parentErr := decode.Stored[v1alpha1.CloudProfileConfig](profile.Status.CloudProfileSpec.ProviderConfig)
	if err := errors.Join(ownErr, parentErr); err != nil {
		return err
	}
	merged, err := json.Marshal(shootpkg.MergeProfileConfigs(parent, own))
	profile.Status.CloudProfileSpec.ProviderConfig = &runtime.RawExtension{Raw: merged}
	return err
}
