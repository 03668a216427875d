package validation

import (
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"go4.org/netipx"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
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

	var subnet netip.Prefix
	if addressing.Type == v1alpha1.AddressingStatic {
		subnet = f.subnet(addressing.Subnet, networking, path.Child("subnet"))
		seen = f.ranges(network, subnet, networking, seen)
		f.gateway(network, subnet)
	} else {
		const detail = "needs type Static"
		f.forbiddenIf(addressing.Subnet != "", path.Child("subnet"), detail)
		f.forbiddenIf(len(addressing.Ranges) > 0, path.Child("ranges"), detail)
		f.forbiddenIf(addressing.Gateway != "", path.Child("gateway"), detail)
	}
	if addressing.Type == v1alpha1.AddressingNone {
		f.forbiddenIf(network.Default, path.Child("type"), "the node network needs addresses; use DHCP or Static")
		f.forbiddenIf(len(addressing.Routes)+len(addressing.Nameservers)+len(addressing.SearchDomains) > 0, path.Child("type"),
			"an interface without addresses can have only an mtu")
	}

	for i, route := range addressing.Routes {
		at := path.Child("routes").Index(i)
		to := f.cidr(route.To, at.Child("to"))
		f.forbiddenIf(to.Bits() == 0 && (!network.Default ||
			addressing.Gateway != ""), at.Child("to"), "only the node network gives the default route, and only once")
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
	if subnet.Addr().Is6() {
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

func (f *findings) gateway(network shootnetworks.Attached, subnet netip.Prefix) {
	addressing, path := network.Addressing, network.Path.Child("addressing")
	f.requiredIf(network.Default && addressing.Gateway == "", path.Child("gateway"), "a static node network needs one")
	f.requiredIf(network.Default && len(addressing.Nameservers) == 0,
		path.Child("nameservers"), "a static node network needs at least one")
	if addressing.Gateway != "" {
		f.forbiddenIf(!network.Default, path.Child("gateway"), "only the node network gives the default route; use routes")
		f.nextHop(addressing.Gateway, subnet, path.Child("gateway"))
	}
}

func (f *findings) ranges(
	network shootnetworks.Attached, subnet netip.Prefix, networking gardencorev1beta1.Networking, seen []netipx.IPRange,
) []netipx.IPRange {
	path := network.Path.Child("addressing", "ranges")
	f.requiredIf(len(network.Addressing.Ranges) == 0, path, "name the addresses that VMs may take")
	nodes, _ := netip.ParsePrefix(ptr.Deref(networking.Nodes, "")) // Gardener reports a bad one
	for i, given := range network.Addressing.Ranges {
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
		case network.Default && outside(nodes):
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
	for _, pool := range ipam.Pools([]v1alpha1.NetworkStatus{{Attachment: network.Attachment}}) {
		f.invalidIf(pool.Size() < peak, network.Path.Child("addressing", "ranges"), pool.Size(),
			fmt.Sprintf("this many addresses are too few: the pools' maximum plus surge is %d", peak))
	}
}
