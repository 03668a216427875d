// Package shoot resolves a Shoot and its worker pools against their CloudProfile.
package shoot

import (
	"net/netip"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// Shoot is what the builders need to know of a shoot, resolved and validated.
type Shoot struct {
	Owner v1alpha1.Owner
	// Namespace is the provider namespace.
	Namespace string
	// Location is unset offline.
	Location   v1alpha1.Location
	Region     string
	IPFamilies []corev1.IPFamily
	// Networks are joined by all VMs, and PoolNetworks by the pools that pick them.
	Networks, PoolNetworks []v1alpha1.NetworkStatus
	// Networking is the Shoot's spec.networking.
	Networking gardencorev1beta1.Networking
	// ClaimNamespaces are those beside its own in which it may have claims. They are unset offline.
	ClaimNamespaces []string
	// PodNetwork is the provider's pod network, with its defaults; nothing if the nodes are on another.
	PodNetwork v1alpha1.PodNetwork
	// Profile is as the shoot's region has it.
	Profile Profile
	Pools   []*Pool
	// Warnings are what validation has found to work only in special set-ups.
	Warnings field.ErrorList
	// Infrastructure and ControlPlane are set when the whole Shoot has been validated; a Worker has neither.
	Infrastructure *v1alpha1.InfrastructureConfig
	ControlPlane   *v1alpha1.ControlPlaneConfig
}

// New returns a Shoot that still lacks its pools. The profile must be that of its region.
func New(shoot *gardencorev1beta1.Shoot, profile Profile, providerNamespace string, networks []v1alpha1.NetworkStatus) *Shoot {
	resolved := &Shoot{
		Owner: naming.OwnerOf(shoot), Namespace: providerNamespace, Region: shoot.Spec.Region, Profile: profile,
		Networking: ptr.Deref(shoot.Spec.Networking, gardencorev1beta1.Networking{}),
	}
	for _, family := range resolved.Networking.IPFamilies {
		resolved.IPFamilies = append(resolved.IPFamilies, corev1.IPFamily(family))
	}
	for _, network := range networks {
		if !shootnetworks.IsDualStack(shoot.Spec.Networking) {
			network = shootnetworks.WithoutSecondFamily(network)
		}
		if network.ForPools {
			resolved.PoolNetworks = append(resolved.PoolNetworks, network)
		} else {
			resolved.Networks = append(resolved.Networks, network)
		}
	}
	if shootnetworks.NodeNetwork(networks) == nil {
		resolved.PodNetwork = profile.PodNetworkFor(shoot)
	}
	return resolved
}

// HasComeUp reports whether a shoot is past its creation. From then on, validation and preflight stop only changes.
func HasComeUp(shoot *gardencorev1beta1.Shoot) bool {
	last := shoot.Status.LastOperation
	return last != nil &&
		(last.Type != gardencorev1beta1.LastOperationTypeCreate || last.State == gardencorev1beta1.LastOperationStateSucceeded)
}

// HasStorage reports whether a shoot gets the CSI driver.
func HasStorage(config *v1alpha1.ControlPlaneConfig) bool {
	return config.Storage == nil || ptr.Deref(config.Storage.Enabled, true)
}

// PoolSpecs returns a Shoot's pools as gardenlet puts them into the Worker, as far as that needs no seed.
func PoolSpecs(shoot *gardencorev1beta1.Shoot) []extensionsv1alpha1.WorkerPool {
	var specs []extensionsv1alpha1.WorkerPool
	for _, worker := range shoot.Spec.Provider.Workers {
		image := ptr.Deref(worker.Machine.Image, gardencorev1beta1.ShootMachineImage{})
		spec := extensionsv1alpha1.WorkerPool{
			Name:                  worker.Name,
			Minimum:               worker.Minimum,
			Maximum:               worker.Maximum,
			MaxSurge:              ptr.Deref(worker.MaxSurge, intstr.IntOrString{}),
			MaxUnavailable:        ptr.Deref(worker.MaxUnavailable, intstr.IntOrString{}),
			UpdateStrategy:        worker.UpdateStrategy,
			Zones:                 worker.Zones,
			MachineType:           worker.Machine.Type,
			MachineImage:          extensionsv1alpha1.MachineImage{Name: image.Name, Version: ptr.Deref(image.Version, "")},
			Architecture:          worker.Machine.Architecture,
			KubeletDataVolumeName: worker.KubeletDataVolumeName,
			ProviderConfig:        worker.ProviderConfig,
		}
		if volume := worker.Volume; volume != nil {
			spec.Volume = &extensionsv1alpha1.Volume{
				Name: volume.Name, Type: volume.Type, Size: volume.VolumeSize, Encrypted: volume.Encrypted,
			}
		}
		for _, volume := range worker.DataVolumes {
			spec.DataVolumes = append(spec.DataVolumes, extensionsv1alpha1.DataVolume{
				Name: volume.Name, Type: volume.Type, Size: volume.VolumeSize, Encrypted: volume.Encrypted,
			})
		}
		specs = append(specs, spec)
	}
	return specs
}

// Peak returns the most VMs that the shoot has when all pools roll at their maximum.
func (s *Shoot) Peak() (peak int64) {
	for _, pool := range s.Pools {
		peak += pool.Peak()
	}
	return peak
}

// Range is one of a Shoot's address ranges.
type Range struct {
	Path   *field.Path
	Prefix netip.Prefix
}

// Ranges returns a shoot's pod and service ranges, as far as they are set.
func Ranges(networking gardencorev1beta1.Networking) []Range {
	var ranges []Range
	add := func(name string, text *string) {
		if prefix, err := netip.ParsePrefix(ptr.Deref(text, "")); err == nil {
			ranges = append(ranges, Range{field.NewPath("spec", "networking", name), prefix})
		}
	}
	add("pods", networking.Pods)
	add("services", networking.Services)
	return ranges
}
