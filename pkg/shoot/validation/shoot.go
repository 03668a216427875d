package validation

import (
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// Shoot validates all that a Shoot asks of this provider, as admission does. If there are no findings, the result is ready
// for the builders.
func Shoot(shoot *gardencorev1beta1.Shoot, profile shootpkg.Profile, providerNamespace string) (*shootpkg.Shoot, field.ErrorList) {
	resolved, errs := Resolve(shoot, profile, providerNamespace)
	return resolved, AtAdmission.Check(shoot, resolved, errs)
}

// Resolve decodes a Shoot's provider configs, and looks up what they name in the profile. Its findings are the rules that
// always apply.
func Resolve(shoot *gardencorev1beta1.Shoot, profile shootpkg.Profile, providerNamespace string) (*shootpkg.Shoot, field.ErrorList) {
	profile = profile.In(shoot.Spec.Region)
	if f := (&findings{}); v1beta1helper.IsWorkerless(shoot) ||
		f.tooMany(shootpkg.WorkersPath(), len(shoot.Spec.Provider.Workers), maxPools) {
		return shootpkg.New(shoot, profile, providerNamespace, nil), f.list
	}
	config, errs := Infrastructure(shoot.Spec.Provider.InfrastructureConfig, shoot, profile.Config, providerNamespace)
	resolved := shootpkg.New(shoot, profile, providerNamespace, shootnetworks.WithThoseOfPools(
		shootnetworks.Networks(config, profile.Config.Networks, naming.OwnerOf(shoot), providerNamespace),
		shoot.Spec.Provider.Workers, profile.Config.Networks, providerNamespace))
	errs = append(errs, Pools(resolved, shootpkg.PoolSpecs(shoot), profile)...)
	controlPlane, controlPlaneErrs := ControlPlane(shoot.Spec.Provider.ControlPlaneConfig, profile)
	resolved.Infrastructure, resolved.ControlPlane = config, controlPlane
	return resolved, append(errs, controlPlaneErrs...)
}
