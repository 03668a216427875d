package validation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/controllermanager/controller/namespacedcloudprofile"
	corevalidation "github.com/gardener/gardener/pkg/utils/validation/kubernetes/core"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

var profileConfigPath = field.NewPath("spec", "providerConfig")

// CloudProfile validates a CloudProfile. The profile that it returns holds whatever could be read.
func CloudProfile(spec *gardencorev1beta1.CloudProfileSpec) (shootpkg.Profile, field.ErrorList) {
	config, errs := decode.Config[v1alpha1.CloudProfileConfig](spec.ProviderConfig, profileConfigPath)
	profile := shootpkg.NewProfile(spec, config)
	f := &findings{errs}
	f.profileEntries(profile, profile)
	f.clusterSettings(config, profileConfigPath)
	for i, region := range config.Regions[:min(len(config.Regions), maxRegions)] {
		f.regionsCluster(region, regionPath(i))
	}
	for i, region := range spec.Regions {
		path := field.NewPath("spec", "regions").Index(i)
		f.syntax(path.Child("name"), region.Name, k8svalidation.IsValidLabelValue)
		for j, zone := range region.Zones {
			f.syntax(path.Child("zones").Index(j).Child("name"), zone.Name, k8svalidation.IsValidLabelValue)
		}
	}
	return profile, f.list
}

// NamespacedCloudProfile validates what a project adds to a CloudProfile, and returns the two merged.
func NamespacedCloudProfile(
	namespaced *gardencorev1beta1.NamespacedCloudProfile, parent shootpkg.Profile,
) (shootpkg.Profile, field.ErrorList) {
	config, errs := decode.Config[v1alpha1.CloudProfileConfig](namespaced.Spec.ProviderConfig, profileConfigPath)
	namespaced = namespaced.DeepCopy()
	namespacedcloudprofile.MergeCloudProfiles(namespaced, &gardencorev1beta1.CloudProfile{Spec: *parent.Spec.DeepCopy()})
	merged := shootpkg.NewProfile(&namespaced.Status.CloudProfileSpec, shootpkg.MergeProfileConfigs(parent.Config, config))

	own := namespaced.Spec
	f := &findings{errs}
	f.profileEntries(shootpkg.NewProfile(&gardencorev1beta1.CloudProfileSpec{
		MachineImages: own.MachineImages, MachineTypes: own.MachineTypes, VolumeTypes: own.VolumeTypes,
	}, config), merged)
	f.noClusterSettings(config, profileConfigPath)
	for i, region := range config.Regions[:min(len(config.Regions), maxRegions)] {
		f.noRegionsCluster(region, regionPath(i))
	}
	f.onlyOfferedClasses(own, parent)
	return merged, f.list
}

// profileEntries validates the entries of own. What they refer to is looked up in whole.
func (f *findings) profileEntries(own, whole shootpkg.Profile) {
	path := field.NewPath("spec")
	if f.profileTooLarge(own) {
		return
	}
	f.imageSources(own.Config.MachineImages, whole, profileConfigPath)
	f.imagesHaveSources(own, whole)
	f.volumeTypes(own.Config.VolumeTypes, whole, profileConfigPath)
	f.noClasses(own.Config.VolumeTypes, profileConfigPath, "only a region can set it; give the class in spec.volumeTypes")
	f.profileNetworks(own.Config.Networks, profileConfigPath)
	f.regions(own.Config.Regions, whole)
	for i, machineType := range own.Spec.MachineTypes {
		at := path.Child("machineTypes").Index(i)
		if own.IsOutOfRange(machineType.Name) {
			f.add(field.Invalid(at, machineType.Name, "has a quantity above 8Pi"))
			continue
		}
		f.invalidIf(machineType.CPU.Sign() <= 0, at.Child("cpu"), machineType.CPU.String(), "must be above zero")
		f.invalidIf(machineType.Memory.CmpInt64(minMemory) < 0, at.Child("memory"), machineType.Memory.String(), tooLittleMemory)
		if extended, _ := whole.MachineType(machineType.Name); extended.Extension.Name == "" {
			f.invalidIf(!machineType.GPU.IsZero(), at.Child("gpu"), machineType.GPU.String(),
				"needs gpus or an instancetype in "+profileConfigPath.Child("machineTypes").String())
		}
		if storage := machineType.Storage; storage != nil {
			f.syntax(at.Child("storage", "class"), storage.Class, k8svalidation.IsDNS1123Subdomain)
			f.volumeSize(at.Child("storage", "size"), storage.StorageSize, "40Gi")
		}
	}
	// Each is the name of a StorageClass: one in the shoot, the other in the provider cluster.
	for i, volumeType := range own.Spec.VolumeTypes {
		f.syntax(path.Child("volumeTypes").Index(i).Child("name"), volumeType.Name, k8svalidation.IsDNS1123Subdomain)
		f.syntax(path.Child("volumeTypes").Index(i).Child("class"), volumeType.Class, k8svalidation.IsDNS1123Subdomain)
	}

	seen := sets.New[string]()
	for i, extension := range own.Config.MachineTypes {
		at := profileConfigPath.Child("machineTypes").Index(i)
		f.unique(seen, at.Child("name"), extension.Name)
		machineType, found := whole.MachineType(extension.Name)
		f.invalidIf(!found, at.Child("name"), extension.Name, "is not in spec.machineTypes")
		if found && !whole.IsOutOfRange(extension.Name) {
			machineType.Extension = extension
			f.machineType(machineType, at)
		}
	}
}

