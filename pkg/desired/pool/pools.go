// Package pool builds what worker pools need: MachineClasses and their hashes, and cached images.
package pool

import (
	"fmt"
	"maps"
	"slices"

	extensionsworker "github.com/gardener/gardener/extensions/pkg/controller/worker"
	"github.com/gardener/gardener/extensions/pkg/controller/worker/genericactuator"
	extensionsv1alpha1helper "github.com/gardener/gardener/pkg/api/extensions/v1alpha1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// Zone is the part of a pool that lies in one zone: one MachineDeployment with its MachineClass.
type Zone struct {
	Pool         *shootpkg.Pool
	Deployment   extensionsworker.MachineDeployment
	Spec         *v1alpha1.MachineProviderSpec
	NodeTemplate *machinev1alpha1.NodeTemplate
}

// Zones splits every pool over its zones.
func Zones(shoot *shootpkg.Shoot) ([]Zone, error) {
	var zones []Zone
	for _, pool := range shoot.Pools {
		hash, err := Hash(pool, shoot.NetworksOf(pool))
		if err != nil {
			return nil, err
		}
		for index, zone := range pool.Zones {
			zones = append(zones, Zone{
				Pool:         pool,
				Deployment:   machineDeployment(shoot, pool, index, hash),
				Spec:         ProviderSpec(shoot, pool, zone),
				NodeTemplate: nodeTemplate(shoot, pool, zone),
			})
		}
	}
	return zones, nil
}

// ProviderSpec returns all that it takes to make one of a pool's VMs in a zone.
func ProviderSpec(shoot *shootpkg.Shoot, pool *shootpkg.Pool, zone string) *v1alpha1.MachineProviderSpec {
	maintenance := v1alpha1.Auto
	if pool.Config.HostMaintenance == v1alpha1.Replace || shootnetworks.LosesPodAddress(shoot.Networks, shoot.PodNetwork) {
		maintenance = v1alpha1.Replace
	}
	project, _ := naming.SplitTechnicalID(shoot.Owner.TechnicalID)
	return &v1alpha1.MachineProviderSpec{
		Project:                 project,
		TypeMeta:                v1alpha1.TypeMetaFor("MachineProviderSpec"),
		Owner:                   shoot.Owner,
		Location:                shoot.Location,
		HostMaintenance:         maintenance,
		MaxUnavailable:          pool.MaxUnavailable,
		Pool:                    pool.Name,
		Networks:                shoot.NetworksOf(pool),
		PodNetworkBindingPlugin: shoot.PodNetwork.BindingPlugin,
		ClaimNamespaces:         shoot.ClaimNamespaces,
		HasHostVolumes:          shoot.Profile.OffersHostVolumes(),
		IPFamilies:              shoot.IPFamilies,
		UserDataFormat:          pool.Image.UserDataFormat,
		VM:                      VMTemplate(shoot, pool, zone),
		CachedImage:             cachedImage(shoot, pool),
	}
}

func machineDeployment(shoot *shootpkg.Shoot, pool *shootpkg.Pool, zoneIndex int, hash string) extensionsworker.MachineDeployment {
	index, count := int32(zoneIndex), int32(len(pool.Zones)) //nolint:gosec // a Shoot cannot hold 2³¹ zones
	share := func(total int32) int32 { return extensionsworker.DistributeOverZones(index, total, count) }
	name := fmt.Sprintf("%s-%s-z%d", shoot.Owner.TechnicalID, pool.Name, index+1)
	surge, unavailable := pool.RolloutBounds(index, count)
	settings := ptr.Deref(pool.MachineControllerManagerSettings, gardencorev1beta1.MachineControllerManagerSettings{})

	return extensionsworker.MachineDeployment{
		Name:       name,
		PoolName:   pool.Name,
		ClassName:  name + "-" + hash,
		SecretName: name + "-" + hash,
		Minimum:    share(pool.Minimum),
		Maximum:    share(pool.Maximum),
		Priority:   pool.Priority,
		Strategy: machinev1alpha1.MachineDeploymentStrategy{
			Type: machinev1alpha1.RollingUpdateMachineDeploymentStrategyType,
			RollingUpdate: &machinev1alpha1.RollingUpdateMachineDeployment{UpdateConfiguration: machinev1alpha1.UpdateConfiguration{
				MaxSurge: &surge, MaxUnavailable: &unavailable,
			}},
		},
		// The autoscaler expects these.
		Labels: labels.Merge(pool.Labels, labels.Set{
			corev1.LabelTopologyRegion: shoot.Region, corev1.LabelTopologyZone: pool.Zones[zoneIndex],
			corev1.LabelInstanceTypeStable: pool.Type.Name,
		}),
		Annotations: pool.Annotations,
		Taints:      pool.Taints,

		MachineConfiguration: genericactuator.ReadMachineConfiguration(pool.WorkerPool),
		ClusterAutoscalerAnnotations: extensionsv1alpha1helper.GetMachineDeploymentClusterAutoscalerAnnotations(
			pool.ClusterAutoscaler),
		AutoPreserveFailedMachineMax: share(ptr.Deref(settings.AutoPreserveFailedMachineMax, 0)),
	}
}

// nodeTemplate tells the autoscaler what a node of an empty pool would offer.
func nodeTemplate(shoot *shootpkg.Shoot, pool *shootpkg.Pool, zone string) *machinev1alpha1.NodeTemplate {
	given := ptr.Deref(pool.NodeTemplate.DeepCopy(), extensionsv1alpha1.NodeTemplate{})
	capacity := corev1.ResourceList{}
	maps.Copy(capacity, given.Capacity)
	maps.Copy(capacity, corev1.ResourceList{
		corev1.ResourceCPU:              *resource.NewQuantity(pool.GuestCPUs(), resource.DecimalSI),
		corev1.ResourceMemory:           pool.GuestMemory(),
		corev1.ResourceEphemeralStorage: kubeletDisk(pool).Size,
		"gpu":                           pool.Type.GPU,
	})
	if own := pool.Config.NodeTemplate.DeepCopy(); own != nil {
		maps.Copy(capacity, own.Capacity)
		given.VirtualCapacity = own.VirtualCapacity
	}
	return &machinev1alpha1.NodeTemplate{
		Capacity:        capacity,
		VirtualCapacity: given.VirtualCapacity,
		InstanceType:    pool.Type.Name,
		Region:          shoot.Region,
		Zone:            zone,
		Architecture:    new(pool.Type.Arch),
	}
}

func kubeletDisk(pool *shootpkg.Pool) shootpkg.Disk {
	name := ptr.Deref(pool.KubeletDataVolumeName, naming.RootDisk)
	return pool.Disks[max(slices.IndexFunc(pool.Disks, func(disk shootpkg.Disk) bool { return disk.Name == name }), 0)]
}
