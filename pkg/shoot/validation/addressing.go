package validation

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"go4.org/netipx"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// addressing validates a network's addressing. It returns the ranges seen so far with this network's added.
func (f *findings) addressing(
	network shootnetworks.Attached, networking gardencorev1beta1.Networking, seen []netipx.IPRange,
) []netipx.IPRange {
	addressing, path := network.EffectiveAddressing(), network.Path.Child("addressing")
	if f.tooMany(path.Child("ranges"), len(addressing.Ranges), MaxListEntries) ||
		f.tooMany(path.Child("routes"), len(addressing.Routes), MaxListEntries) ||
		f.tooMany(path.Child("nameservers"), len(addressing.Nameservers), MaxListEntries) ||
		f.tooMany(path.Child("searchDomains"), len(addressing.SearchDomains), MaxListEntries) {
		return seen
	}
	oneOf(f, path.Child("type"), addressing.Type, v1alpha1.AddressingDHCP, v1alpha1.AddressingStatic, v1alpha1.AddressingNone)

	// subnets and gateways are keyed by whether they are IPv4.
	subnets, gateways := map[bool]netip.Prefix{}, map[bool]bool{}
	for i, family := range addressing.StaticFamilies() {
		at, nodes := path, networking.Nodes
		if i > 0 {
			at, nodes = path.Child("ipv6"), nil // the rules of dual-stack compare it with its own range
		}
		subnet := f.subnet(family.Subnet, networking, at.Child("subnet"))
		f.invalidIf(addressing.IPv6 != nil && subnet.IsValid() && subnet.Addr().Is4() != (i == 0), at.Child("subnet"), family.Subnet,
			"with ipv6, subnet must be the IPv4 subnet and ipv6.subnet the IPv6 one")
		subnets[subnet.Addr().Is4()], gateways[subnet.Addr().Is4()] = subnet, family.Gateway != ""
		if !network.Default {
			nodes = nil
		}
		if !f.tooMany(at.Child("ranges"), len(family.Ranges), MaxListEntries) {
			seen = f.ranges(family.Ranges, subnet, nodes, seen, at.Child("ranges"))
		}
		f.gateway(family.Gateway, network.Default, subnet, at.Child("gateway"))
	}
	if addressing.Type == v1alpha1.AddressingStatic {
		f.requiredIf(network.Default && len(addressing.Nameservers) == 0, path.Child("nameservers"), "a static node network needs at least one")
		f.requiredIf(network.Default && addressing.IPv6 != nil && len(addressing.Nameservers) > 0 &&
			!slices.ContainsFunc(addressing.Nameservers, netutils.IsIPv4String), path.Child("nameservers"), "one must be IPv4, for VMs without the second family")
	} else {
		const detail = "needs type Static"
		f.forbiddenIf(addressing.Subnet != "", path.Child("subnet"), detail)
		f.forbiddenIf(len(addressing.Ranges) > 0, path.Child("ranges"), detail)
		f.forbiddenIf(addressing.Gateway != "", path.Child("gateway"), detail)
		f.forbiddenIf(addressing.IPv6 != nil, path.Child("ipv6"), detail)
	}
	if addressing.Type == v1alpha1.AddressingNone {
		f.forbiddenIf(network.Default, path.Child("type"), "the node network needs addresses; use DHCP or Static")
		f.forbiddenIf(len(addressing.Routes)+len(addressing.Nameservers)+len(addressing.SearchDomains) > 0, path.Child("type"),
			"an interface without addresses can have only an mtu")
	}

	for i, route := range addressing.Routes {
		at := path.Child("routes").Index(i)
		to := f.cidr(route.To, at.Child("to"))
		// With one subnet, that counts for a route of either family.
		subnet := cmp.Or(subnets[to.Addr().Is4()], subnets[!to.Addr().Is4()])
		f.forbiddenIf(to.Bits() == 0 && (!network.Default || gateways[subnet.Addr().Is4()]),
			at.Child("to"), "only the node network gives the default route, and only once")
		if route.Via != "" {
			via := f.nextHop(route.Via, subnet, at.Child("via"))
			f.invalidIf(to.IsValid() && via.IsValid() && via.Is4() != to.Addr().Is4(),
				at.Child("via"), route.Via, "must be of the same IP family as to")
		}
	}
	for i, server := range addressing.Nameservers {
		f.address(server, path.Child("nameservers").Index(i))
	}
	for i, domain := range addressing.SearchDomains {
		f.syntax(path.Child("searchDomains").Index(i), domain, k8svalidation.IsDNS1123Subdomain)
	}
	least := int32(576)
	if subnets[false].IsValid() || network.Default && shootnetworks.IsDualStack(&networking) {
		least = 1280
	}
	f.invalidIf(addressing.MTU != 0 && (addressing.MTU < least ||
		addressing.MTU > math.MaxUint16), path.Child("mtu"), addressing.MTU,
		fmt.Sprintf("must be between %d and %d", least, math.MaxUint16))
	return seen
}

