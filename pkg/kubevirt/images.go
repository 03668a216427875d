package kubevirt

import (
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// Image finds the source of an image version.
func (p Profile) Image(name, version string) (v1alpha1.MachineImage, bool) {
	for _, image := range p.Config.MachineImages {
		for _, candidate := range image.Versions {
			if image.Name == name && candidate.Version == version {
				return v1alpha1.MachineImage{Name: name, Version: version, SourceURL: candidate.SourceURL}, true
			}
		}
	}
	for _, image := range p.ImagesInUse {
		if image.Name == name && image.Version == version {
			return image, true
		}
	}
	return v1alpha1.MachineImage{}, false
}
