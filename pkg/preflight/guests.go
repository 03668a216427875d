package preflight

import (
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// checkGuests finds settings that KubeVirt's admission lets through, and so ours does, but that fail on the host.
func (s *survey) checkGuests() {
	const check = "guest"
	for pool, path := range s.pools() {
		domain, path := s.instanceSpec(pool, pool.Zones[0]).Domain, path.Child("providerConfig")
		reserved := domain.Resources.Requests.Memory()
		if domain.CPU.DedicatedCPUPlacement && !reserved.IsZero() && domain.Memory.Guest.Cmp(*reserved) > 0 {
			s.report(Warning, check, path.Child("cpu", "dedicatedCpuPlacement"), "use a machine type that reserves all of its memory",
				"pinning limits the VM's memory to the %s that it reserves, so it is killed before its guest has used %s", reserved, domain.Memory.Guest)
		}
		for _, disk := range domain.Devices.Disks {
			at := path.Child("devices", "disks")
			if disk.IO == kubevirtv1.IONative && disk.Cache != "" && disk.Cache != kubevirtv1.CacheNone {
				s.report(Error, check, at, "use cache: none", "the disk %s has io: native with a cache, which libvirt refuses", disk.Name)
			}
			if disk.LUN != nil && disk.LUN.Bus != kubevirtv1.DiskBusSCSI {
				s.report(Error, check, at, "use the scsi bus", "the LUN %s is on the %s bus, which passes no SCSI commands", disk.Name, disk.LUN.Bus)
			}
		}
	}
}
