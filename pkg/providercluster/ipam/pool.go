// Package ipam picks static addresses. It only proposes one: creating its claim in the provider cluster decides.
package ipam

import (
	"math"
	"math/big"
	"net/netip"

	"go4.org/netipx"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// Pool is the addresses that a static network hands out. It holds ranges, so its size does not matter.
type Pool struct {
	// Network is the network's name.
	Network string
	// ClaimNamespace is where its addresses are claimed; empty for the provider namespace.
	ClaimNamespace string
	// FormerClaimNamespaces still hold claims in its Subnet, which also has the addresses of ranges that it no longer hands out.
	FormerClaimNamespaces []string
	Subnet                netip.Prefix
	Addresses             *netipx.IPSet
}

// Pools returns a pool for each IP family of each static network.
func Pools(networks []v1alpha1.NetworkStatus) []Pool {
	var pools []Pool
	for _, network := range networks {
		for _, addressing := range network.EffectiveAddressing().StaticFamilies() {
			pool := NewPool(network.Name, addressing)
			pool.ClaimNamespace, pool.FormerClaimNamespaces = network.ClaimNamespace, network.FormerClaimNamespaces
			pools = append(pools, pool)
		}
	}
	return pools
}

// NewPool returns the ranges without the addresses that no VM can have. What does not parse is left out.
func NewPool(network string, addressing v1alpha1.Addressing) Pool {
	var set netipx.IPSetBuilder
	for _, addresses := range addressing.Ranges {
		set.AddRange(ParseRange(addresses))
	}
	// Point-to-point subnets have no addresses of their own.
	subnet, err := netip.ParsePrefix(addressing.Subnet)
	if err == nil && subnet.Bits() < subnet.Addr().BitLen()-1 {
		set.Remove(subnet.Masked().Addr())
		if subnet.Addr().Is4() {
			set.Remove(netipx.PrefixLastIP(subnet))
		}
	}
	reserved := append([]string{addressing.Gateway}, addressing.Nameservers...)
	for _, route := range addressing.Routes {
		reserved = append(reserved, route.Via)
	}
	for _, text := range reserved {
		if address, err := netip.ParseAddr(text); err == nil {
			set.Remove(address)
		}
	}
	addresses, _ := set.IPSet() // the set holds all that was valid
	return Pool{Network: network, Subnet: subnet, Addresses: addresses}
}

// ParseRange returns an invalid range unless both ends are addresses of one family, in order.
func ParseRange(addresses v1alpha1.AddressRange) netipx.IPRange {
	parsed, _ := netipx.ParseIPRange(addresses.Start + "-" + addresses.End)
	return parsed
}

// Size returns the number of addresses, or MaxInt64 if that is less.
func (p Pool) Size() int64 {
	size := new(big.Int)
	for _, addresses := range p.Addresses.Ranges() {
		size.Add(size, new(big.Int).SetBytes(addresses.To().AsSlice()))
		size.Sub(size, new(big.Int).SetBytes(addresses.From().AsSlice()))
		size.Add(size, big.NewInt(1))
	}
	if !size.IsInt64() {
		return math.MaxInt64
	}
	return size.Int64()
}

// Contains reports whether the pool hands out the address.
func (p Pool) Contains(address netip.Addr) bool {
	return p.Addresses.Contains(address)
}

// FirstFree returns the lowest address that is not taken, or the zero address. It takes a step per taken address.
func (p Pool) FirstFree(taken func(netip.Addr) bool) netip.Addr {
	for _, addresses := range p.Addresses.Ranges() {
		for address := addresses.From(); addresses.Contains(address); address = address.Next() {
			if !taken(address) {
				return address
			}
		}
	}
	return netip.Addr{}
}

// TakeFirst returns the lowest address, or the zero address, and the pool without it.
func (p Pool) TakeFirst() (netip.Addr, Pool) {
	first := p.FirstFree(func(netip.Addr) bool { return false })
	var rest netipx.IPSetBuilder
	rest.AddSet(p.Addresses)
	rest.Remove(first)
	p.Addresses, _ = rest.IPSet() // removing the zero address is the only error
	return first, p
}
