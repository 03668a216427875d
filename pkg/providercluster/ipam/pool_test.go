package ipam_test

import (
	"math"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestPoolsHandOutEachUsableAddressOnce(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		at := func(last int) netip.Addr { return netip.AddrFrom4([4]byte{10, 0, 0, byte(last)}) }
		start := rapid.IntRange(0, 255).Draw(t, "start")
		end, gateway := rapid.IntRange(start, 255).Draw(t, "end"), rapid.IntRange(1, 254).Draw(t, "gateway")
		pool := ipam.NewPool("a", v1alpha1.Addressing{
			Subnet: "10.0.0.0/24", Gateway: at(gateway).String(),
			Ranges: []v1alpha1.AddressRange{{Start: at(start).String(), End: at(end).String()}},
		})
		expected, taken := sets.New[netip.Addr](), sets.New[netip.Addr]()
		for last := max(start, 1); last <= min(end, 254); last++ {
			expected.Insert(at(last))
		}
		expected.Delete(at(gateway))
		for address := pool.FirstFree(taken.Has); address.IsValid(); address = pool.FirstFree(taken.Has) {
			taken.Insert(address)
		}
		require.Equal(t, expected, taken)
		require.EqualValues(t, len(expected), pool.Size())
	})
}

func TestAHugePoolIsCountedNotWalked(t *testing.T) {
	pool := ipam.NewPool("a", v1alpha1.Addressing{
		Subnet: "fd00::/48", Ranges: []v1alpha1.AddressRange{{Start: "fd00::", End: "fd00:0:0:ffff:ffff:ffff:ffff:ffff"}},
	})
	require.EqualValues(t, math.MaxInt64, pool.Size())
	first, _ := pool.TakeFirst()
	require.Equal(t, "fd00::1", first.String())
}
