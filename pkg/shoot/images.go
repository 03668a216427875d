package shoot

import (
	"cmp"
	"slices"

	extensionsworker "github.com/gardener/gardener/extensions/pkg/controller/worker"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// AllImageSources returns those of the top level, and of all regions.
func (p Profile) AllImageSources() []v1alpha1.MachineImages {
	images := slices.Clone(p.Config.MachineImages)
	for _, region := range p.Config.Regions {
		images = append(images, region.MachineImages...)
	}
	return images
}

// Flavors returns every source that the provider config has for an image version.
func (p Profile) Flavors(name, version string) []v1alpha1.MachineImage {
	var found []v1alpha1.MachineImage
	for _, image := range p.Config.MachineImages {
		for _, candidate := range image.Versions {
			if image.Name != name || candidate.Version != version {
				continue
			}
			flavors := candidate.CapabilityFlavors
			if len(flavors) == 0 {
				flavors = []v1alpha1.ImageFlavor{
					{Capabilities: onlyArchitecture(candidate.Architecture), ImageSource: candidate.ImageSource},
				}
			}
			for _, flavor := range flavors {
				flavor.UserDataFormat = cmp.Or(flavor.UserDataFormat, candidate.UserDataFormat)
				if len(flavor.Capabilities) == 0 {
					// Written out, because a stored image without capabilities is an amd64 one.
					flavor.Capabilities = gardencorev1beta1.GetCapabilitiesWithAppliedDefaults(nil, p.CapabilityDefinitions())
				}
				found = append(found, v1alpha1.MachineImage{
					Name: name, Version: version, SourceURL: flavor.SourceURL,
					ImageOptions: flavor.ImageOptions, Capabilities: flavor.Capabilities,
				})
			}
		}
	}
	return found
}

// Image returns the source of an image version that best suits a machine with these capabilities and this architecture.
func (p Profile) Image(
	name, version string, capabilities gardencorev1beta1.Capabilities, architecture string,
) (v1alpha1.MachineImage, bool) {
	machine := onlyArchitecture(architecture)
	for capability, values := range capabilities {
		if capability != v1beta1constants.ArchitectureName {
			machine[capability] = values
		}
	}
	inUse := slices.DeleteFunc(slices.Clone(p.ImagesInUse), func(image v1alpha1.MachineImage) bool {
		return image.Name != name || image.Version != version
	})
	for _, images := range [][]v1alpha1.MachineImage{p.Flavors(name, version), inUse} {
		var candidates []flavor
		for _, image := range images {
			candidates = append(candidates, flavor(image))
		}
		if best, err := extensionsworker.FindBestImageFlavor(candidates, machine, p.CapabilityDefinitions()); err == nil {
			return v1alpha1.MachineImage(best), true
		}
	}
	return v1alpha1.MachineImage{}, false
}

// CapabilityDefinitions returns the profile's machine capabilities. A profile without any has only architectures.
func (p Profile) CapabilityDefinitions() []gardencorev1beta1.CapabilityDefinition {
	if len(p.Spec.MachineCapabilities) > 0 {
		return p.Spec.MachineCapabilities
	}
	return []gardencorev1beta1.CapabilityDefinition{
		{Name: v1beta1constants.ArchitectureName, Values: v1beta1constants.ValidArchitectures},
	}
}

func onlyArchitecture(architecture string) gardencorev1beta1.Capabilities {
	return gardencorev1beta1.Capabilities{
		v1beta1constants.ArchitectureName: {cmp.Or(architecture, v1beta1constants.ArchitectureAMD64)},
	}
}

type flavor v1alpha1.MachineImage

func (f flavor) GetCapabilities() gardencorev1beta1.Capabilities {
	if len(f.Capabilities) == 0 {
		return onlyArchitecture("")
	}
	return f.Capabilities
}
