package vm

import (
	"net/netip"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// NodeAddresses returns the addresses that KubeVirt reports for a VM on the node network, without link-local ones.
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

// NodeNetworkName returns the Multus network that is an instance's node network, and nothing for the pod network.
func NodeNetworkName(instance *kubevirtv1.VirtualMachineInstance) string {
	for _, network := range instance.Spec.Networks {
		if network.Name == naming.NodeInterface && network.Multus != nil {
			return network.Multus.NetworkName
		}
	}
	return ""
}

// Families returns those that an instance was made with, in its shoot's order. While a shoot migrates, its VMs differ.
func Families(instance *kubevirtv1.VirtualMachineInstance, primary corev1.IPFamily) []corev1.IPFamily {
	if first, second, hasBoth := strings.Cut(instance.Annotations[naming.AnnotationIPFamilies], ","); hasBoth {
		return []corev1.IPFamily{corev1.IPFamily(first), corev1.IPFamily(second)}
	}
	return []corev1.IPFamily{primary}
}

// FamilyOf returns an address's family.
func FamilyOf(address netip.Addr) corev1.IPFamily {
	if address.Is4() {
		return corev1.IPv4Protocol
	}
	return corev1.IPv6Protocol
}

// InternalIPs returns a Node's internal addresses.
func InternalIPs(node *corev1.Node) (addresses []netip.Addr) {
	for _, entry := range node.Status.Addresses {
		if address, err := netip.ParseAddr(entry.Address); err == nil && entry.Type == corev1.NodeInternalIP {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
