package validation

import (
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
)

// Shoot validates all that a Shoot asks of this provider. If there are no findings, the result is ready for the builders.
func Shoot(shoot *gardencorev1beta1.Shoot, profile kubevirt.Profile, providerNamespace string) (*kubevirt.Shoot, field.ErrorList) {
	if v1beta1helper.IsWorkerless(shoot) {
		return kubevirt.NewShoot(shoot, providerNamespace, nil), nil
	}
	config, errs := Infrastructure(shoot.Spec.Provider.InfrastructureConfig, shoot, providerNamespace)
	resolved := kubevirt.NewShoot(shoot, providerNamespace, kubevirt.Networks(config, kubevirt.OwnerOf(shoot), providerNamespace))
	errs = append(errs, Pools(resolved, kubevirt.PoolSpecs(shoot), profile)...)
	controlPlane, controlPlaneErrs := ControlPlane(shoot.Spec.Provider.ControlPlaneConfig, profile)
	resolved.Infrastructure, resolved.ControlPlane = config, controlPlane
	f := &findings{append(errs, controlPlaneErrs...)}
	f.enoughAddresses(resolved)
	f.admissionOnly(shoot, resolved)
	return resolved, f.list
}

// admissionOnly holds rules that running shoots may break, so the Worker, which calls Pools, does not apply them.
func (f *findings) admissionOnly(shoot *gardencorev1beta1.Shoot, resolved *kubevirt.Shoot) {
	pools := map[string]*kubevirt.Pool{}
	for _, pool := range resolved.Pools {
		pools[pool.Name] = pool
	}
	for i, worker := range shoot.Spec.Provider.Workers {
		path := kubevirt.WorkersPath().Index(i)
		f.forbiddenIf(worker.ControlPlane != nil, path.Child("controlPlane"), "self-hosted shoots are not supported; remove this field")
		if pool := pools[worker.Name]; pool != nil {
			f.hostAcceptsDisks(pool, path)
			switch pool.Image.UserDataFormat {
			case v1alpha1.ConfigDrive:
				f.configDrive(pool, resolved, path)
			case v1alpha1.IgnitionQEMU:
				f.rootBus(pool, resolved, path)
			}
		}
	}
}
