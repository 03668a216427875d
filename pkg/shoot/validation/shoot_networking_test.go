package validation_test

import (
	"testing"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestTheNodeRangeCoversThePodNetwork(t *testing.T) {
	nodes := func(cidr string) fixture.Case {
		return fixture.Case{Spec: "networking: {nodes: " + cidr + "}", ProfileConfig: "podNetwork: {cidr: 10.244.0.0/16}"}
	}
	onNodeNetwork := nodes("10.244.20.0/24")
	onNodeNetwork.Networks = fixture.StaticNodeNetwork
	check(t,
		accept("the same", nodes("10.244.0.0/16")),
		accept("wider", nodes("10.240.0.0/12")),
		accept("off the pod network", onNodeNetwork),
		refuse("narrower", nodes("10.244.0.0/17"), "spec.networking.nodes"),
		refuse("the dashboard's", nodes("10.250.0.0/16"),
			`spec.networking.nodes: Invalid value: "10.250.0.0/16": must cover the provider cluster's pod range 10.244.0.0/16`),
	)
}

func TestPodsWithoutAnOverlayNeedRoutes(t *testing.T) {
	overlay := func(settings, networks string) fixture.Case {
		return fixture.Case{Spec: "networking: {providerConfig: {overlay: {" + settings + "}}}", Networks: networks}
	}
	const (
		routed, refused = "enabled: false, createPodRoutes: true", "spec.networking.providerConfig.overlay: Forbidden"
		ovn             = `tenantNetworks: [{name: a, default: true,
			config: '{"name": "lab", "type": "ovn-k8s-cni-overlay", "topology": "localnet", "subnets": "10.244.40.0/24"}'}]`
	)
	check(t,
		accept("an overlay on the pod network", overlay("enabled: true", "")),
		accept("routes on a node network", overlay(routed, fixture.StaticNodeNetwork)),
		refuse("no overlay on the pod network", overlay("enabled: false", ""), refused),
		refuse("routes on the pod network", overlay(routed, ""), refused),
		refuse("routes where sources are filtered", overlay(routed, ovn), refused),
	)
	requireFindings(t, nil, overlay(routed, fixture.StaticNodeNetwork).Resolved(t).Warnings)
	requireFindings(t, []string{refused}, overlay("enabled: false, createPodRoutes: false", fixture.StaticNodeNetwork).Resolved(t).Warnings)
}
