package metrics

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
)

func TestANetworkShowsTheFamilyThatRunsOutFirst(t *testing.T) {
	v4 := ipam.NewPool("prod", v1alpha1.Addressing{Subnet: "192.0.2.0/24", Ranges: []v1alpha1.AddressRange{{Start: "192.0.2.10", End: "192.0.2.19"}}})
	v6 := ipam.NewPool("prod", v1alpha1.Addressing{Subnet: "2001:db8::/64", Ranges: []v1alpha1.AddressRange{{Start: "2001:db8::100", End: "2001:db8::1ff"}}})
	claims := map[string]map[netip.Addr]ipam.Holder{"": {}}
	for _, address := range []string{"192.0.2.10", "192.0.2.11", "192.0.2.99", "2001:db8::100"} {
		claims[""][netip.MustParseAddr(address)] = ipam.Holder{}
	}
	for _, pools := range [][]ipam.Pool{{v4, v6}, {v6, v4}} {
		require.Equal(t, map[string]usage{"prod": {used: 2, size: 10}}, fullestPools(pools, claims))
	}
}
