package validation

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

func (f *findings) imageSources(images []v1alpha1.MachineImages, whole shootpkg.Profile, parent *field.Path) {
	path := parent.Child("machineImages")
	seen := sets.New[string]()
	for i, image := range images {
		f.requiredIf(image.Name == "", path.Index(i).Child("name"), "")
		for j, version := range image.Versions {
			at := path.Index(i).Child("versions").Index(j)
			f.requiredIf(version.Version == "", at.Child("version"), "")
			f.unique(seen, at,
				image.Name+" "+version.Version+" "+cmp.Or(version.Architecture, v1beta1constants.ArchitectureAMD64))
			oneOf(f, at.Child("architecture"), version.Architecture, v1beta1constants.ValidArchitectures...)
			if len(version.CapabilityFlavors) == 0 {
				f.imageSource(version.ImageSource, at)
			} else {
				f.flavors(version, whole.CapabilityDefinitions(), at)
			}
		}
	}
}

// imagesHaveSources is content with a source in one region, as Gardener cannot offer an image in some regions alone.
func (f *findings) imagesHaveSources(own, whole shootpkg.Profile) {
	whole.Config = &v1alpha1.CloudProfileConfig{MachineImages: whole.AllImageSources()}
	for i, image := range own.Spec.MachineImages {
		for j, version := range image.Versions {
			f.hasSources(image.Name, version, whole, field.NewPath("spec", "machineImages").Index(i).Child("versions").Index(j))
		}
	}
}

// hasSources requires a source for each of a version's flavors or, without those, architectures.
func (f *findings) hasSources(
	name string, version gardencorev1beta1.MachineImageVersion, profile shootpkg.Profile, path *field.Path,
) {
	definitions, offered := profile.CapabilityDefinitions(), version.CapabilityFlavors
	if len(offered) == 0 {
		offered = []gardencorev1beta1.MachineImageFlavor{{}}
		if len(version.Architectures) > 0 {
			offered = nil
		}
		for _, architecture := range version.Architectures {
			offered = append(offered, gardencorev1beta1.MachineImageFlavor{
				Capabilities: gardencorev1beta1.Capabilities{v1beta1constants.ArchitectureName: {architecture}},
			})
		}
	}
	sources := profile.Flavors(name, version.Version)
	for _, flavor := range offered {
		found := slices.ContainsFunc(sources, func(source v1alpha1.MachineImage) bool {
			return v1beta1helper.AreCapabilitiesCompatible(source.Capabilities, flavor.Capabilities, definitions)
		})
		f.invalidIf(!found, path, name+" "+version.Version, fmt.Sprintf("has no source in %s for %s",
			profileConfigPath.Child("machineImages"), describeCapabilities(flavor.Capabilities, definitions)))
	}
}

func describeCapabilities(
	capabilities gardencorev1beta1.Capabilities, definitions []gardencorev1beta1.CapabilityDefinition,
) string {
	complete := gardencorev1beta1.GetCapabilitiesWithAppliedDefaults(capabilities, definitions)
	var parts []string
	for _, definition := range definitions {
		parts = append(parts, definition.Name+" "+strings.Join(slices.Sorted(slices.Values(complete[definition.Name])), "/"))
	}
	return strings.Join(parts, ", ")
}

func (f *findings) flavors(
	version v1alpha1.MachineImageVersion, definitions []gardencorev1beta1.CapabilityDefinition, path *field.Path,
) {
	f.userDataFormat(version.UserDataFormat, path)
	version.UserDataFormat = "" // its flavors inherit it
	f.forbiddenIf(version.ImageSource != v1alpha1.ImageSource{} || version.Architecture != "", path.Child("capabilityFlavors"),
		"cannot be combined with a source or architecture on the version; give them in each flavor")

	known, seen := gardencorev1beta1.GetCapabilitiesWithAppliedDefaults(nil, definitions), sets.New[string]()
	for i, flavor := range version.CapabilityFlavors {
		at := path.Child("capabilityFlavors").Index(i)
		f.imageSource(flavor.ImageSource, at)
		f.unique(seen, at.Child("capabilities"), describeCapabilities(flavor.Capabilities, definitions))
		for _, name := range slices.Sorted(maps.Keys(flavor.Capabilities)) {
			f.forbiddenIf(known[name] == nil, at.Child("capabilities").Key(name), "is not in spec.machineCapabilities")
			for _, value := range flavor.Capabilities[name] {
				if known[name] != nil {
					oneOf(f, at.Child("capabilities").Key(name), value, known[name]...)
				}
			}
		}
	}
}

func (f *findings) imageSource(source v1alpha1.ImageSource, path *field.Path) {
	f.userDataFormat(source.UserDataFormat, path)
	f.volumeSize(path.Child("size"), source.Size, "6Gi")
	if from := source.DataSource; from != nil {
		f.forbiddenIf(source.SourceURL != "" || source.SecretName != "" ||
			source.CertConfigMapName != "", path.Child("dataSource"),
			"cannot be combined with sourceURL, secretName or certConfigMapName")
		f.syntax(path.Child("dataSource", "name"), from.Name, k8svalidation.IsDNS1123Subdomain)
		f.optionalSyntax(path.Child("dataSource", "namespace"), from.Namespace, k8svalidation.IsDNS1123Label)
		return
	}

	location, err := url.Parse(source.SourceURL)
	f.invalidIf(err != nil || location.Host == "" || !slices.Contains([]string{"http", "https", "docker"}, location.Scheme),
		path.Child("sourceURL"), field.OmitValueType{}, "must be an http, https or docker:// URL, unless there is a dataSource")
	f.forbiddenIf(err == nil && location.User != nil, path.Child("sourceURL"),
		"must not hold a password, as every shoot's owner can read it; use secretName")
	f.optionalSyntax(path.Child("secretName"), source.SecretName, k8svalidation.IsDNS1123Subdomain)
	f.optionalSyntax(path.Child("certConfigMapName"), source.CertConfigMapName, k8svalidation.IsDNS1123Subdomain)
}

// volumeSize checks an optional size against the least that CDI accepts.
func (f *findings) volumeSize(path *field.Path, size *resource.Quantity, example string) {
	if size != nil {
		f.invalidIf(size.CmpInt64(shootpkg.SmallestVolume) < 0, path, size.String(),
			"must be at least 1Mi; is the unit missing, as in "+example+"?")
	}
}

func (f *findings) userDataFormat(format v1alpha1.UserDataFormat, path *field.Path) {
	oneOf(f, path.Child("userDataFormat"), format, v1alpha1.CloudInit,
		v1alpha1.ConfigDrive, v1alpha1.Ignition, v1alpha1.IgnitionQEMU)
}
