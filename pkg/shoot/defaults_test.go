package shoot_test

import (
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"k8s.io/utils/ptr"

	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// defaulted returns the networking of a new Shoot or, with old, of an update.
func defaulted(t *testing.T, c fixture.Case, old *fixture.Case) *gardencorev1beta1.Networking {
	shoot, profile := c.Stored(t)
	var before *gardencorev1beta1.Shoot
	if old != nil {
		before, _ = old.Stored(t)
	}
	shootpkg.DefaultShoot(shoot, before, profile)
	again := shoot.DeepCopy()
	shootpkg.DefaultShoot(again, before, profile)
	assert.Equal(t, shoot, again, "the API server may call the webhook twice")
	return shoot.Spec.Networking
}

func TestTheNodeRangeIsDefaulted(t *testing.T) {
	const unset, podRange = "networking: {nodes: null}", "podNetwork: {cidr: 10.128.0.0/14}"
	for name, c := range map[string]struct {
		fixture.Case
		old   *fixture.Case
		nodes string
	}{
		"from the pod network":    {fixture.Case{Spec: unset, ProfileConfig: podRange}, nil, "10.128.0.0/14"},
		"from a shared network":   {fixture.Case{Spec: unset, ProfileConfig: podRange, Networks: fixture.StaticNodeNetwork}, nil, "10.244.20.0/24"},
		"from an offered network": {fixture.Case{Spec: unset, ProfileConfig: fixture.OfferedNetwork, Networks: fixture.OfferedNodeNetwork}, nil, "10.244.30.0/24"},
		"not from a second network": {
			fixture.Case{Spec: unset, ProfileConfig: fixture.OfferedNetwork + ", " + podRange, Networks: "profileNetworks: [{name: prod}]"}, nil, "10.128.0.0/14",
		},
		"not with DHCP":            {fixture.Case{Spec: unset, ProfileConfig: podRange, Networks: "sharedNetworks: [{name: a, default: true}]"}, nil, ""},
		"not without a pod range":  {fixture.Case{Spec: unset}, nil, ""},
		"not over the user's word": {fixture.Case{ProfileConfig: podRange}, nil, "10.244.0.0/16"},
		"as it was, in an update":  {fixture.Case{Spec: unset, ProfileConfig: podRange}, &fixture.Case{}, "10.244.0.0/16"},
	} {
		assert.Equal(t, c.nodes, ptr.Deref(defaulted(t, c.Case, c.old).Nodes, ""), name)
	}
}

func TestPodRoutesAreDefaulted(t *testing.T) {
	const routes = `"overlay": {"enabled": false, "createPodRoutes": true}`
	onNodeNetwork := func(networking string) fixture.Case {
		return fixture.Case{Spec: "networking: {" + networking + "}", Networks: fixture.StaticNodeNetwork}
	}
	withoutOverlay := onNodeNetwork("providerConfig: {overlay: {enabled: false}}")
	for name, c := range map[string]struct {
		fixture.Case
		old    *fixture.Case
		config string
	}{
		"without an overlay": {withoutOverlay, nil, "{" + routes + "}"},
		"for Cilium, whose other fields stay": {
			onNodeNetwork("type: cilium, providerConfig: {overlay: {enabled: false}, mtu: 1400}"), nil, `{"mtu": 1400, ` + routes + "}",
		},
		"for Calico with IPv6": {
			onNodeNetwork("ipFamilies: [IPv6]"), nil,
			`{"apiVersion": "calico.networking.extensions.gardener.cloud/v1alpha1", "kind": "NetworkConfig", ` + routes + "}",
		},
		"for Calico without a backend":    {onNodeNetwork("providerConfig: {backend: none}"), nil, `{"backend": "none", ` + routes + "}"},
		"when an update ends the overlay": {withoutOverlay, new(onNodeNetwork("")), "{" + routes + "}"},
		"not with an overlay":             {onNodeNetwork(""), nil, "null"},
		"not for Cilium with IPv6":        {onNodeNetwork("type: cilium, ipFamilies: [IPv6]"), nil, "null"},
		"not for another extension":       {onNodeNetwork("type: other, providerConfig: {backend: none}"), nil, `{"backend": "none"}`},
		"not on the pod network":          {fixture.Case{Spec: withoutOverlay.Spec}, nil, `{"overlay": {"enabled": false}}`},
		"not under a running shoot":       {withoutOverlay, &withoutOverlay, `{"overlay": {"enabled": false}}`},
		"not over the user's word": {
			onNodeNetwork("providerConfig: {overlay: {enabled: false, createPodRoutes: false}}"), nil,
			`{"overlay": {"enabled": false, "createPodRoutes": false}}`,
		},
	} {
		config := "null"
		if raw := defaulted(t, c.Case, c.old).ProviderConfig; raw != nil {
			config = string(raw.Raw)
		}
		assert.JSONEq(t, c.config, config, name)
	}
}
