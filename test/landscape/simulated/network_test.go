package simulated

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAHolderThatAsksAgainKeepsItsAddress(t *testing.T) {
	var pools addressPools
	lease := func(holder leaseHolder) string {
		return pools.lease(holder, netip.MustParsePrefix("10.21.0.0/24"), netip.MustParseAddr("10.21.0.100")).String()
	}
	require.Equal(t, "10.21.0.100", lease(leaseHolder{object: "pod", device: "net1"}))
	require.Equal(t, "10.21.0.100", lease(leaseHolder{object: "pod", device: "net1"}))
	require.Equal(t, "10.21.0.101", lease(leaseHolder{object: "pod", device: "net2"}))
	require.Equal(t, "10.21.0.102", lease(leaseHolder{object: "next pod", device: "net1"}))
}
