package networkbuilder_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/networkbuilder"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestIsolation(t *testing.T) {
	policy := func(networks string) *networkingv1.NetworkPolicy {
		return networkbuilder.IsolationPolicy(fixture.Case{Networks: networks}.Resolved(t).Infrastructure,
			fixture.Owner, fixture.Namespace)
	}
	fixture.Golden(t, "isolation", policy(""))
	require.Nil(t, policy("isolated: false"))
	require.Nil(t, policy(fixture.NodeNetwork))
}
