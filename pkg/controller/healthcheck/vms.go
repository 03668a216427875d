package healthcheck

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// bootTime is how long a running VM may be without an address: its guest must boot, and start its agent.
const bootTime = 5 * time.Minute

// troubledVMs finds VMs on lost hosts, and those whose nodes can look healthy although they are not reached: with an address
// out of the VPN's reach, or one that another has too.
func troubledVMs(ctx context.Context, s subject) ([]problem, error) {
	cluster, err := s.cluster()
	if err != nil {
		return nil, err
	}
	nodeRange, err := netip.ParsePrefix(
		ptr.Deref(ptr.Deref(cluster.Shoot.Spec.Networking, gardencorev1beta1.Networking{}).Nodes, ""))
	if err != nil {
		return nil, fmt.Errorf("spec.networking.nodes: %w", err)
	}
	var instances kubevirtv1.VirtualMachineInstanceList
	scope, err := s.scope()
	if err == nil {
		err = scope.List(ctx, &instances, map[string]string{naming.LabelCCMRole: naming.CCMRoleWorker})
	}
	var static providercluster.StaticAddresses
	// Only a VM without a guest agent needs its claim to be looked up.
	if err == nil && slices.ContainsFunc(instances.Items, func(instance kubevirtv1.VirtualMachineInstance) bool {
		return vmstatus.NodeNetworkName(&instance) != "" && instance.IsRunning() && len(vmstatus.NodeAddresses(&instance)) == 0
	}) {
		static, err = scope.StaticAddresses(ctx)
	}
	if err != nil {
		return nil, err
	}

	problems := silentHosts(instances.Items, time.Now())
	var unreachable []string
	for i := range instances.Items {
		if lost := vmstatus.LostHost(&instances.Items[i], time.Now()); lost != nil {
			problems = append(problems, problem{lost.Error(), errorclass.Transient.GardenerCodes()})
		}
		detail := addressProblem(&instances.Items[i], static, nodeRange, "spec.networking.nodes")
		if second := secondNodeRange(cluster.Shoot); second.IsValid() && len(vmstatus.Families(&instances.Items[i], corev1.IPv4Protocol)) > 1 {
			detail = cmp.Or(detail, addressProblem(&instances.Items[i], static, second, "networks.ipv6.nodeCIDR"))
		}
		if detail != "" {
			unreachable = append(unreachable, detail)
		}
	}
	details := sharedAddresses(instances.Items)
	if len(unreachable) > 0 {
		details = append(details,
			fmt.Sprintf("%d of %d VMs are out of the VPN's reach: %s", len(unreachable), len(instances.Items), unreachable[0]))
	}
	for _, detail := range details {
		problems = append(problems,
			problem{detail, []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorRetryableConfigurationProblem}})
	}
	return problems, nil
}

// silentHosts names dead hosts without the driver's help. Once most of a shoot's nodes are lost, dependency-watchdog stops
// machine-controller-manager and the driver, so no Machine is deleted, and none reports its host.
func silentHosts(instances []kubevirtv1.VirtualMachineInstance, now time.Time) (problems []problem) {
	counts := map[string]int{}
	for i := range instances {
		if vmstatus.HasSilentHost(&instances[i], now) {
			counts[instances[i].Status.NodeName]++
		}
	}
	for _, host := range slices.Sorted(maps.Keys(counts)) {
		problems = append(problems, problem{fmt.Sprintf("host %s seems to be dead: it has stopped reporting on %d of the shoot's %d VMs; "+
			"bring it back, or fence it: power it off, and then delete its Node in the provider cluster",
			host, counts[host], len(instances)), errorclass.Transient.GardenerCodes()})
	}
	return problems
}

// sharedAddresses compares each interface's first address: further ones may be meant to be shared, as virtual IPs are.
func sharedAddresses(instances []kubevirtv1.VirtualMachineInstance) (details []string) {
	type place struct{ network, address string }
	holders := map[place]string{}
	for _, instance := range instances {
		networks := map[string]string{}
		for _, network := range instance.Spec.Networks {
			networks[network.Name] = ptr.Deref(network.Multus, kubevirtv1.MultusNetwork{NetworkName: "of the pods"}).NetworkName
		}
		for _, nic := range instance.Status.Interfaces {
			address, _ := netip.ParseAddr(nic.IP)
			if networks[nic.Name] == "" || !address.IsGlobalUnicast() ||
				!instance.IsRunning() || instance.DeletionTimestamp != nil {
				continue
			}
			at := place{networks[nic.Name], nic.IP}
			if first, taken := holders[at]; taken {
				details = append(details, fmt.Sprintf("VMs %s and %s both have the address %s on the network %s; "+
					"delete one of their Nodes, and check what hands out that network's addresses",
					first, instance.Name, nic.IP, at.network))
			}
			holders[at] = instance.Name
		}
	}
	return details
}

// secondNodeRange returns the IPv6 range of a dual-stack shoot's nodes, and for any other shoot an invalid one.
func secondNodeRange(shoot *gardencorev1beta1.Shoot) (nodeRange netip.Prefix) {
	if ranges := ptr.Deref(shoot.Status.Networking, gardencorev1beta1.NetworkingStatus{}).Nodes; shootnetworks.IsDualStack(shoot.Spec.Networking) {
		for _, text := range ranges {
			if prefix, _ := netip.ParsePrefix(text); prefix.Addr().Is6() {
				nodeRange = prefix
			}
		}
	}
	return nodeRange
}

func addressProblem(
	instance *kubevirtv1.VirtualMachineInstance, static providercluster.StaticAddresses, nodeRange netip.Prefix, rangeField string,
) string {
	addresses := static.OnNodeNetwork(instance)
	switch ofFamily := slices.IndexFunc(addresses, func(address netip.Addr) bool { return address.Is4() == nodeRange.Addr().Is4() }); {
	case !instance.IsRunning() || instance.DeletionTimestamp != nil || slices.ContainsFunc(addresses, nodeRange.Contains):
		return ""
	case ofFamily >= 0:
		return fmt.Sprintf("VM %s has the address %s, outside %s (%s); make that range cover the node network",
			instance.Name, addresses[ofFamily], rangeField, nodeRange)
	}
	if vmstatus.RunningFor(instance, time.Now()) < bootTime {
		return ""
	}
	return fmt.Sprintf(
		"VM %s has no %s address on the node network; check the network's DHCP, and that the image runs the QEMU guest agent",
		instance.Name, vmstatus.FamilyOf(nodeRange.Addr()))
}
