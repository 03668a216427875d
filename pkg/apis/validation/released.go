// Package validation keeps the names that v0.1.0-dev exported. Each stands for one in a package under pkg/internal, which the
// product itself uses.
package validation

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
)

// These constants have moved.
const (
	MaxNetworks       = validation.MaxNetworks
	MaxDataVolumes    = validation.MaxDataVolumes
	MaxListEntries    = validation.MaxListEntries
	MaxDevices        = validation.MaxDevices
	MaxCNIConfigBytes = validation.MaxCNIConfigBytes
)

// CloudProfile is [validation.CloudProfile].
func CloudProfile(spec *gardencorev1beta1.CloudProfileSpec) (kubevirt.Profile, field.ErrorList) {
	return validation.CloudProfile(spec)
}

// NamespacedCloudProfile is [validation.NamespacedCloudProfile].
func NamespacedCloudProfile(
	namespaced *gardencorev1beta1.NamespacedCloudProfile, parent kubevirt.Profile,
) (kubevirt.Profile, field.ErrorList) {
	return validation.NamespacedCloudProfile(namespaced, parent)
}

// ControlPlane is [validation.ControlPlane].
func ControlPlane(raw *runtime.RawExtension, profile kubevirt.Profile) (*v1alpha1.ControlPlaneConfig, field.ErrorList) {
	return validation.ControlPlane(raw, profile)
}

// Infrastructure is [validation.Infrastructure].
func Infrastructure(
	raw *runtime.RawExtension, shoot *gardencorev1beta1.Shoot, providerNamespace string,
) (*v1alpha1.InfrastructureConfig, field.ErrorList) {
	return validation.Infrastructure(raw, shoot, nil, providerNamespace)
}

// Pools is [validation.Pools].
func Pools(shoot *kubevirt.Shoot, specs []extensionsv1alpha1.WorkerPool, profile kubevirt.Profile) field.ErrorList {
	return validation.Pools(shoot, specs, profile)
}

// Shoot is [validation.Shoot].
func Shoot(
	shoot *gardencorev1beta1.Shoot, profile kubevirt.Profile, providerNamespace string,
) (*kubevirt.Shoot, field.ErrorList) {
	return validation.Shoot(shoot, profile, providerNamespace)
}

// ShootUpdate is [validation.ShootUpdate].
func ShootUpdate(shoot, old *gardencorev1beta1.Shoot, profile kubevirt.Profile, providerNamespace string) field.ErrorList {
	return validation.ShootUpdate(shoot, old, profile, providerNamespace)
}

// NewFindings is [validation.NewFindings].
func NewFindings(errs, oldErrs field.ErrorList) field.ErrorList {
	return validation.NewFindings(errs, oldErrs)
}
