package validation

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// configDrive refuses what OpenStack's network data cannot say, or cloud-init drops from it.
func (f *findings) configDrive(pool *shootpkg.Pool, shoot *shootpkg.Shoot, path *field.Path) {
	refuseIf := func(condition bool, problem string, args ...any) {
		f.invalidIf(condition, path.Child("machine", "image"), pool.Image.Name,
			"reads a config drive, which "+fmt.Sprintf(problem, args...))
	}
	for _, network := range shoot.NetworksOf(pool) {
		addressing := network.EffectiveAddressing()
		refuseIf(shootnetworks.IsSecondaryDHCP(network),
			"cannot keep network %s from giving a second default route by DHCP; use Static or None there, or another image",
			network.Name)
		refuseIf(network.Default && addressing.Type == v1alpha1.AddressingDHCP &&
			len(addressing.Routes)+len(addressing.Nameservers)+len(addressing.SearchDomains) > 0,
			"cannot add routes, name servers or search domains to the DHCP network %s; use Static, or another image",
			network.Name)
	}
	dns := ptr.Deref(pool.Config.DNSConfig, corev1.PodDNSConfig{})
	refuseIf(len(dns.Searches) > 0 || len(dns.Nameservers) > 0 && shootnetworks.NodeNetwork(shoot.Networks) != nil,
		"cannot add the pool's dnsConfig to what DHCP gives; use a Static node network, or another image")
}

// rootBus holds the rules for VMs whose devices KubeVirt puts on the root bus, one slot after the other.
func (f *findings) rootBus(pool *shootpkg.Pool, shoot *shootpkg.Shoot, path *field.Path) {
	// Of the 28 slots that KubeVirt uses, these go to the USB, SCSI and serial controllers, the balloon and the boot data.
	const slots, builtIn = 28, 5
	devices := ptr.Deref(pool.Config.Devices, v1alpha1.Devices{})
	for i, disk := range devices.Disks {
		if address, ok := pciAddressOf(disk); ok {
			f.invalidIf(address.bus == 0,
				path.Child("providerConfig", "devices", "disks").Index(i).Child("disk", "pciAddress"), disk.Disk.PciAddress,
				"with an IgnitionQEMU image, KubeVirt hands out the slots of bus 00 itself; remove the address")
		}
	}
	needed := builtIn + len(shoot.NetworksOf(pool))
	if shootnetworks.NodeNetwork(shoot.Networks) == nil {
		needed++
	}
	if devices.Rng != nil {
		needed++
	}
	for _, device := range slices.Concat(pool.Type.Extension.GPUs, pool.Type.Extension.HostDevices) {
		needed += int(ptr.Deref(device.Count, 1))
	}
	for _, volume := range pool.Disks {
		if disk := shootpkg.DiskDevice(volume.Name, devices.Disks).Disk; disk != nil &&
			disk.Bus == kubevirtv1.DiskBusVirtio && disk.PciAddress == "" {
			needed++
		}
	}
	f.invalidIf(needed > slots, path.Child("machine", "image"), pool.Image.Name, fmt.Sprintf(
		"uses IgnitionQEMU, which leaves a VM %d PCI slots, and this pool needs %d; put data volumes on the scsi bus",
		slots, needed))
}
