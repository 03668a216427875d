package validation

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// maxSCSISerial is QEMU's limit. On other buses, it cuts a long serial instead.
const maxSCSISerial = 36

// hostAcceptsDisks refuses disks that KubeVirt admits, and that libvirt or QEMU then refuses or hides from the guest.
func (f *findings) hostAcceptsDisks(pool *shootpkg.Pool, path *field.Path) {
	disks := ptr.Deref(pool.Config.Devices, v1alpha1.Devices{}).Disks
	if len(disks) > MaxDataVolumes+1 {
		return
	}
	for i, disk := range disks {
		at := path.Child("providerConfig", "devices", "disks").Index(i)
		disk = shootpkg.DefaultDisk(disk)
		_, bus := shootpkg.DiskTarget(&disk)
		f.forbiddenIf(disk.IO == kubevirtv1.IONative && disk.Cache != "" && disk.Cache != kubevirtv1.CacheNone, at.Child("io"),
			"native needs cache: none, or libvirt refuses the disk")
		switch {
		case disk.LUN != nil:
			f.invalidIf(*bus != kubevirtv1.DiskBusSCSI, at.Child("lun", "bus"), *bus, "passes no SCSI commands; use scsi")
			f.forbiddenIf(disk.Serial != "", at.Child("serial"), "a LUN keeps the serial of its volume")
		case *bus == kubevirtv1.DiskBusSCSI && len(disk.Serial) > maxSCSISerial:
			f.add(field.Invalid(at.Child("serial"), disk.Serial,
				fmt.Sprintf("must be at most %d characters on the scsi bus", maxSCSISerial)))
		}
		if address, ok := pciAddressOf(disk); ok {
			problem := address.problem(pool, disks)
			f.invalidIf(problem != "", at.Child("disk", "pciAddress"), disk.Disk.PciAddress, problem)
		}
	}
	f.kubeletDisk(pool, path.Child("kubeletDataVolumeName"))
}

type pciAddress struct {
	domain, bus, slot, function int
}

func pciAddressOf(disk kubevirtv1.Disk) (address pciAddress, ok bool) {
	if disk.Disk == nil || !pciAddressPattern.MatchString(disk.Disk.PciAddress) {
		return address, false
	}
	_, err := fmt.Sscanf(disk.Disk.PciAddress, "%x:%x:%x.%x", &address.domain, &address.bus, &address.slot, &address.function)
	return address, err == nil
}

// problem says why one of the pool's disks cannot have this address, or nothing.
func (a pciAddress) problem(pool *shootpkg.Pool, disks []kubevirtv1.Disk) string {
	const lastSlot = 0x1f
	hasFirstFunction := slices.ContainsFunc(disks, func(disk kubevirtv1.Disk) bool {
		other, ok := pciAddressOf(disk)
		return ok && other == pciAddress{a.domain, a.bus, a.slot, 0}
	})
	switch {
	case a.domain != 0:
		return "a VM has only the PCI domain 0000"
	case a.bus != 0 && a.slot != 0:
		return "every bus but 00 is a PCIe port, which has only the slot 00, as in 0000:02:00.0"
	case a.slot > lastSlot:
		return "the last slot of a bus is 1f"
	case a.bus == 0 && (a.slot == 0 || a.slot == lastSlot && !pool.Type.IsARM()):
		return "this slot belongs to the VM's chipset; use an address such as 0000:02:00.0"
	case !hasFirstFunction:
		return "the guest looks for further functions only where another disk is function 0; end the address in .0"
	}
	return ""
}

// kubeletDisk requires that the guest can tell the kubelet's volume from the others, and write to it.
func (f *findings) kubeletDisk(pool *shootpkg.Pool, path *field.Path) {
	name := ptr.Deref(pool.KubeletDataVolumeName, "")
	if name == "" {
		return
	}
	tuned := ptr.Deref(pool.Config.Devices, v1alpha1.Devices{}).Disks
	disk := shootpkg.DiskDevice(name, tuned)
	f.invalidIf(disk.CDRom != nil || disk.Disk != nil && disk.Disk.ReadOnly || disk.LUN != nil && disk.LUN.ReadOnly, path, name,
		"the kubelet cannot write to a disk that providerConfig.devices makes read-only or a cdrom")
	serial := shootpkg.GuestSerial(disk)
	for _, other := range pool.Disks {
		f.invalidIf(other.Name != name && serial != "" &&
			shootpkg.GuestSerial(shootpkg.DiskDevice(other.Name, tuned)) == serial, path, name,
			fmt.Sprintf("the guest finds this volume by its serial, and %s has %q too; give one of them another",
				other.Name, serial))
	}
}
