package shoot

import (
	"cmp"
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// MergeProfileConfigs lays a NamespacedCloudProfile's config over its parent's. Image versions, types and networks
// replace those of the same name whole. The order is stable, and merging again changes nothing.
func MergeProfileConfigs(parent, own *v1alpha1.CloudProfileConfig) *v1alpha1.CloudProfileConfig {
	merged := parent.DeepCopy()
	merged.TypeMeta = v1alpha1.TypeMetaFor("CloudProfileConfig")
	merged.MachineTypes = replaceByKey(merged.MachineTypes, own.MachineTypes, func(t v1alpha1.MachineType) string {
		return t.Name
	})

	merged.VolumeTypes = replaceByKey(merged.VolumeTypes, own.VolumeTypes, func(t v1alpha1.VolumeType) string { return t.Name })
	merged.Networks = replaceByKey(merged.Networks, own.Networks, func(n v1alpha1.ProfileNetwork) string { return n.Name })
	var images []v1alpha1.MachineImages
	for _, image := range slices.Concat(merged.MachineImages, own.MachineImages) {
		index := slices.IndexFunc(images, func(other v1alpha1.MachineImages) bool { return other.Name == image.Name })
		if index < 0 {
			index, images = len(images), append(images, v1alpha1.MachineImages{Name: image.Name})
		}
		images[index].Versions = replaceByKey(images[index].Versions,
			image.Versions, func(v v1alpha1.MachineImageVersion) string {
				return v.Version + " " + cmp.Or(v.Architecture, v1beta1constants.ArchitectureAMD64)
			})
	}
	merged.MachineImages = images
	return merged
}

func replaceByKey[T any](base, overrides []T, key func(T) string) []T {
	replaced := sets.New[string]()
	for _, item := range overrides {
		replaced.Insert(key(item))
	}
	return append(slices.DeleteFunc(base, func(item T) bool { return replaced.Has(key(item)) }), overrides...)
}
