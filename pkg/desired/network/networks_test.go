package network_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"pgregory.net/rapid"

	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestIsolation(t *testing.T) {
	policy := func(networks string) *networkingv1.NetworkPolicy {
		return desirednetwork.IsolationPolicy(fixture.Case{Networks: networks}.Resolved(t).Infrastructure,
			fixture.Owner, fixture.Namespace)
	}
	fixture.Golden(t, "isolation", policy(""))
	require.Nil(t, policy("isolated: false"))
	require.Nil(t, policy(fixture.NodeNetwork))
}

func TestANodeChangesOneSlice(t *testing.T) {
	service := &corev1.Service{Spec: corev1.ServiceSpec{IPFamilies: []corev1.IPFamily{corev1.IPv4Protocol}}}
	fixture.Property(t, func(t *rapid.T) {
		backends, address := make([]desirednetwork.Backend,
			rapid.IntRange(1, 3000).Draw(t, "nodes")), netip.MustParseAddr("10.0.0.0")
		for i := range backends {
			address = address.Next()
			backends[i] = desirednetwork.Backend{Node: fmt.Sprint("node-", i), Address: address}
		}
		count, leaving := desirednetwork.SliceCount(len(backends)), rapid.IntRange(0, len(backends)-1).Draw(t, "leaving")
		before, total := map[string]int{}, 0
		for _, slice := range desirednetwork.EndpointSlices(service, backends, count, fixture.Owner) {
			require.LessOrEqual(t, len(slice.Endpoints), 1000)
			require.True(t, *slice.Endpoints[0].Conditions.Serving)
			before[slice.Name], total = len(slice.Endpoints), total+len(slice.Endpoints)
		}
		require.Len(t, backends, total)
		require.Equal(t, total <= 1000, len(before) == 1)
		for _, slice := range desirednetwork.EndpointSlices(service,
			slices.Delete(backends, leaving, leaving+1), count, fixture.Owner) {
			if before[slice.Name] == len(slice.Endpoints) {
				delete(before, slice.Name)
			}
		}
		require.Len(t, before, 1)
	})
}

func TestEgress(t *testing.T) {
	policy := func(c fixture.Case) *networkingv1.NetworkPolicy {
		return desirednetwork.EgressPolicy(c.Resolved(t).PodNetwork, fixture.Owner, fixture.Namespace)
	}
	fixture.Golden(t, "egress", policy(fixture.Case{ProfileConfig: `podNetwork: {blockedCIDRs: [10.96.0.0/12, "::/0"], allowedNamespaces: [ingress]}`}))
	for podNetwork, blocked := range map[string]string{"null": "10.244.0.0/16", "{cidr: 10.244.0.0/17}": "10.244.0.0/17"} {
		require.Contains(t, policy(fixture.Case{ProfileConfig: "podNetwork: " + podNetwork}).Spec.Egress[0].To,
			networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: "0.0.0.0/0", Except: []string{blocked}}})
	}
	require.Nil(t, policy(fixture.Case{ProfileConfig: "podNetwork: {cidr: 10.244.0.0/17, blockedCIDRs: []}"}))
	require.Nil(t, policy(fixture.Case{Networks: fixture.NodeNetwork}))
}

func TestOnlyADefinitionsOwnNameIsFilledIn(t *testing.T) {
	for given, expected := range map[string]string{
		`{ "type": "bridge" }`:                                               `{ "type": "bridge" }`,
		`{"plugins": [{"type": "kube-ovn"}]}`:                                `{"plugins":[{"type":"kube-ovn","provider":"shoot--dev--test-a.tenant.ovn"}]}`,
		`{"type": "bridge", "ipam": {"type": "kube-ovn"}}`:                   `{"type":"bridge","ipam":{"type":"kube-ovn","provider":"shoot--dev--test-a.tenant"}}`,
		`{"name": "a", "type": "ovn-k8s-cni-overlay", "topology": "layer2"}`: `{"name":"a","type":"ovn-k8s-cni-overlay","topology":"layer2","netAttachDefName":"tenant/shoot--dev--test-a"}`,
	} {
		config := fixture.Case{Networks: "tenantNetworks: [{name: a, config: '" + given + "'}]"}.Resolved(t).Infrastructure
		require.Equal(t, expected, desirednetwork.TenantNetworks(config, fixture.Owner, fixture.Namespace)[0].Spec.Config)
	}
}