// profileTooLarge guards the checks that look each entry up among the others.
func (f *findings) profileTooLarge(profile shootpkg.Profile) bool {
	var offered, sources int
	for _, image := range profile.Spec.MachineImages {
		for _, version := range image.Versions {
			offered += max(len(version.CapabilityFlavors), len(version.Architectures), 1)
		}
	}
	images := profile.AllImageSources()
	for _, image := range images {
		for _, version := range image.Versions {
			sources += max(len(version.CapabilityFlavors), 1)
		}
	}
	spec := field.NewPath("spec")
	return f.tooMany(spec.Child("machineTypes"), len(profile.Spec.MachineTypes), maxProfileEntries) ||
		f.tooMany(spec.Child("machineImages"), max(offered, len(profile.Spec.MachineImages)), maxProfileEntries) ||
		f.tooMany(profileConfigPath.Child("machineTypes"), len(profile.Config.MachineTypes), maxProfileEntries) ||
		f.tooMany(profileConfigPath.Child("machineImages"), max(sources, len(images)), maxProfileEntries) ||
		f.tooMany(profileConfigPath.Child("regions"), len(profile.Config.Regions), maxRegions)
}

func (f *findings) machineType(machineType shootpkg.MachineType, path *field.Path) {
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		size := machineType.Size()[name]
		limit, limited := machineType.Limits()[name]
		f.invalidIf(limited && limit.Cmp(size) < 0, path.Child("limits", string(name)),
			limit.String(), fmt.Sprintf("must not be below the machine type's own %s", &size))
		request := machineType.Requests()[name]
		f.invalidIf(request.Cmp(size) > 0 || request.Sign() < 0, path.Child("requests", string(name)),
			request.String(), fmt.Sprintf("must be between zero and the machine type's own %s", &size))
	}
	extension := machineType.Extension
	if requests := extension.Requests; requests != nil && requests.Memory != nil {
		f.invalidIf(requests.Memory.Sign() > 0 && requests.Memory.CmpInt64(minRequest) < 0,
			path.Child("requests", "memory"), requests.Memory.String(), tooSmallRequest)
	}
	f.forbiddenIf(machineType.HasInstancetype() && (extension.Limits != nil ||
		extension.Requests != nil), path.Child("instancetype"),
		"cannot be combined with limits or requests, as it sets them itself")
	f.kindReference(extension.Instancetype, path.Child("instancetype"), naming.KindClusterInstancetype, naming.KindInstancetype)
	f.kindReference(extension.Preference, path.Child("preference"), naming.KindClusterPreference, naming.KindPreference)

	f.hostDevices(extension.HostDevices, path.Child("hostDevices"))
	// An instancetype may bring the GPUs.
	if gpus := f.hostDevices(extension.GPUs, path.Child("gpus")); gpus > 0 || !machineType.HasInstancetype() {
		f.invalidIf(machineType.GPU.CmpInt64(gpus) != 0, path.Child("gpus"), gpus,
			fmt.Sprintf("the counts must add up to the machine type's gpu, which is %s", &machineType.GPU))
	}
	f.vmSettings(extension.VM, path.Child("vm"))
	if hosts := extension.Hosts; hosts != nil {
		for _, key := range slices.Sorted(maps.Keys(hosts.NodeSelector)) {
			f.syntax(path.Child("hosts", "nodeSelector"), key, k8svalidation.IsQualifiedName)
			f.syntax(path.Child("hosts", "nodeSelector").Key(key), hosts.NodeSelector[key], k8svalidation.IsValidLabelValue)
		}
		f.add(corevalidation.ValidateTolerations(hosts.Tolerations, path.Child("hosts", "tolerations"))...)
	}
}

func (f *findings) kindReference(reference *v1alpha1.KindReference, path *field.Path, kinds ...string) {
	if reference != nil {
		oneOf(f, path.Child("kind"), reference.Kind, kinds...)
		f.syntax(path.Child("name"), reference.Name, k8svalidation.IsDNS1123Subdomain)
	}
}

// hostDevices returns the number of devices.
func (f *findings) hostDevices(devices []v1alpha1.HostDevice, path *field.Path) (total int64) {
	for i, device := range devices {
		count := ptr.Deref(device.Count, 1)
		f.invalidIf(!strings.Contains(device.DeviceName, "/") || len(k8svalidation.IsQualifiedName(device.DeviceName)) > 0,
			path.Index(i).Child("deviceName"), device.DeviceName, "must be a resource that hosts offer, such as nvidia.com/A10")
		f.invalidIf(count < 1, path.Index(i).Child("count"), count, "must be at least 1")
		total += int64(count)
	}
	f.invalidIf(total > MaxDevices, path, total, fmt.Sprintf("must be at most %d devices", MaxDevices))
	return total
}
