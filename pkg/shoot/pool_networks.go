package shoot

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// Picks returns the networks that a pool asks for beside the shoot's.
func (p *Pool) Picks() []v1alpha1.ProfileNetworkReference {
	return ptr.Deref(p.Config.Networks, v1alpha1.PoolNetworks{}).ProfileNetworks
}

// PoolNetwork returns a network that pools pick. It has no Name if it is not among the shoot's PoolNetworks.
func (s *Shoot) PoolNetwork(name string) v1alpha1.NetworkStatus {
	for _, network := range s.PoolNetworks {
		if network.ProfileNetwork == name {
			return network
		}
	}
	return v1alpha1.NetworkStatus{ProfileNetwork: name, ForPools: true}
}

// NetworksOf returns all that a pool's VMs join, sorted by name.
func (s *Shoot) NetworksOf(pool *Pool) []v1alpha1.NetworkStatus {
	networks := slices.Clone(s.Networks)
	for _, picked := range pool.Picks()[:min(len(pool.Picks()), shootnetworks.MaxNetworks)] {
		// Validation refuses one that the VMs join already.
		if !slices.ContainsFunc(networks, func(network v1alpha1.NetworkStatus) bool { return network.ProfileNetwork == picked.Name }) {
			networks = append(networks, s.PoolNetwork(picked.Name))
		}
	}
	shootnetworks.SortNetworks(networks)
	return networks
}

// AllNetworks returns those that any of the shoot's VMs joins.
func (s *Shoot) AllNetworks() []v1alpha1.NetworkStatus {
	return slices.Concat(s.Networks, s.PoolNetworks)
}

// VMsOn returns how many VMs join a network with all pools at their minimum, and at their Peak.
func (s *Shoot) VMsOn(network v1alpha1.NetworkStatus) (minimum, peak int64) {
	for _, pool := range s.Pools {
		if !network.ForPools || slices.Contains(pool.Picks(), v1alpha1.ProfileNetworkReference{Name: network.ProfileNetwork}) {
			minimum, peak = minimum+int64(pool.Minimum), peak+pool.Peak()
		}
	}
	return minimum, peak
}
