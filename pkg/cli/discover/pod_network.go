package discover

import (
	"cmp"
	"net/netip"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// usualPodRangeBits is the size of most clusters' pod range. Hosts show only their own shares of it.
const usualPodRangeBits = 16

// addPodNetwork keeps the nodes from the cluster's pods and Services.
func (d *draft) addPodNetwork() {
	var pods netip.Prefix
	for _, host := range d.Hosts {
		for _, text := range host.Spec.PodCIDRs {
			if share, err := netip.ParsePrefix(text); err == nil && share.Addr().Is4() {
				pods = covering(cmp.Or(pods, netip.PrefixFrom(share.Addr(), usualPodRangeBits)), share)
			}
		}
	}
	if !pods.IsValid() {
		d.note("the hosts show no pod range; set providerConfig.podNetwork.cidr to it, which keeps nodes and load balancers from other addresses")
		return
	}
	network := &v1alpha1.PodNetwork{CIDR: pods.String(), BlockedCIDRs: []string{pods.String()}}
	for _, services := range d.ServiceCIDRs {
		network.BlockedCIDRs = append(network.BlockedCIDRs, services.Spec.CIDRs...)
	}
	d.config.PodNetwork = network
	d.note("the pod range %s is guessed from the hosts' shares; correct providerConfig.podNetwork if the CNI has another", pods)
}

// covering widens a range until it holds another.
func covering(whole, part netip.Prefix) netip.Prefix {
	for whole.Bits() > part.Bits() || !whole.Contains(part.Addr()) {
		whole = netip.PrefixFrom(whole.Addr(), whole.Bits()-1)
	}
	return whole.Masked()
}
