package preflight

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// checkGuests finds settings that fail on the host or in the guest, and that admission cannot refuse.
func (s *survey) checkGuests() {
	const check = "guest"
	for pool, path := range s.pools() {
		domain, path := s.instanceSpec(pool, pool.Zones[0]).Domain, path.Child("providerConfig")
		reserved := domain.Resources.Requests.Memory()
		if domain.CPU.DedicatedCPUPlacement && !reserved.IsZero() && domain.Memory.Guest.Cmp(*reserved) > 0 {
			s.report(Warning, check, path.Child("cpu", "dedicatedCpuPlacement"), "use a machine type that reserves all of its memory",
				"pinning limits the VM's memory to the %s that it reserves, so it is killed before its guest has used %s", reserved, domain.Memory.Guest)
		}
		for i, disk := range pool.Disks {
			claims, known := s.claimProperties[disk.StorageClass]
			if domain.Devices.Disks[i].LUN != nil && known && ptr.Deref(claims.VolumeMode, "") != corev1.PersistentVolumeBlock {
				s.report(Error, check, path.Child("devices", "disks"), "make it a disk, or use a volume type with Block volumes",
					"the LUN %s would be a file on a Filesystem volume, which libvirt refuses", disk.Name)
			}
		}
	}
}
