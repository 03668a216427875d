package kubevirt

import (
	kubevirtv1 "kubevirt.io/api/core/v1"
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
