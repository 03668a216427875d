package shoot

import (
	"cmp"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

// Profile is a CloudProfile with its decoded provider config.
type Profile struct {
	Spec   *gardencorev1beta1.CloudProfileSpec
	Config *v1alpha1.CloudProfileConfig
	// ImagesInUse stand in for images that the profile has dropped.
	ImagesInUse []v1alpha1.MachineImage

	// outOfRange holds the entries with a quantity that is too large to compute with. They spoil only the pools that use them.
	outOfRange sets.Set[entry]
}

// entry names a machine type, or with a version, an image.
type entry struct{ name, version string }

// NewProfile joins a CloudProfile and its decoded provider config, and bounds their quantities.
func NewProfile(spec *gardencorev1beta1.CloudProfileSpec, config *v1alpha1.CloudProfileConfig) Profile {
	p := Profile{Spec: spec, Config: config, outOfRange: sets.New[entry]()}
	bound := func(key entry, value any) {
		if bounded.Quantities(value, bounded.MaxAmount) != nil {
			p.outOfRange.Insert(key)
		}
	}
	for _, machineType := range spec.MachineTypes {
		bound(entry{name: machineType.Name}, machineType)
	}
	for _, machineType := range config.MachineTypes {
		bound(entry{name: machineType.Name}, machineType)
	}
	for _, image := range p.AllImageSources() {
		for _, version := range image.Versions {
			bound(entry{image.Name, version.Version}, version)
		}
	}
	return p
}

// IsOutOfRange reports whether a machine type has a quantity above 8Pi. Nothing may compute with it then.
func (p Profile) IsOutOfRange(machineType string) bool {
	return p.outOfRange.Has(entry{name: machineType})
}

// StoredProfile reads a CloudProfile that an API server has accepted.
func StoredProfile(spec *gardencorev1beta1.CloudProfileSpec) (Profile, error) {
	config, err := decode.Stored[v1alpha1.CloudProfileConfig](spec.ProviderConfig)
	if err != nil {
		return Profile{}, errorclass.Errorf(errorclass.InvalidInput, "%w; correct spec.providerConfig of the CloudProfile", err)
	}
	return NewProfile(spec, config), nil
}

// MachineType is one of a profile's machine types, with what the provider config adds to it.
type MachineType struct {
	gardencorev1beta1.MachineType
	Extension v1alpha1.MachineType
	// Arch is its architecture, by its capabilities or else its field of that name.
	Arch string
}

// MachineType finds a machine type by name.
func (p Profile) MachineType(name string) (MachineType, bool) {
	index := slices.IndexFunc(p.Spec.MachineTypes, func(t gardencorev1beta1.MachineType) bool { return t.Name == name })
	if index < 0 {
		return MachineType{}, false
	}
	found := MachineType{MachineType: p.Spec.MachineTypes[index]}
	found.Arch = cmp.Or(found.GetArchitecture(p.Spec.MachineCapabilities), v1beta1constants.ArchitectureAMD64)
	if index := slices.IndexFunc(p.Config.MachineTypes, func(t v1alpha1.MachineType) bool { return t.Name == name }); index >= 0 {
		found.Extension = p.Config.MachineTypes[index]
	}
	return found, true
}

// Requests returns what a VM of this type reserves on its host.
func (t MachineType) Requests() corev1.ResourceList {
	return overlay(t.Size(), t.Extension.Requests)
}

// HasInstancetype reports whether an instancetype sizes the VMs. Only the provider cluster knows what else it sets.
func (t MachineType) HasInstancetype() bool {
	return t.Extension.Instancetype != nil
}

// IsARM reports whether the VMs are arm64 ones.
func (t MachineType) IsARM() bool {
	return t.Arch == v1beta1constants.ArchitectureARM64
}

// Limits returns the limits that are set.
func (t MachineType) Limits() corev1.ResourceList {
	return overlay(nil, t.Extension.Limits)
}

// Ceiling returns the most that a guest of this type may see: its limits or, without them, its size.
func (t MachineType) Ceiling() corev1.ResourceList {
	return overlay(t.Size(), t.Extension.Limits)
}

// Size returns the type's CPU and memory in the profile.
func (t MachineType) Size() corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: t.CPU, corev1.ResourceMemory: t.Memory}
}

func overlay(list corev1.ResourceList, resources *v1alpha1.Resources) corev1.ResourceList {
	if resources == nil {
		return list
	}
	for name, amount := range map[corev1.ResourceName]*resource.Quantity{
		corev1.ResourceCPU: resources.CPU, corev1.ResourceMemory: resources.Memory,
	} {
		// Older tools write an unset amount as zero.
		if amount == nil || amount.IsZero() {
			continue
		}
		if list == nil {
			list = corev1.ResourceList{}
		}
		list[name] = *amount
	}
	return list
}

// StorageClass returns the provider's storage class for a volume type.
func (p Profile) StorageClass(volumeType string) (string, bool) {
	for _, candidate := range p.Spec.VolumeTypes {
		if candidate.Name == volumeType {
			return candidate.Class, true
		}
	}
	return "", false
}

// UsableVolumeTypes returns the volume types that shoots may choose.
func (p Profile) UsableVolumeTypes() []gardencorev1beta1.VolumeType {
	return slices.DeleteFunc(slices.Clone(p.Spec.VolumeTypes), func(t gardencorev1beta1.VolumeType) bool {
		return !ptr.Deref(t.Usable, true)
	})
}

// PodNetworkFor returns the provider's pod network with its defaults. Where the profile does not know its range, the nodes'
// range stands for it, which must cover it.
func (p Profile) PodNetworkFor(shoot *gardencorev1beta1.Shoot) v1alpha1.PodNetwork {
	network := ptr.Deref(p.Config.PodNetwork, v1alpha1.PodNetwork{})
	nodes := ptr.Deref(ptr.Deref(shoot.Spec.Networking, gardencorev1beta1.Networking{}).Nodes, "")
	if pods := cmp.Or(network.CIDR, nodes); network.BlockedCIDRs == nil && pods != "" {
		network.BlockedCIDRs = []string{pods}
	}
	return network
}
