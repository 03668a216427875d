package bootdata

import (
	"fmt"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// nic is one of a VM's network interfaces.
type nic struct {
	name string
	// On the provider's pod network, mac is unset, and network has at most a binding plugin.
	network v1alpha1.NetworkStatus
	mac     string
	// pciAddress, where it is set, gives the interface a name in the guest that is known beforehand.
	pciAddress string
}

// AddInterfaces gives the VM the interfaces that the network data describes.
func (g Guest) AddInterfaces(instance *kubevirtv1.VirtualMachineInstanceSpec) {
	for _, nic := range g.nics() {
		instance.Domain.Devices.Interfaces = append(instance.Domain.Devices.Interfaces, nic.device())
		instance.Networks = append(instance.Networks, nic.source())
	}
}

// nics returns the node network's interface, then the others.
func (g Guest) nics() []nic {
	nics := []nic{{name: naming.NodeInterface}}
	nics[0].network.BindingPlugin = g.Class.PodNetworkBindingPlugin
	if g.Class.UserDataFormat != v1alpha1.IgnitionQEMU { // there, all devices are on the root bus
		nics[0].pciAddress = naming.PodInterfacePCIAddress
	}
	for _, network := range g.Class.Networks {
		attached := nic{name: naming.NodeInterface, network: network, mac: naming.MACAddress(g.Namespace, g.Name, network.Name)}
		if network.Default {
			nics[0] = attached
			continue
		}
		attached.name = fmt.Sprintf("net%d", len(nics))
		nics = append(nics, attached)
	}
	return nics
}

func (n nic) onPodNetwork() bool {
	return n.network.Name == ""
}

func (n nic) device() kubevirtv1.Interface {
	device := kubevirtv1.Interface{Name: n.name, MacAddress: n.mac, PciAddress: n.pciAddress}
	switch {
	case n.network.BindingPlugin != "":
		device.Binding = &kubevirtv1.PluginBinding{Name: n.network.BindingPlugin}
	case n.network.Binding == v1alpha1.BindingSRIOV:
		device.SRIOV = &kubevirtv1.InterfaceSRIOV{}
	default:
		// Bridged, the guest holds the address by which others reach it; masqueraded, it would not.
		device.Bridge = &kubevirtv1.InterfaceBridge{}
	}
	return device
}

func (n nic) source() kubevirtv1.Network {
	network := kubevirtv1.Network{Name: n.name}
	if n.onPodNetwork() {
		network.Pod = &kubevirtv1.PodNetwork{}
	} else {
		// Never multus.default: a pod's first network must hand out an address, and this one need not.
		network.Multus = &kubevirtv1.MultusNetwork{NetworkName: n.network.Name}
	}
	return network
}
