package discover

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// systems holds the names under which Gardener's extensions know operating systems, with what their images read.
var systems = map[string]v1alpha1.UserDataFormat{"ubuntu": "", "gardenlinux": v1alpha1.IgnitionQEMU, "flatcar": v1alpha1.Ignition}

// versionInName finds 24.04 in ubuntu-24-04 or ubuntu24.04.
var versionInName = regexp.MustCompile(`^[a-z]+[-.]?(\d{1,9})(?:[-.](\d{1,9}))?(?:[-.](\d{1,9}))?`)

const ubuntuURL = "https://cloud-images.ubuntu.com/releases/noble/release/ubuntu-24.04-server-cloudimg-%s.img"

func (d *draft) architectures() []string {
	found := sets.New[string]()
	for _, host := range d.hosts {
		found.Insert(host.Labels[corev1.LabelArchStable])
	}
	return sets.List(found.Intersection(sets.New(v1beta1constants.ValidArchitectures...)))
}

// addImages offers the DataSources that are named after a system, and Ubuntu's published image.
func (d *draft) addImages() {
	versions := map[string][]v1alpha1.MachineImageVersion{}
	add := func(system string, version v1alpha1.MachineImageVersion) bool {
		isNew := !slices.ContainsFunc(versions[system], func(other v1alpha1.MachineImageVersion) bool {
			return other.Version == version.Version && other.Architecture == version.Architecture
		})
		if isNew {
			versions[system] = append(versions[system], version)
		}
		return isNew
	}
	for _, source := range d.DataSources {
		system, version := imageOf(source)
		if system == "" {
			d.note("the DataSource %s/%s is left out, as its name is that of no system which Gardener knows",
				source.Namespace, source.Name)
		} else if !add(system, version) {
			d.note("the DataSource %s/%s is left out, as another is %s %s too",
				source.Namespace, source.Name, system, version.Version)
		}
	}
	for _, architecture := range d.architectures() {
		published := v1alpha1.MachineImageVersion{Version: "24.4.0", Architecture: architecture}
		if published.SourceURL = fmt.Sprintf(ubuntuURL, architecture); add("ubuntu", published) {
			d.note("%s changes with each of Ubuntu's releases; put the URL of your own copy in its place", published.SourceURL)
		}
	}
	for _, system := range slices.Backward(slices.Sorted(maps.Keys(versions))) { // the first is Gardener's default
		d.config.MachineImages = append(d.config.MachineImages, v1alpha1.MachineImages{Name: system, Versions: versions[system]})
	}
	d.spec.MachineImages = offeredImages(d.config.MachineImages)
}

// offeredImages returns each version that has a source, with the architectures of its sources.
func offeredImages(sources []v1alpha1.MachineImages) (images []gardencorev1beta1.MachineImage) {
	for _, source := range sources {
		known := slices.IndexFunc(images, func(image gardencorev1beta1.MachineImage) bool { return image.Name == source.Name })
		if known < 0 {
			known, images = len(images), append(images, gardencorev1beta1.MachineImage{Name: source.Name})
		}
		image := &images[known]
		for _, version := range source.Versions {
			index := slices.IndexFunc(image.Versions, func(v gardencorev1beta1.MachineImageVersion) bool {
				return v.Version == version.Version
			})
			if index < 0 {
				index, image.Versions = len(image.Versions), append(image.Versions, gardencorev1beta1.MachineImageVersion{
					ExpirableVersion: gardencorev1beta1.ExpirableVersion{Version: version.Version},
					CRI:              []gardencorev1beta1.CRI{{Name: gardencorev1beta1.CRINameContainerD}},
				})
			}
			if offered := &image.Versions[index]; !slices.Contains(offered.Architectures, version.Architecture) {
				offered.Architectures = append(offered.Architectures, version.Architecture)
			}
		}
	}
	return images
}

// imageOf reads a DataSource's name. One without a version gets 0.0.1, and so is nobody's default.
func imageOf(source cdiv1beta1.DataSource) (system string, version v1alpha1.MachineImageVersion) {
	for name, format := range systems {
		if strings.HasPrefix(source.Name, name) {
			system, version.UserDataFormat = name, format
		}
	}
	version.Version, version.Architecture = "0.0.1", v1beta1constants.ArchitectureAMD64
	if strings.Contains(source.Name, v1beta1constants.ArchitectureARM64) {
		version.Architecture = v1beta1constants.ArchitectureARM64
	}
	if match := versionInName.FindStringSubmatch(source.Name); match != nil {
		parts := match[1:]
		for i := range parts {
			parts[i] = cmp.Or(strings.TrimLeft(parts[i], "0"), "0")
		}
		version.Version = strings.Join(parts, ".")
	}
	version.DataSource = &v1alpha1.DataSourceReference{Namespace: source.Namespace, Name: source.Name}
	return system, version
}
