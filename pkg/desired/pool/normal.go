package pool

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// normalConfig returns a copy in which configs that mean the same are equal: units, order and written-out defaults
// are gone. Both the VM and the pool's hash are made from it, so what does not roll a pool does not change its VMs.
// The exception is restoreExplicitDefaults: it depends on the CloudProfile, whose edits must not reach the hash.
//
// What this returns for an existing config must never change, or an upgrade replaces nodes.
func normalConfig(pool *shootpkg.Pool, networks []v1alpha1.NetworkStatus) *v1alpha1.WorkerConfig {
	config := pool.Config.DeepCopy()
	config.Bootloader = unlessEmpty(config.Bootloader)
	if config.Bootloader != nil && config.Bootloader.EFI != nil {
		// Written out, as KubeVirt's admission takes an unset one for true even on arm64, where it cannot work.
		efi := config.Bootloader.EFI
		efi.SecureBoot, efi.Persistent = new(ptr.Deref(efi.SecureBoot, !pool.Type.IsARM())), unlessFalse(efi.Persistent)
	}
	config.TypeMeta = metav1.TypeMeta{}
	if config.DNSPolicy == shootnetworks.DefaultDNSPolicy(networks) {
		config.DNSPolicy = ""
	}
	config.DNSConfig = unlessEmpty(config.DNSConfig)
	config.IOThreads = unlessEmpty(config.IOThreads)
	config.CPU = unlessEmpty(normalCPU(config.CPU))
	config.Memory = unlessEmpty(normalMemory(config.Memory))
	config.Devices = unlessEmpty(normalDevices(config.Devices))
	return config
}

func normalCPU(cpu *kubevirtv1.CPU) *kubevirtv1.CPU {
	if cpu == nil {
		return nil
	}
	if shootpkg.HasTopology(cpu) {
		cpu.Sockets, cpu.Cores, cpu.Threads = max(cpu.Sockets, 1), max(cpu.Cores, 1), max(cpu.Threads, 1)
	}
	for i := range cpu.Features {
		cpu.Features[i].Policy = cmp.Or(cpu.Features[i].Policy, "require")
	}
	slices.SortStableFunc(cpu.Features, func(a, b kubevirtv1.CPUFeature) int { return cmp.Compare(a.Name, b.Name) })
	cpu.NUMA = unlessEmpty(cpu.NUMA)
	return cpu
}

func normalMemory(memory *kubevirtv1.Memory) *kubevirtv1.Memory {
	if memory == nil {
		return nil
	}
	for _, amount := range []*resource.Quantity{memory.Guest, memory.MaxGuest} {
		if amount != nil {
			*amount = shootpkg.Bytes(*amount)
		}
	}
	if pages := memory.Hugepages; pages != nil {
		// KubeVirt puts this text into a resource name, and hosts offer hugepages-2Mi, not hugepages-2048Ki.
		if size, err := bounded.ParseQuantity(pages.PageSize); err == nil {
			pages.PageSize = new(shootpkg.Bytes(size)).String()
		}
	}
	return memory
}

func normalDevices(devices *v1alpha1.Devices) *v1alpha1.Devices {
	if devices == nil {
		return nil
	}
	devices.NetworkInterfaceMultiqueue = unlessFalse(multiQueue(devices))
	devices.NetworkInterfaceMultiQueue = nil
	devices.AutoattachMemBalloon, devices.AutoattachGraphicsDevice = unlessTrue(devices.AutoattachMemBalloon), unlessTrue(devices.AutoattachGraphicsDevice)
	if tpm := devices.TPM; tpm != nil && ptr.Deref(tpm.Enabled, true) {
		devices.TPM = &kubevirtv1.TPMDevice{Persistent: unlessFalse(tpm.Persistent)}
	}

	var tuned []kubevirtv1.Disk
	for _, disk := range devices.Disks {
		disk = shootpkg.DefaultDisk(disk)
		if disk.Name == naming.RootDisk {
			disk.BootOrder = nil // it gets the only one that validation allows
		}
		disk.DedicatedIOThread, disk.Shareable, disk.BlockSize = unlessFalse(disk.DedicatedIOThread),
			unlessFalse(disk.Shareable), unlessEmpty(disk.BlockSize)
		if !equality.Semantic.DeepEqual(disk, shootpkg.DefaultDisk(kubevirtv1.Disk{Name: disk.Name})) {
			tuned = append(tuned, disk)
		}
	}
	slices.SortFunc(tuned, func(a, b kubevirtv1.Disk) int { return cmp.Compare(a.Name, b.Name) })
	devices.Disks = tuned
	return devices
}

// multiQueue returns the setting under whichever spelling it was given.
func multiQueue(devices *v1alpha1.Devices) *bool {
	return cmp.Or(devices.NetworkInterfaceMultiqueue, devices.NetworkInterfaceMultiQueue)
}

func unlessFalse(value *bool) *bool {
	return optional.UnlessZero(ptr.Deref(value, false))
}

func unlessTrue(value *bool) *bool {
	if ptr.Deref(value, true) {
		return nil
	}
	return value
}

// unlessEmpty is for objects that say nothing when empty; unlike rng: {}, which adds a device.
func unlessEmpty[T any](value *T) *T {
	if value == nil || equality.Semantic.DeepEqual(value, new(T)) {
		return nil
	}
	return value
}
