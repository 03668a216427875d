package networks

import (
	"cmp"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// IsDualStack reports whether a shoot has both IP families.
func IsDualStack(networking *gardencorev1beta1.Networking) bool {
	return networking != nil && len(networking.IPFamilies) > 1
}

// IPv6Ranges returns those of a config, with their default. nodeNetwork may be nil.
func IPv6Ranges(config *v1alpha1.InfrastructureConfig, nodeNetwork *v1alpha1.Attachment) v1alpha1.IPv6Ranges {
	ranges := ptr.Deref(config.Networks.IPv6, v1alpha1.IPv6Ranges{})
	if second := ptr.Deref(nodeNetwork, v1alpha1.Attachment{}).EffectiveAddressing().IPv6; second != nil {
		ranges.NodeCIDR = cmp.Or(ranges.NodeCIDR, second.Subnet)
	}
	return ranges
}

// WithoutSecondFamily returns a node network as an IPv4 shoot uses it. Any other network stays as it is.
func WithoutSecondFamily(network v1alpha1.NetworkStatus) v1alpha1.NetworkStatus {
	if !network.Default || network.EffectiveAddressing().IPv6 == nil {
		return network
	}
	addressing := network.Addressing.DeepCopy()
	network.Addressing, addressing.IPv6 = addressing, nil
	addressing.Nameservers = slices.DeleteFunc(addressing.Nameservers, netutils.IsIPv6String)
	addressing.Routes = slices.DeleteFunc(addressing.Routes, func(route v1alpha1.Route) bool { return netutils.IsIPv6CIDRString(route.To) })
	return network
}
