package shoot

import (
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// VolumeExtension returns what a provider config, which may be nil, adds to a volume type.
func VolumeExtension(config *v1alpha1.CloudProfileConfig, name string) v1alpha1.VolumeType {
	for _, extension := range ptr.Deref(config, v1alpha1.CloudProfileConfig{}).VolumeTypes {
		if extension.Name == name {
			return extension
		}
	}
	return v1alpha1.VolumeType{}
}

// PersistentVolumeTypes returns the volume types that become StorageClasses in shoots.
func (p Profile) PersistentVolumeTypes() []gardencorev1beta1.VolumeType {
	return slices.DeleteFunc(p.UsableVolumeTypes(), func(t gardencorev1beta1.VolumeType) bool {
		return !ptr.Deref(VolumeExtension(p.Config, t.Name).PersistentVolumes, true)
	})
}

// BoundClasses returns the scope of each of the provider's storage classes that not all hosts reach.
// A scope belongs to the class, so it also holds where another volume type or a machine type names that class.
func (p Profile) BoundClasses() map[string]v1alpha1.VolumeScope {
	scopes := map[string]v1alpha1.VolumeScope{}
	for _, extension := range ptr.Deref(p.Config, v1alpha1.CloudProfileConfig{}).VolumeTypes {
		if extension.Scope != v1alpha1.VolumeScopeZone && extension.Scope != v1alpha1.VolumeScopeHost {
			continue
		}
		if class, found := p.StorageClass(extension.Name); found && scopes[class] != v1alpha1.VolumeScopeHost {
			scopes[class] = extension.Scope
		}
	}
	return scopes
}

// OffersHostVolumes reports whether a persistent volume can lie in storage that only one host reaches.
func (p Profile) OffersHostVolumes() bool {
	scopes := p.BoundClasses()
	return slices.ContainsFunc(p.PersistentVolumeTypes(), func(volumeType gardencorev1beta1.VolumeType) bool {
		return scopes[volumeType.Class] == v1alpha1.VolumeScopeHost
	})
}