// address returns the zero address for one that it reports.
func (f *findings) address(text string, path *field.Path) netip.Addr {
	address, err := netip.ParseAddr(text)
	if err != nil || address.Zone() != "" || address.Is4In6() || address.IsUnspecified() || address.IsMulticast() {
		f.add(field.Invalid(path, text, "must be a host's IPv4 or IPv6 address, without a prefix length"))
		return netip.Addr{}
	}
	return address
}

// cidr returns the zero prefix for one that it reports.
func (f *findings) cidr(text string, path *field.Path) netip.Prefix {
	prefix, err := netip.ParsePrefix(text)
	switch {
	case err != nil || prefix.Addr().Is4In6():
		f.add(field.Invalid(path, text, "must be a CIDR, such as 10.20.0.0/24"))
	case prefix != prefix.Masked():
		f.add(field.Invalid(path, text, fmt.Sprintf("has host bits set; do you mean %s?", prefix.Masked())))
	default:
		return prefix
	}
	return netip.Prefix{}
}

func (f *findings) nextHop(text string, subnet netip.Prefix, path *field.Path) netip.Addr {
	hop := f.address(text, path)
	onLink := subnet.Contains(hop) || hop.Is6() && hop.IsLinkLocalUnicast() && subnet.Addr().Is6()
	f.invalidIf(hop.IsValid() && subnet.IsValid() && !onLink, path, text, fmt.Sprintf("must lie in the subnet %s", subnet))
	return hop
}

func (f *findings) subnet(text string, networking gardencorev1beta1.Networking, path *field.Path) netip.Prefix {
	subnet := f.cidr(text, path)
	for _, other := range shootpkg.Ranges(networking) {
		f.invalidIf(subnet.Overlaps(other.Prefix), path, text, fmt.Sprintf("overlaps %s (%s)", other.Path, other.Prefix))
	}
	return subnet
}

func (f *findings) gateway(gateway string, isNodeNetwork bool, subnet netip.Prefix, path *field.Path) {
	f.requiredIf(isNodeNetwork && gateway == "", path, "a static node network needs one")
	if gateway != "" {
		f.forbiddenIf(!isNodeNetwork, path, "only the node network gives the default route; use routes")
		f.nextHop(gateway, subnet, path)
	}
}

// ranges takes the range of the nodes, if these must lie in it.
func (f *findings) ranges(
	ranges []v1alpha1.AddressRange, subnet netip.Prefix, nodeRange *string, seen []netipx.IPRange, path *field.Path,
) []netipx.IPRange {
	f.requiredIf(len(ranges) == 0, path, "name the addresses that VMs may take")
	nodes, _ := netip.ParsePrefix(ptr.Deref(nodeRange, "")) // Gardener reports a bad one
	for i, given := range ranges {
		at := path.Index(i)
		start, end := f.address(given.Start, at.Child("start")), f.address(given.End, at.Child("end"))
		addresses, text := ipam.ParseRange(given), given.Start+"-"+given.End
		outside := func(prefix netip.Prefix) bool {
			return prefix.IsValid() && (!prefix.Contains(start) || !prefix.Contains(end))
		}
		switch {
		case !start.IsValid() || !end.IsValid():
		case !addresses.IsValid():
			f.add(field.Invalid(at, text, "must not end before its start, or in another IP family"))
		case outside(subnet):
			f.add(field.Invalid(at, text, fmt.Sprintf("must lie in the subnet %s", subnet)))
		case outside(nodes):
			f.add(field.Invalid(at, text,
				fmt.Sprintf("must lie in spec.networking.nodes (%s), from which Gardener's VPN is built", nodes)))
		case slices.ContainsFunc(seen, addresses.Overlaps):
			f.add(field.Invalid(at, text, "overlaps an earlier range"))
		default:
			seen = append(seen, addresses)
		}
	}
	return seen
}

func (f *findings) enoughAddresses(stored *gardencorev1beta1.Shoot, shoot *shootpkg.Shoot) {
	for _, network := range shootnetworks.Attachments(shoot.Infrastructure) {
		f.enoughAddressesOn(network, shoot.Peak())
	}
	for _, network := range shoot.AllNetworks() {
		if network.ProfileNetwork != "" && network.EffectiveAddressing().Type == v1alpha1.AddressingStatic {
			_, peak := shoot.VMsOn(network)
			f.enoughAddressesOn(shootnetworks.Attached{
				Attachment: network.Attachment, Path: shootnetworks.PathOf(network, shoot.Infrastructure, stored.Spec.Provider.Workers, shoot.Namespace),
			}, peak)
		}
	}
}

func (f *findings) enoughAddressesOn(network shootnetworks.Attached, peak int64) {
	if slices.ContainsFunc(f.list, func(err *field.Error) bool { return strings.HasPrefix(err.Field, network.Path.String()) }) {
		return
	}
	path := network.Path.Child("addressing")
	for _, pool := range ipam.Pools([]v1alpha1.NetworkStatus{{Attachment: network.Attachment}}) {
		f.invalidIf(pool.Size() < peak, path.Child("ranges"), pool.Size(),
			fmt.Sprintf("this many addresses are too few: the pools' maximum plus surge is %d", peak))
		path = path.Child("ipv6")
	}
}
