package simulated

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"sync"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

var (
	// podRange is where the provider cluster's pods get their addresses.
	podRange = netip.MustParsePrefix("10.244.0.0/17")
	// siteRange is what the site's DHCP server hands out on networks whose CNI gives no addresses.
	siteRange = netip.MustParsePrefix("10.244.128.0/17")
)

// addressPools hands out addresses in order, and never the same twice.
type addressPools struct {
	mutex sync.Mutex
	last  map[netip.Prefix]netip.Addr
}

func (p *addressPools) next(pool netip.Prefix) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.last == nil {
		p.last = map[netip.Prefix]netip.Addr{}
	}
	p.last[pool] = cmp.Or(p.last[pool], pool.Masked().Addr().Next()).Next()
	return p.last[pool].String()
}

// networkDefinition is as strict as Multus: a bare name would be looked for in Multus's own namespace.
func (s *Simulator) networkDefinition(ctx context.Context, reference string) (*multusv1.NetworkAttachmentDefinition, error) {
	definition := &multusv1.NetworkAttachmentDefinition{}
	if namespace, name, qualified := strings.Cut(reference, "/"); !qualified || !s.find(ctx, namespace, name, definition) {
		return nil, fmt.Errorf("failed to locate network attachment definition %s", reference)
	}
	return definition, nil
}

// dhcpRange returns the range of the network's IPAM plugin, or else the site's.
func dhcpRange(definition *multusv1.NetworkAttachmentDefinition) netip.Prefix {
	type plugin struct {
		IPAM struct{ Range, Subnet netip.Prefix }
	}
	var config struct {
		plugin
		Plugins []plugin
	}
	_ = json.Unmarshal([]byte(definition.Spec.Config), &config) // what cannot be read has no range
	for _, candidate := range append(config.Plugins, config.plugin) {
		if prefix := cmp.Or(candidate.IPAM.Range, candidate.IPAM.Subnet); prefix.IsValid() {
			return prefix
		}
	}
	return siteRange
}

// guestNetworkData is what the simulated cloud-init understands of network data.
type guestNetworkData struct {
	Ethernets map[string]struct {
		Match     struct{ MACAddress string }
		DHCP4     bool
		Addresses []netip.Prefix
	}
}

// guestAddress returns the address that an interface ends up with; none if the network data does not find it.
func (s *Simulator) guestAddress(ctx context.Context, device kubevirtv1.Interface, network kubevirtv1.Network, data guestNetworkData, podIP string) (string, error) {
	// systemd names a device for its PCI bus and slot.
	var bus, slot int
	_, _ = fmt.Sscanf(device.PciAddress, "0000:%x:%x.0", &bus, &slot)
	dhcp := data.Ethernets == nil // without network data, a guest asks on every interface
	for key, config := range data.Ethernets {
		if mac := config.Match.MACAddress; mac != "" && mac == device.MacAddress || mac == "" && key == fmt.Sprintf("enp%ds%d", bus, slot) {
			if len(config.Addresses) > 0 {
				return config.Addresses[0].Addr().String(), nil
			}
			dhcp = config.DHCP4
		}
	}
	switch {
	case !dhcp, network.Pod != nil && device.MacAddress != "": // the pod's CNI never learns that MAC
		return "", nil
	case network.Pod != nil:
		return podIP, nil
	}
	definition, err := s.networkDefinition(ctx, network.Multus.NetworkName)
	if err != nil {
		return "", err
	}
	return s.addresses.next(dhcpRange(definition)), nil
}

// loadBalancerRange is set aside for documentation, so nothing is ever there.
var loadBalancerRange = netip.MustParsePrefix("192.0.2.0/24")

// reconcileLoadBalancer gives a Service an address, as MetalLB would.
func (s *Simulator) reconcileLoadBalancer(ctx context.Context, service *corev1.Service) (reconcile.Result, error) {
	before := service.DeepCopy()
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0 {
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: s.addresses.next(loadBalancerRange)}}
	}
	return reconcile.Result{}, s.updateStatus(ctx, before, service)
}
