package validation

import (
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
)

func (f *findings) images(own, whole kubevirt.Profile) {
	path := profileConfigPath.Child("machineImages")
	seen := sets.New[string]()
	for i, image := range own.Config.MachineImages {
		f.requiredIf(image.Name == "", path.Index(i).Child("name"), "")
		for j, version := range image.Versions {
			at := path.Index(i).Child("versions").Index(j)
			f.requiredIf(version.Version == "", at.Child("version"), "")
			f.unique(seen, at, image.Name+" "+version.Version)
			f.imageSource(version.ImageSource, at)
		}
	}

	for i, image := range own.Spec.MachineImages {
		for j, version := range image.Versions {
			_, found := whole.Image(image.Name, version.Version)
			f.invalidIf(!found, field.NewPath("spec", "machineImages").Index(i).Child("versions").Index(j), image.Name+" "+version.Version,
				"has no source in "+path.String())
		}
	}
}

func (f *findings) imageSource(source v1alpha1.ImageSource, path *field.Path) {
	location, err := url.Parse(source.SourceURL)
	f.invalidIf(err != nil || location.Host == "" || !slices.Contains([]string{"http", "https"}, location.Scheme),
		path.Child("sourceURL"), field.OmitValueType{}, "must be an http or https URL")
	f.forbiddenIf(err == nil && location.User != nil, path.Child("sourceURL"), "must not hold a password, as every shoot's owner can read it")
}
