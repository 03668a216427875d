package shoot

import (
	"cmp"
	"slices"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// DefaultDisk returns a copy of the disk with its target and bus written out. KubeVirt's own default is slow SATA.
func DefaultDisk(disk kubevirtv1.Disk) kubevirtv1.Disk {
	disk = *disk.DeepCopy()
	if disk.DiskDevice == (kubevirtv1.DiskDevice{}) {
		disk.Disk = &kubevirtv1.DiskTarget{}
	}
	_, bus := DiskTarget(&disk)
	switch {
	case *bus != "":
	case disk.CDRom != nil, disk.LUN != nil: // neither works on virtio
		*bus = kubevirtv1.DiskBusSCSI
	default:
		*bus = kubevirtv1.DiskBusVirtio
	}
	return disk
}

// DiskTarget returns the field name and the bus of a disk that has a target.
func DiskTarget(disk *kubevirtv1.Disk) (string, *kubevirtv1.DiskBus) {
	switch {
	case disk.LUN != nil:
		return "lun", &disk.LUN.Bus
	case disk.CDRom != nil:
		return "cdrom", &disk.CDRom.Bus
	}
	return "disk", &disk.Disk.Bus
}

// DiskDevice returns the device of one of a pool's volumes, given the disks that its WorkerConfig tunes.
func DiskDevice(name string, tuned []kubevirtv1.Disk) kubevirtv1.Disk {
	disk := kubevirtv1.Disk{Name: name}
	if index := slices.IndexFunc(tuned, func(candidate kubevirtv1.Disk) bool { return candidate.Name == name }); index >= 0 {
		disk = tuned[index]
	}
	disk = DefaultDisk(disk)
	if name == naming.RootDisk {
		disk.BootOrder = new(uint(1))
	} else if disk.Disk != nil {
		// The guest finds a data volume by its serial, under /dev/disk/by-id.
		disk.Serial = cmp.Or(disk.Serial, name)
	}
	return disk
}

// GuestSerialLength is how much of a disk's serial a guest sees on every bus.
const GuestSerialLength = 20

// GuestSerial returns the part of a disk's serial that a guest sees on every bus.
func GuestSerial(disk kubevirtv1.Disk) string {
	return disk.Serial[:min(len(disk.Serial), GuestSerialLength)]
}
