package validation_test

import (
	"strings"
	"testing"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func dualStack(pairs ...string) fixture.Case {
	edit := strings.NewReplacer(pairs...)
	return fixture.Case{Spec: edit.Replace(fixture.DualStack), Networks: edit.Replace(fixture.DualStackNodeNetwork)}
}

func TestDualStack(t *testing.T) {
	const at, ranges = "sharedNetworks[0].addressing.", `ipv6: {podCIDR: "fd00:30::/48", serviceCIDR: "fd00:40::/112"},`
	with := func(networks string) fixture.Case { return fixture.Case{Spec: fixture.DualStack, Networks: networks} }
	masked := dualStack()
	masked.Spec += ", kubernetes: {kubeControllerManager: {nodeCIDRMaskSizeIPv6: 80}}"
	check(t,
		accept("static", dualStack()),
		accept("IPv6 first", dualStack("[IPv4, IPv6]", "[IPv6, IPv4]")),
		accept("DHCP", with(fixture.DualStackDHCP)),
		accept("an IPv4 shoot on a network with both", networks(fixture.DualStackNodeNetwork)),
		refuse("on the pod network", with(ranges), "spec.networking.ipFamilies: Forbidden"),
		refuse("no ranges", dualStack(ranges, ""), "ipv6: Required"),
		refuse("static in one family", with(ranges+fixture.StaticNodeNetwork), at+"ipv6: Required"),
		refuse("DHCP without a node range", with(ranges+fixture.NodeNetwork), "ipv6.nodeCIDR: Required"),
		refuse("an ipam", with(strings.Replace(ranges, "{", `{nodeCIDR: "fd00::/64", `, 1)+
			`tenantNetworks: [{name: a, default: true, config: '{"type": "bridge", "ipam": {"type": "dhcp"}}'}]`), "tenantNetworks[0].config"),
		refuse("an overlay", dualStack("enabled: false", "enabled: true"), "spec.networking.providerConfig.overlay: Forbidden"),
		refuse("IPv6 in the spec", dualStack("ipFamilies", `pods: "fd00:31::/48", ipFamilies`), "spec.networking.pods"),
		refuse("IPv4 pods", dualStack("fd00:30::/48", "10.99.0.0/16"), "ipv6.podCIDR: Invalid"),
		refuse("Services among the pods", dualStack("fd00:40::", "fd00:30::"), "ipv6.serviceCIDR: Invalid"),
		refuse("pods among the nodes", dualStack("fd00:30::", "fd00:20::"), "ipv6.podCIDR: Invalid"),
		refuse("a small pod range", dualStack("::/48", "::/112"), "ipv6.podCIDR: Invalid"),
		refuse("too many shares", masked, "ipv6.podCIDR: Invalid"),
		refuse("a large service range", dualStack("::/112", "::/64"), "ipv6.serviceCIDR: Invalid"),
		refuse("a node range elsewhere", dualStack("podCIDR", `nodeCIDR: "fd00:21::/64", podCIDR`), "ipv6.nodeCIDR: Invalid"),
		refuse("no IPv6 gateway", dualStack(`, gateway: "fd00:20::1"`, ""), at+"ipv6.gateway: Required"),
		refuse("a next hop elsewhere", dualStack("fd00:20::fffe", "fd00:21::fffe"), at+"routes[1].via"),
		refuse("too few IPv6 addresses", dualStack(`"fd00:20::ff"`, `"fd00:20::13"`), at+"ipv6.ranges: Invalid value: 4"),
		refuse("a small MTU", dualStack("1400", "1200"), at+"mtu"),
		refuse("a second network among the pods", dualStack("}}}]", `}}}, {name: b, addressing: {type: Static, subnet: "fd00:30::/64",
			ranges: [{start: "fd00:30::10", end: "fd00:30::99"}]}}]`), "ipv6.podCIDR: Invalid"),
	)
}

func TestMigrationToDualStackAndBack(t *testing.T) {
	const migrating = "status: {constraints: [{type: DualStackNodesMigrationReady}]}"
	withOverlay, routed := networks(fixture.StaticNodeNetwork), dualStack("[IPv4, IPv6]", "[IPv4]")
	plain := fixture.Case{Spec: routed.Spec, Networks: fixture.StaticNodeNetwork}
	all := []string{"ipv6.nodeCIDR: Forbidden", "ipv6.podCIDR: Forbidden", "ipv6.serviceCIDR: Forbidden"}
	for name, c := range map[string]struct {
		from, to fixture.Case
		status   string
		findings []string
	}{
		"there":                     {from: plain, to: dualStack()},
		"from an overlay":           {from: withOverlay, to: dualStack(), findings: []string{"spec.networking.ipFamilies: Forbidden"}},
		"other pods":                {from: dualStack(), to: dualStack("fd00:30:", "fd00:31:"), findings: all[1:2]},
		"another subnet":            {from: dualStack(), to: dualStack("fd00:20:", "fd00:21:"), findings: all[:1]},
		"another spelling":          {from: dualStack(), to: dualStack("fd00:30:", "FD00:0030:")},
		"back":                      {from: dualStack(), to: routed},
		"back, without the ranges":  {from: dualStack(), to: plain, findings: all},
		"before the nodes are gone": {routed, plain, migrating, all},
		"after that":                {from: routed, to: plain},
	} {
		t.Run(name, func(t *testing.T) {
			old, profile := c.from.Stored(t)
			shoot, _ := c.to.Stored(t)
			requireFindings(t, c.findings, updateFindings(shoot, fixture.Patch(t, old, c.status), profile))
		})
	}
}
