package simulated

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
)

var (
	// podRange is where the provider cluster's pods get their addresses.
	podRange = netip.MustParsePrefix("10.244.0.0/17")
	// siteRange is what the site's DHCP server hands out on networks whose CNI gives no addresses.
	siteRange = netip.MustParsePrefix("10.244.128.0/17")
	// siteRange6 is the same for IPv6. It is there only for the guests that ask for it.
	siteRange6 = netip.MustParsePrefix("fd00:244::/64")
)

// addressPools hands out addresses in order, and never the same to two holders.
type addressPools struct {
	mutex  sync.Mutex
	last   map[netip.Prefix]netip.Addr
	leases map[leaseHolder]netip.Addr
}

// leaseHolder is a Service, a pod, or one of a pod's further interfaces.
type leaseHolder struct {
	object types.UID
	device string
	// version makes a Service whose address has been taken away a new holder.
	version string
}

// lease gives a holder the same address each time, so a reconcile that is repeated uses up no other. first may be unset.
func (p *addressPools) lease(holder leaseHolder, pool netip.Prefix, first netip.Addr) netip.Addr {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if address, held := p.leases[holder]; held {
		return address
	}
	if p.last == nil {
		p.last, p.leases = map[netip.Prefix]netip.Addr{}, map[leaseHolder]netip.Addr{}
	}
	p.last[pool] = cmp.Or(p.last[pool], pool.Masked().Addr().Next().Next()).Next() // after the router and the name server
	if p.last[pool].Less(first) {
		p.last[pool] = first
	}
	p.leases[holder] = p.last[pool]
	return p.last[pool]
}

// networkDefinition is as strict as Multus: a bare name would be looked for in Multus's own namespace.
func (s *Simulator) networkDefinition(ctx context.Context, reference string) (*multusv1.NetworkAttachmentDefinition, error) {
	definition := &multusv1.NetworkAttachmentDefinition{}
	if namespace, name, qualified := strings.Cut(reference, "/"); !qualified || !s.find(ctx, namespace, name, definition) {
		return nil, fmt.Errorf("failed to locate network attachment definition %s", reference)
	}
	return definition, nil
}

func (s *Simulator) bindingPlugins(ctx context.Context) map[string]kubevirtv1.InterfaceBindingPlugin {
	var installations kubevirtv1.KubeVirtList
	if s.client.List(ctx, &installations) != nil || len(installations.Items) == 0 {
		return nil
	}
	return ptr.Deref(installations.Items[0].Spec.Configuration.NetworkConfiguration, kubevirtv1.NetworkConfiguration{}).Binding
}

// dhcpRange returns the range of the network's IPAM plugin and, if set, its first address; or else the site's range.
func dhcpRange(definition *multusv1.NetworkAttachmentDefinition) (netip.Prefix, netip.Addr) {
	type plugin struct {
		IPAM struct {
			Range, Subnet netip.Prefix
			// Whereabouts and host-local spell it differently.
			Start      netip.Addr `json:"range_start"`
			RangeStart netip.Addr
		}
	}
	var config struct {
		plugin
		Plugins []plugin
	}
	_ = json.Unmarshal([]byte(definition.Spec.Config), &config) // what cannot be read has no range
	for _, candidate := range append(config.Plugins, config.plugin) {
		if prefix := cmp.Or(candidate.IPAM.Range, candidate.IPAM.Subnet); prefix.IsValid() {
			return prefix, cmp.Or(candidate.IPAM.Start, candidate.IPAM.RangeStart)
		}
	}
	return siteRange, netip.Addr{}
}

// link returns the network behind an instance's interface. Where the guest has no static address, DHCP offers it one.
func (s *Simulator) link(
	ctx context.Context, instance *kubevirtv1.VirtualMachineInstance, index int, settings interfaceSettings, pod *corev1.Pod,
) (guests.Link, error) {
	device, network := instance.Spec.Domain.Devices.Interfaces[index], instance.Spec.Networks[index]
	link := guests.Link{MAC: device.MacAddress, Address: settings.address(netip.Addr.Is4), Address6: settings.address(netip.Addr.Is6)}
	switch {
	case link.Address.IsValid(), link.Address6.IsValid(), network.Pod != nil && device.MacAddress != "": // the pod's CNI never learns that MAC
	case network.Pod != nil:
		// The guest gets the pod's MAC, address and search domains.
		link.MAC = net.HardwareAddr(append([]byte{0x0a}, pod.UID[:5]...)).String()
		link.DHCP, link.Address = true, netip.PrefixFrom(netip.MustParseAddr(pod.Status.PodIP), podRange.Bits())
		link.SearchDomains = append([]string{pod.Namespace + ".svc.cluster.local", "svc.cluster.local", "cluster.local"},
			ptr.Deref(pod.Spec.DNSConfig, corev1.PodDNSConfig{}).Searches...)
	default:
		definition, err := s.networkDefinition(ctx, network.Multus.NetworkName)
		if err != nil {
			return link, err
		}
		// KubeVirt hands on to a bridged guest only an IPv4 address of its pod.
		if pool, first := dhcpRange(definition); pool.Addr().Is4() {
			address := s.addresses.lease(leaseHolder{object: pod.UID, device: device.Name}, pool, first)
			link.DHCP, link.Address = true, netip.PrefixFrom(address, pool.Bits())
			if pool == siteRange && settings.dhcp6 {
				address := s.addresses.lease(leaseHolder{object: pod.UID, device: device.Name + " IPv6"}, siteRange6, netip.Addr{})
				link.Address6 = netip.PrefixFrom(address, siteRange6.Bits())
			}
		}
	}
	return link, nil
}

// loadBalancerRange is set aside for documentation, so nothing is ever there.
var loadBalancerRange = netip.MustParsePrefix("192.0.2.0/24")

// reconcileLoadBalancer gives a Service an address, as MetalLB would.
func (s *Simulator) reconcileLoadBalancer(ctx context.Context, service *corev1.Service) (reconcile.Result, error) {
	if _, held := s.heldLoadBalancers.Load(service.Namespace); held {
		return retry, nil
	}
	before := service.DeepCopy()
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0 {
		holder := leaseHolder{object: service.UID, version: service.ResourceVersion}
		address := s.addresses.lease(holder, loadBalancerRange, netip.Addr{})
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: address.String()}}
	}
	return reconcile.Result{}, s.updateStatus(ctx, before, service)
}
