package providercluster

import (
	"context"
	"net/netip"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// StaticAddresses are the addresses that a shoot has claimed.
type StaticAddresses map[machineOnNetwork][]netip.Addr

type machineOnNetwork struct{ machine, network string }

// StaticAddresses lists the shoot's claims. They are made before their VM, so each VM seen before this call has its own.
func (s *Scope) StaticAddresses(ctx context.Context) (StaticAddresses, error) {
	claims, err := s.listMetadata(ctx, leases, map[string]string{naming.LabelAddress: "true"})
	addresses := StaticAddresses{}
	for i := range claims {
		addresses.add(&claims[i])
	}
	return addresses, err
}

// StaticAddresses returns what one machine has claimed.
func (c *Cache) StaticAddresses(ctx context.Context, machine string) (StaticAddresses, error) {
	var claims coordinationv1.LeaseList
	err := c.ListLabelled(ctx, &claims, map[string]string{naming.LabelMachine: machine})
	addresses := StaticAddresses{}
	for i := range claims.Items {
		addresses.add(&claims.Items[i])
	}
	return addresses, err
}

func (a StaticAddresses) add(claim metav1.Object) {
	if address := claimedAddress(claim); address.IsValid() {
		holder := ipam.HolderOf(claim)
		key := machineOnNetwork{holder.Machine, holder.Network}
		a[key] = slices.Compact(slices.SortedFunc(slices.Values(append(a[key], address)), netip.Addr.Compare)) // moving claims are doubled
	}
}

// On returns a machine's addresses on a network, IPv4 first.
func (a StaticAddresses) On(machine, network string) []netip.Addr {
	return a[machineOnNetwork{machine, network}]
}

// OnNodeNetwork returns an instance's static addresses or, without any, what KubeVirt reports. Only a guest agent would
// tell KubeVirt of a static address.
func (a StaticAddresses) OnNodeNetwork(instance *kubevirtv1.VirtualMachineInstance) []netip.Addr {
	if addresses := a.On(instance.Name, vmstatus.NodeNetworkName(instance)); len(addresses) > 0 {
		return addresses
	}
	return vmstatus.NodeAddresses(instance)
}
