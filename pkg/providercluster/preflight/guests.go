package preflight

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// checkGuests finds settings that fail on the host or in the guest, and that admission cannot refuse.
func (s *checker) checkGuests() {
	const check = "guest"
	for pool, path := range s.pools() {
		domain, path := s.instanceSpec(pool, pool.Zones[0]).Domain, path.Child("providerConfig")
		reserved := domain.Resources.Requests.Memory()
		if domain.CPU.DedicatedCPUPlacement && !reserved.IsZero() && domain.Memory.Guest.Cmp(*reserved) > 0 {
			s.report(Warning, check, path.Child("cpu", "dedicatedCpuPlacement"),
				"use a machine type that reserves all of its memory",
				"pinning limits the VM's memory to the %s that it reserves, so it is killed before its guest has used %s",
				reserved, domain.Memory.Guest)
		}
		if len(ptr.Deref(pool.Config.DNSConfig, corev1.PodDNSConfig{}).Options) > 0 {
			s.report(Warning, check, path.Child("dnsConfig", "options"), "set them in the image",
				"resolver options do not reach a guest, as neither DHCP nor network data can carry them")
		}
		if pool.Image.UserDataFormat == v1alpha1.Ignition && slices.ContainsFunc(s.Resolved.NetworksOf(pool), shootnetworks.IsSecondaryDHCP) {
			s.report(Warning, check, shootnetworks.InfrastructurePath(), "make sure that they offer no router, or use another image",
				"the image of pool %s gets no network data, so it takes a default route and name servers from every DHCP network",
				pool.Name)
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
