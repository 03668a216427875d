package vmstatus

import (
	"net/netip"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
)

// NodeAddresses returns the addresses of a VM on the node network, as the cloud controller would give them to its Node.
func NodeAddresses(instance *kubevirtv1.VirtualMachineInstance) []netip.Addr {
	var addresses []netip.Addr
	for _, nic := range instance.Status.Interfaces {
		for _, text := range nic.IPs {
			if address, err := netip.ParseAddr(text); err == nil &&
				nic.Name == naming.NodeInterface && address.IsGlobalUnicast() {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}
