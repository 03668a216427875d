package validation

import (
	"maps"
	"slices"
	"sync"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	featuresvalidation "github.com/gardener/gardener/pkg/utils/validation/features"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/component-base/featuregate"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

var (
	featureGatesPath     = field.NewPath("spec", "provider", "controlPlaneConfig", "cloudControllerManager", "featureGates")
	cloudControllerGates = sync.OnceValue(cloudconfig.NewFeatureGates)
)

// ControlPlane decodes and validates a shoot's ControlPlaneConfig. The config is never nil, and has none of the
// gates and volume types that the findings name, so a running shoot can go on with it.
func ControlPlane(raw *runtime.RawExtension, profile shootpkg.Profile) (*v1alpha1.ControlPlaneConfig, field.ErrorList) {
	path := field.NewPath("spec", "provider", "controlPlaneConfig")
	config, errs := decode.Config[v1alpha1.ControlPlaneConfig](raw, path)
	f := &findings{errs}

	gates := featureGatesOf(config)
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		// Gardener lists the gates of all Kubernetes versions, and fails only for a name that is not among them.
		_, err := featuresvalidation.IsFeatureGateSupported(name, "1.34")
		if _, isOurs := cloudControllerGates().GetAll()[featuregate.Feature(name)]; err != nil && !isOurs {
			f.add(field.Forbidden(featureGatesPath.Key(name), "Kubernetes has no such gate; check its spelling"))
			delete(gates, name)
		}
	}

	if config.Storage != nil {
		var usable []string
		for _, volumeType := range profile.PersistentVolumeTypes() {
			usable = append(usable, volumeType.Name)
		}
		oneOf(f, path.Child("storage", "defaultVolumeType"), config.Storage.DefaultVolumeType, usable...)
		f.forbiddenIf(config.Storage.DefaultVolumeType != "" && !ptr.Deref(config.Storage.ManagedDefaultStorageClass, true),
			path.Child("storage", "defaultVolumeType"), "has no effect with managedDefaultStorageClass: false; remove one of the two")
		if !slices.Contains(usable, config.Storage.DefaultVolumeType) {
			config.Storage.DefaultVolumeType = ""
		}
	}
	return config, f.list
}

func featureGatesOf(config *v1alpha1.ControlPlaneConfig) map[string]bool {
	return ptr.Deref(config.CloudControllerManager, v1alpha1.CloudControllerManagerConfig{}).FeatureGates
}

// ineffectiveGates warns of Kubernetes' gates that the cloud controller does not have, or has locked.
func (*findings) ineffectiveGates(_ *gardencorev1beta1.Shoot, resolved *shootpkg.Shoot) {
	gates := featureGatesOf(resolved.ControlPlane)
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		if err := cloudControllerGates().Accepts(name, gates[name]); err != nil {
			resolved.Warnings = append(resolved.Warnings, field.Invalid(featureGatesPath.Key(name), gates[name],
				"has no effect, as the cloud controller does not have this gate, or has locked it; remove it"))
		}
	}
}
