package validation

import (
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// Shoot validates all that a Shoot asks of this provider. If there are no findings, the result is ready for the builders.
func Shoot(shoot *gardencorev1beta1.Shoot, profile shootpkg.Profile, providerNamespace string) (*shootpkg.Shoot, field.ErrorList) {
	resolved, errs := RunningShoot(shoot, profile, providerNamespace)
	if resolved.Infrastructure == nil { // it has no pools, or too many
		return resolved, errs
	}
	f := &findings{errs}
	f.enoughAddresses(resolved)
	f.newNetworks(shoot, resolved, profile)
	f.admissionOnly(shoot, resolved)
	return resolved, f.list
}

// RunningShoot is Shoot without the rules that only admission applies.
func RunningShoot(
	shoot *gardencorev1beta1.Shoot, profile shootpkg.Profile, providerNamespace string,
) (*shootpkg.Shoot, field.ErrorList) {
	if v1beta1helper.IsWorkerless(shoot) {
		return shootpkg.NewShoot(shoot, providerNamespace, nil), nil
	}
	if pools := len(shoot.Spec.Provider.Workers); pools > maxPools {
		return shootpkg.NewShoot(shoot, providerNamespace, nil), field.ErrorList{field.TooMany(shootpkg.WorkersPath(), pools, maxPools)}
	}
	config, errs := Infrastructure(shoot.Spec.Provider.InfrastructureConfig, shoot, profile.Config, providerNamespace)
	resolved := shootpkg.NewShoot(shoot, providerNamespace,
		shootnetworks.Networks(config, profile.Config.Networks, naming.OwnerOf(shoot), providerNamespace)).WithPodNetworkOf(profile)
	errs = append(errs, Pools(resolved, shootpkg.PoolSpecs(shoot), profile)...)
	controlPlane, controlPlaneErrs := ControlPlane(shoot.Spec.Provider.ControlPlaneConfig, profile)
	resolved.Infrastructure, resolved.ControlPlane = config, controlPlane
	return resolved, append(errs, controlPlaneErrs...)
}

// admissionOnly holds rules that running shoots may break, so the seed does not apply them.
func (f *findings) admissionOnly(shoot *gardencorev1beta1.Shoot, resolved *shootpkg.Shoot) {
	pools := map[string]*shootpkg.Pool{}
	for _, pool := range resolved.Pools {
		pools[pool.Name] = pool
	}
	for i, worker := range shoot.Spec.Provider.Workers {
		path := shootpkg.WorkersPath().Index(i)
		f.forbiddenIf(worker.ControlPlane != nil, path.Child("controlPlane"),
			"self-hosted shoots are not supported; remove this field")
		if pool := pools[worker.Name]; pool != nil {
			// In the seed, such a pool falls back to Replace.
			f.migration(pool, resolved, path.Child("providerConfig", "hostMaintenance"))
			f.hostAcceptsDisks(pool, path)
			resolved.Warnings = append(resolved.Warnings, gardenLinuxWarnings(pool, path)...)
			switch pool.Image.UserDataFormat {
			case v1alpha1.ConfigDrive:
				f.configDrive(pool, resolved, path)
			case v1alpha1.IgnitionQEMU:
				f.rootBus(pool, resolved, path)
			}
		}
	}
}
