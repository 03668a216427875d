package pool

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// VMTemplate returns what all VMs of a pool in one zone have in common. Its disks are still named without their VM.
func VMTemplate(shoot *shootpkg.Shoot, pool *shootpkg.Pool, zone string) *kubevirtv1.VirtualMachineSpec {
	config := normalConfig(pool, shoot.Networks)
	devices := ptr.Deref(config.Devices, v1alpha1.Devices{})
	poolLabels := naming.OwnerLabels(shoot.Owner, map[string]string{naming.LabelPool: pool.Name})

	instance := kubevirtv1.VirtualMachineInstanceSpec{
		Domain: kubevirtv1.DomainSpec{
			Resources:       kubevirtv1.ResourceRequirements{OvercommitGuestOverhead: config.OvercommitGuestOverhead},
			CPU:             config.CPU,
			Memory:          config.Memory,
			LaunchSecurity:  config.LaunchSecurity,
			IOThreadsPolicy: optional.UnlessZero(config.IOThreadsPolicy),
			IOThreads:       config.IOThreads,
			Devices: kubevirtv1.Devices{
				AutoattachMemBalloon:       devices.AutoattachMemBalloon,
				AutoattachGraphicsDevice:   devices.AutoattachGraphicsDevice,
				LogSerialConsole:           devices.LogSerialConsole,
				Rng:                        devices.Rng,
				TPM:                        devices.TPM,
				BlockMultiQueue:            optional.UnlessZero(devices.BlockMultiQueue),
				NetworkInterfaceMultiQueue: devices.NetworkInterfaceMultiqueue,
			},
		},
		// Left out, it would be the provider cluster's default, whatever the image is built for.
		Architecture: pool.Type.Arch,
		// A drain of the host then marks the VM, and waits for the driver to move or replace it.
		EvictionStrategy: new(kubevirtv1.EvictionStrategyExternal),
		Affinity:         affinity(shoot.HostRegion(), zone, pool.Placement(), poolLabels),
		DNSPolicy:        cmp.Or(config.DNSPolicy, shootnetworks.DefaultDNSPolicy(shoot.Networks)),
		DNSConfig:        config.DNSConfig,
	}
	if !pool.Type.HasInstancetype() {
		setSize(&instance.Domain, pool)
	}
	setBootloader(&instance.Domain, config.Bootloader)
	setHardware(&instance, pool.Type.Extension)

	vm := &kubevirtv1.VirtualMachineSpec{RunStrategy: new(kubevirtv1.RunStrategyAlways)}
	if reference := pool.Type.Extension.Instancetype; reference != nil {
		vm.Instancetype = &kubevirtv1.InstancetypeMatcher{
			Kind: cmp.Or(reference.Kind, naming.KindClusterInstancetype), Name: reference.Name,
		}
	}
	if reference := pool.Type.Extension.Preference; reference != nil {
		vm.Preference = &kubevirtv1.PreferenceMatcher{
			Kind: cmp.Or(reference.Kind, naming.KindClusterPreference), Name: reference.Name,
		}
	}
	for _, disk := range pool.Disks {
		instance.Domain.Devices.Disks = append(instance.Domain.Devices.Disks, shootpkg.DiskDevice(disk.Name, devices.Disks))
		instance.Volumes = append(instance.Volumes, kubevirtv1.Volume{
			Name:         disk.Name,
			VolumeSource: kubevirtv1.VolumeSource{DataVolume: &kubevirtv1.DataVolumeSource{Name: disk.Name}},
		})
		vm.DataVolumeTemplates = append(vm.DataVolumeTemplates, kubevirtv1.DataVolumeTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Name: disk.Name},
			Spec:       volumeSpec(shoot, pool, disk),
		})
	}
	if vm.Preference != nil && pool.Config.Devices != nil {
		restoreExplicitDefaults(&instance.Domain.Devices, pool.Config.Devices)
	}
	settings := ptr.Deref(pool.Type.Extension.VM, v1alpha1.VMSettings{})
	instance.PriorityClassName, instance.TerminationGracePeriodSeconds = settings.PriorityClassName,
		settings.TerminationGracePeriodSeconds
	vm.Template = &kubevirtv1.VirtualMachineInstanceTemplateSpec{
		// Only the template's labels and annotations reach the launcher pod.
		ObjectMeta: metav1.ObjectMeta{
			Labels: naming.OwnerLabels(shoot.Owner, settings.Labels, poolLabels,
				labels.Set{naming.LabelCCMRole: naming.CCMRoleWorker, naming.LabelCCMCluster: shoot.Owner.ShootUID}),
			Annotations: maps.Clone(settings.Annotations),
		},
		Spec: instance,
	}
	// A VM is never updated, so these hold whatever becomes of the profile's networks and the pool's hostMaintenance.
	networks := shoot.NetworksOf(pool)
	move, known := shootnetworks.AddressesMove(networks)
	if known && len(networks) > 0 {
		metav1.SetMetaDataAnnotation(&vm.Template.ObjectMeta, naming.AnnotationAddressesMove, strconv.FormatBool(move))
	}
	if families := shoot.IPFamilies; len(families) > 1 {
		metav1.SetMetaDataAnnotation(&vm.Template.ObjectMeta, naming.AnnotationIPFamilies, string(families[0]+","+families[1]))
	}
	// A binding plugin says by itself what it can do.
	if pod := shoot.PodNetwork; pod.KeepsAddresses && pod.BindingPlugin == "" && move {
		metav1.SetMetaDataAnnotation(&vm.Template.ObjectMeta, kubevirtv1.AllowPodBridgeNetworkLiveMigrationAnnotation, "true")
	}
	return vm
}

