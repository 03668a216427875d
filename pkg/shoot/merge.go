package shoot

import (
	"cmp"
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// MergeProfileConfigs lays a NamespacedCloudProfile's config over its parent's. Image versions, types and networks
// replace those of the same name whole, at the top and in each region. The order is stable, and merging again changes nothing.
func MergeProfileConfigs(parent, own *v1alpha1.CloudProfileConfig) *v1alpha1.CloudProfileConfig {
	merged := parent.DeepCopy()
	merged.TypeMeta = v1alpha1.TypeMetaFor("CloudProfileConfig")
	merged.MachineTypes = replaceByKey(merged.MachineTypes, own.MachineTypes, func(t v1alpha1.MachineType) string { return t.Name })
	merged.VolumeTypes, merged.Networks = mergeVolumeTypes(merged.VolumeTypes, own.VolumeTypes), mergeNetworks(merged.Networks, own.Networks)
	merged.MachineImages = mergeImages(merged.MachineImages, own.MachineImages)
	for _, added := range own.Regions {
		index := slices.IndexFunc(merged.Regions, func(region v1alpha1.Region) bool { return region.Name == added.Name })
		if index < 0 {
			index, merged.Regions = len(merged.Regions), append(merged.Regions, v1alpha1.Region{Name: added.Name})
		}
		region := &merged.Regions[index]
		region.VolumeTypes, region.Networks = mergeVolumeTypes(region.VolumeTypes, added.VolumeTypes), mergeNetworks(region.Networks, added.Networks)
		region.MachineImages = mergeImages(region.MachineImages, added.MachineImages)
	}
	return merged
}

func mergeNetworks(base, overrides []v1alpha1.ProfileNetwork) []v1alpha1.ProfileNetwork {
	return replaceByKey(base, overrides, func(network v1alpha1.ProfileNetwork) string { return network.Name })
}

// mergeVolumeTypes keeps a region's class, which a project cannot repeat.
func mergeVolumeTypes(base, overrides []v1alpha1.VolumeType) []v1alpha1.VolumeType {
	classes := map[string]string{}
	for _, volumeType := range base {
		classes[volumeType.Name] = volumeType.Class
	}
	merged := replaceByKey(base, overrides, func(volumeType v1alpha1.VolumeType) string { return volumeType.Name })
	for i, volumeType := range merged {
		merged[i].Class = cmp.Or(volumeType.Class, classes[volumeType.Name])
	}
	return merged
}

func mergeImages(base, overrides []v1alpha1.MachineImages) (images []v1alpha1.MachineImages) {
	indexes := map[string]int{}
	for _, image := range slices.Concat(base, overrides) {
		index, isKnown := indexes[image.Name]
		if !isKnown {
			index, images = len(images), append(images, v1alpha1.MachineImages{Name: image.Name})
			indexes[image.Name] = index
		}
		images[index].Versions = replaceByKey(images[index].Versions, image.Versions, func(v v1alpha1.MachineImageVersion) string {
			return v.Version + " " + cmp.Or(v.Architecture, v1beta1constants.ArchitectureAMD64)
		})
	}
	return images
}

func replaceByKey[T any](base, overrides []T, key func(T) string) []T {
	replaced := sets.New[string]()
	for _, item := range overrides {
		replaced.Insert(key(item))
	}
	return append(slices.DeleteFunc(slices.Clone(base), func(item T) bool { return replaced.Has(key(item)) }), overrides...)
}
