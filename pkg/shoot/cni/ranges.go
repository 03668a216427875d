package cni

import (
	"cmp"
	"net/netip"
	"strings"

	"go4.org/netipx"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
)

// addressRange is a set of addresses from which a CNI gives each VM one.
type addressRange struct {
	// text is how the config spells it.
	text string
	ipam.Pool
}

// ranges returns a plugin's sets of addresses, as far as they can be read.
func (p plugin) ranges() (found []addressRange) {
	add := func(text string, set *netipx.IPSetBuilder) {
		if addresses, _ := set.IPSet(); text != "" && len(addresses.Ranges()) > 0 { // the set holds all that was valid
			found = append(found, addressRange{text, ipam.Pool{Addresses: addresses}})
		}
	}
	switch {
	case p.IPAM.Type == whereabouts:
		for _, given := range append([]whereaboutsRange{p.IPAM.whereaboutsRange}, p.IPAM.IPRanges...) {
			subnet := given.Range
			if first, rest, isSpan := strings.Cut(given.Range, "-"); isSpan {
				given.First, subnet = first, rest
				given.Last, _, _ = strings.Cut(rest, "/")
			}
			set := &netipx.IPSetBuilder{}
			set.AddRange(usable(subnet, given.First, given.Last))
			add(given.Range, without(set, given.Exclude...))
		}
	case p.IPAM.Type == hostLocal:
		for _, group := range append([][]hostLocalRange{{p.IPAM.hostLocalRange}}, p.IPAM.Ranges...) {
			set, subnets := &netipx.IPSetBuilder{}, []string{}
			for _, given := range group {
				set.AddRange(usable(given.Subnet, given.RangeStart, given.RangeEnd))
				without(set, cmp.Or(given.Gateway, usable(given.Subnet, "", "").From().String()))
				subnets = append(subnets, given.Subnet)
			}
			add(strings.Join(subnets, ", "), set)
		}
	case p.Type == ovnKubernetes:
		for subnet := range strings.SplitSeq(p.subnets(), ",") {
			subnet = strings.TrimSpace(subnet)
			if strings.Count(subnet, "/") == 2 { // a layer 3 network adds the length of each host's share
				subnet = subnet[:strings.LastIndex(subnet, "/")]
			}
			set := &netipx.IPSetBuilder{}
			set.AddRange(usable(subnet, "", ""))
			add(subnet, without(set, strings.Split(p.ExcludeSubnets, ",")...))
		}
	}
	return found
}

// usable returns a subnet without its first and last address, within the bounds that lie in it.
func usable(subnet, first, last string) netipx.IPRange {
	prefix, err := netip.ParsePrefix(subnet)
	if err != nil {
		return netipx.IPRange{}
	}
	whole := netipx.IPRangeFrom(prefix.Masked().Addr().Next(), netipx.PrefixLastIP(prefix.Masked()).Prev())
	bound := func(text string, otherwise netip.Addr) netip.Addr {
		if address, _ := netip.ParseAddr(text); whole.Contains(address) {
			return address
		}
		return otherwise
	}
	return netipx.IPRangeFrom(bound(first, whole.From()), bound(last, whole.To()))
}

// without removes CIDRs and single addresses from the set.
func without(set *netipx.IPSetBuilder, excluded ...string) *netipx.IPSetBuilder {
	for _, text := range excluded {
		if prefix, err := netip.ParsePrefix(strings.TrimSpace(text)); err == nil {
			set.RemovePrefix(prefix)
		} else if address, err := netip.ParseAddr(text); err == nil {
			set.Remove(address)
		}
	}
	return set
}

func (r addressRange) is4() bool {
	return r.Addresses.Ranges()[0].From().Is4()
}

func (r addressRange) liesIn(prefix netip.Prefix) bool {
	all := r.Addresses.Ranges()
	return prefix.Contains(all[0].From()) && prefix.Contains(all[len(all)-1].To())
}