// restoreExplicitDefaults puts back each default that normalConfig has dropped, as a preference fills in whatever is unset.
func restoreExplicitDefaults(devices *kubevirtv1.Devices, given *v1alpha1.Devices) {
	devices.NetworkInterfaceMultiQueue = multiQueue(given)
	devices.AutoattachMemBalloon, devices.AutoattachGraphicsDevice = given.AutoattachMemBalloon, given.AutoattachGraphicsDevice
	for i := range devices.Disks {
		devices.Disks[i].DedicatedIOThread = shootpkg.DiskDevice(devices.Disks[i].Name, given.Disks).DedicatedIOThread
	}
}

// setSize writes out what the guest sees, which KubeVirt would otherwise derive from the limits.
func setSize(domain *kubevirtv1.DomainSpec, pool *shootpkg.Pool) {
	domain.Resources.Requests, domain.Resources.Limits = pool.Type.Requests(), pool.Type.Limits()
	domain.CPU = cmp.Or(domain.CPU, &kubevirtv1.CPU{})
	domain.CPU.Sockets, domain.CPU.Cores, domain.CPU.Threads = pool.Topology()
	// KubeVirt would define four times as many, for hot-plugging. No VM of ours is ever resized.
	domain.CPU.MaxSockets = cmp.Or(domain.CPU.MaxSockets, domain.CPU.Sockets)
	domain.Memory = cmp.Or(domain.Memory, &kubevirtv1.Memory{})
	domain.Memory.Guest = new(pool.GuestMemory())
}

func setBootloader(domain *kubevirtv1.DomainSpec, bootloader *kubevirtv1.Bootloader) {
	if bootloader == nil {
		return
	}
	domain.Firmware = &kubevirtv1.Firmware{Bootloader: bootloader}
	if bootloader.EFI != nil && *bootloader.EFI.SecureBoot {
		domain.Features = &kubevirtv1.Features{SMM: &kubevirtv1.FeatureState{Enabled: new(true)}}
	}
}

// setHardware leaves nil what is not asked for: to KubeVirt, even an empty list or map conflicts with an instancetype's.
func setHardware(instance *kubevirtv1.VirtualMachineInstanceSpec, machineType v1alpha1.MachineType) {
	devices := &instance.Domain.Devices
	for _, gpu := range machineType.GPUs {
		for range ptr.Deref(gpu.Count, 1) {
			devices.GPUs = append(devices.GPUs,
				kubevirtv1.GPU{Name: fmt.Sprint("gpu", len(devices.GPUs)), DeviceName: gpu.DeviceName})
		}
	}
	for _, device := range machineType.HostDevices {
		for range ptr.Deref(device.Count, 1) {
			devices.HostDevices = append(devices.HostDevices,
				kubevirtv1.HostDevice{Name: fmt.Sprint("device", len(devices.HostDevices)), DeviceName: device.DeviceName})
		}
	}
	if hosts := machineType.Hosts; hosts != nil {
		instance.Tolerations = hosts.Tolerations
		if len(hosts.NodeSelector) > 0 {
			instance.NodeSelector = hosts.NodeSelector
		}
	}
}
