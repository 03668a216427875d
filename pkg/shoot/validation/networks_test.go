package validation_test

import (
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func nodeNetwork(fields, config string) fixture.Case {
	return fixture.Case{
		Spec:     "networking: {nodes: 10.20.0.0/24}",
		Networks: "tenantNetworks: [{name: nodes, default: true, config: '{" + config + "}', " + fields + "}]",
	}
}

func TestCNIConfigs(t *testing.T) {
	const (
		route  = `"routes": [{"dst": "0.0.0.0/0"}]`
		ovn    = `"name": "lab", "type": "ovn-k8s-cni-overlay", "topology": "layer2"`
		routed = "addressing: {routes: [{to: 0.0.0.0/0, via: 10.20.0.1}]}"
	)
	ipam := func(keys string) string { return `"type": "bridge", "ipam": {` + keys + "}" }
	for name, c := range map[string]struct {
		fields, config string
		// verdict starts with "refused" or "warning", and goes on with a part of the message.
		verdict string
	}{
		"an unknown plugin with the same keys": {
			config: `"type": "other", "subnets": [1], "ipam": {"type": "other", "range": 7}`,
		},
		"an empty ipam": {config: ipam("")},
		"DHCP":          {config: ipam(`"type": "dhcp"`)},
		"whereabouts":   {config: ipam(`"type": "whereabouts", "range": "10.20.0.0/24", ` + route)},
		"a span": {
			config: ipam(`"type": "whereabouts", "range": "10.20.0.5-10.20.0.9/16", ` + route),
		},
		"the bridge as gateway": {
			config: `"isDefaultGateway": true, ` + ipam(`"type": "whereabouts", "range": "10.20.0.0/24"`),
		},
		"a span too short": {
			"", ipam(`"type": "whereabouts", "range": "10.20.0.5-10.20.0.8/24", ` + route), "refused has 4 addresses",
		},
		"mostly excluded": {
			"", ipam(`"type": "whereabouts", "ipRanges": [{"range": "10.20.0.0/29", "exclude": ["10.20.0.0/30"]}], ` + route),
			"refused has 3 addresses",
		},
		"partly outside": {
			"", ipam(`"type": "whereabouts", "range": "10.20.0.0/23", ` + route), "refused 10.20.0.0/23 lies outside",
		},
		"IPv6": {
			"", ipam(`"type": "whereabouts", "range": "2001:db8::/64"`), "refused no IPv6 address",
		},
		"a gateway in the range": {
			"", ipam(`"type": "whereabouts", "range": "10.20.0.0/24", "gateway": "10.20.0.1", ` + route),
			"warning the gateway's address",
		},
		"a gateway without a route": {
			"", ipam(`"type": "whereabouts", "range": "10.20.0.128/25", "gateway": "10.20.0.1"`), "warning no default route",
		},
		"host-local": {
			"", ipam(`"type": "host-local", "ranges": [[{"subnet": "10.20.0.0/24"}]], ` + route), "warning host-local",
		},
		"static":                  {"", ipam(`"type": "static"`), "refused the same address"},
		"ipvlan in a list":        {"", `"plugins": [{"type": "ipvlan"}, {"type": "tuning"}]`, "refused ipvlan"},
		"macvtap":                 {"", `"type": "macvtap"`, "refused macvtap"},
		"macvtap with its plugin": {fields: "bindingPlugin: macvtap", config: `"type": "macvtap"`},
		"a binding and a plugin": {
			"binding: Bridge, bindingPlugin: a", `"type": "bridge"`, "refused takes the place of binding",
		},
		"SR-IOV, bridged": {"", `"type": "sriov"`, "refused binding: SRIOV"},
		"SR-IOV with an ipam": {
			"binding: SRIOV", `"type": "sriov", "resourceName": "a/b", "ipam": {"type": "dhcp"}`, "refused passed-through",
		},
		"OVN-Kubernetes":        {fields: routed, config: ovn + `, "subnets": "2001:db8::/64, 10.20.0.0/24"`},
		"OVN-Kubernetes, named": {config: ovn + `, "netAttachDefName": "tenant/shoot--dev--test-nodes"`},
		"OVN-Kubernetes, misnamed": {
			"", ovn + `, "netAttachDefName": "a/shoot--dev--test-nodes"`, `refused must be "tenant/shoot--dev--test-nodes"`,
		},
		"OVN-Kubernetes, elsewhere": {
			routed, ovn + `, "subnets": "10.128.0.0/14/23"`, "refused 10.128.0.0/14 lies outside",
		},
		"OVN-Kubernetes without a name":  {"", `"type": "ovn-k8s-cni-overlay", "topology": "layer2"`, "refused needs a name"},
		"OVN-Kubernetes alone in a list": {config: `"name": "lab", "plugins": [{"type": "ovn-k8s-cni-overlay", "topology": "layer2"}]`},
		"OVN-Kubernetes in a chain":      {"", `"name": "lab", "plugins": [{` + ovn + `}, {"type": "tuning"}]`, "refused no chain"},
		"OVN-Kubernetes with an ipam":    {"", ovn + `, "ipam": {"type": "dhcp"}`, "refused takes no ipam"},
		"Kube-OVN":                       {fields: routed, config: `"type": "kube-ovn"`},
		"Kube-OVN, misnamed": {
			routed, `"type": "kube-ovn", "provider": "ovn"`, `refused must be "shoot--dev--test-nodes.tenant.ovn"`,
		},
	} {
		shoot, profile := nodeNetwork(c.fields, c.config).Stored(t)
		resolved, errs := validation.Shoot(shoot, profile, fixture.Namespace)
		kind, text, _ := strings.Cut(c.verdict, " ")
		for found, list := range map[string]field.ErrorList{"refused": errs, "warning": resolved.Warnings} {
			if found != kind {
				assert.Empty(t, list, name)
			} else if assert.Len(t, list, 1, name) {
				assert.Contains(t, list[0].Detail, text, name)
			}
		}
		if !strings.Contains(name, "binding") {
			_, errs = validation.Resolve(shoot, profile, fixture.Namespace)
			assert.Empty(t, errs, "%s stops a running shoot", name)
		}
	}
}

func TestAdmissionDoesNotKnowTheDefinitionsName(t *testing.T) {
	for name, findings := range map[string][]string{
		"anywhere/shoot--dev--test-nodes": nil, "anywhere/nodes": {"tenantNetworks[0].config"},
	} {
		shoot, profile := nodeNetwork("",
			`"name": "lab", "type": "ovn-k8s-cni-overlay", "topology": "localnet", "netAttachDefName": "`+name+`"`).Stored(t)
		shoot.Status = gardencorev1beta1.ShootStatus{}
		_, errs := validation.Shoot(shoot, profile, validation.UnknownNamespace)
		requireFindings(t, findings, errs)
	}
}

func TestOfferedNetworks(t *testing.T) {
	pick := func(networks string) fixture.Case {
		return fixture.Case{ProfileConfig: fixture.OfferedNetwork, Networks: networks}
	}
	tooMany, elsewhere := pick(fixture.OfferedNodeNetwork), pick(fixture.OfferedNodeNetwork)
	tooMany.Pool, elsewhere.Spec = "maximum: 10", "networking: {nodes: 10.30.0.0/16}"
	check(t,
		accept("as node network", pick(fixture.OfferedNodeNetwork)),
		accept("beside the pod network", pick("profileNetworks: [{name: prod}]")),
		refuse("not offered", pick("profileNetworks: [{name: test}]"),
			`profileNetworks[0].name: Invalid value: "test": is not a network of the CloudProfile, which offers: prod`),
		refuse("twice", pick("profileNetworks: [{name: prod}], sharedNetworks: [{name: storage, namespace: infra}]"),
			"sharedNetworks[0]: Duplicate", "sharedNetworks[0]: Invalid"),
		refuse("too small", tooMany, "profileNetworks[0].addressing.ranges: Invalid value: 10"),
		refuse("outside the nodes' range", elsewhere, "profileNetworks[0].addressing.ranges[0]"),
		refuse("none of its own",
			fixture.Case{ProfileConfig: "allowShootNetworks: false", Networks: "sharedNetworks: [{name: a}]"},
			`sharedNetworks[0]: Invalid value: "tenant/a": the CloudProfile allows only`),
		accept("migration on the pod network",
			fixture.Case{ProfileConfig: "podNetwork: {keepsAddresses: true}", Worker: "hostMaintenance: Migrate"}),
	)
	config := func(fields string) fixture.Case { return fixture.Case{ProfileConfig: fields} }
	checkProfiles(t,
		accept("an offer", pick("")),
		refuse("no definition", config("networks: [{name: a}]"), "networks[0].definition.name"),
		refuse("claims without addresses", config("networks: [{name: a, definition: {name: a}, claimNamespace: b}]"),
			"networks[0].claimNamespace"),
		refuse("bad ranges", config("egressCIDRs: [192.0.2.1], podNetwork: {blockedCIDRs: [10.0.0.1/8]}"),
			"egressCIDRs[0]", "podNetwork.blockedCIDRs[0]"),
		accept("VM settings", machineType(
			"vm: {labels: {example.com/a: b}, annotations: {hooks.kubevirt.io/a: b}, terminationGracePeriodSeconds: 0}")),
		refuse("reserved keys", machineType(
			"vm: {labels: {cluster.x-k8s.io/role: a, vm.kubevirt.io/name: a}, annotations: {kubevirt.io/ignitiondata: a}}"),
			"machineTypes[0].vm.labels[cluster.x-k8s.io/role]",
			"machineTypes[0].vm.labels[vm.kubevirt.io/name]", "machineTypes[0].vm.annotations"),
		refuse("endless grace", machineType("vm: {terminationGracePeriodSeconds: 86400}"),
			"machineTypes[0].vm.terminationGracePeriodSeconds"),
	)
}

func TestAnOldNetworkExcusesNoNewOne(t *testing.T) {
	on := func(vlan string) fixture.Case {
		c := nodeNetwork("", `"type": "bridge", "vlan": `+vlan)
		c.ProfileConfig = "allowShootNetworks: false"
		return c
	}
	old, profile := on("20").Stored(t)
	moved, _ := on("999").Stored(t)
	require.Empty(t, updateFindings(old, old, profile))
	requireFindings(t, []string{"tenantNetworks: Invalid value"}, updateFindings(moved, old, profile))
}

func TestPlacementAndNodeTemplate(t *testing.T) {
	check(t,
		accept("racks", worker(
			`placement: {spread: Required, topologyKey: example.com/rack}, nodeTemplate: {capacity: {example.com/a: "1"}}`)),
		refuse("zones", worker("placement: {spread: required, topologyKey: topology.kubernetes.io/zone}"),
			"placement.spread", "placement.topologyKey"),
		refuse("less than nothing", worker(`nodeTemplate: {capacity: {cpu: "-1"}}`), "nodeTemplate.capacity[cpu]"),
	)
}

func TestNetworksOfAPool(t *testing.T) {
	const at = "networks.profileNetworks"
	pick := func(picks string, c fixture.Case) fixture.Case {
		c.ProfileConfig, c.Worker = fixture.OfferedNetwork+", "+c.ProfileConfig, "networks: {profileNetworks: ["+picks+"]}"
		return c
	}
	check(t,
		accept("beside a larger pool", pick("{name: prod}", fixture.Case{MorePools: []string{"name: large, maximum: 99"}})),
		refuse("too few addresses", pick("{name: prod}", fixture.Case{Pool: "maximum: 10"}), at+"[0].addressing.ranges: Invalid value: 10"),
		refuse("not offered", pick("{name: test}", fixture.Case{}), at+`[0].name: Invalid value: "test": is not a network of the CloudProfile`),
		refuse("as node network", pick("{name: prod, default: true}", fixture.Case{}), at+"[0].default: Forbidden"),
		refuse("twice", pick("{name: prod}, {name: prod}", fixture.Case{}), at+"[1].name"),
		refuse("one of the shoot's", pick("{name: prod}", networks(fixture.OfferedNodeNetwork)), at+"[0].name"),
		refuse("too many", pick(strings.Repeat("{name: prod},", validation.MaxNetworks+1), fixture.Case{}), at+": Too many"),
		refuse("in the pod range", pick("{name: prod}", fixture.Case{Spec: "networking: {pods: 10.244.30.0/24}"}), at+"[0].addressing.subnet"),
		refuse("static, for Ignition", pick("{name: prod}", image(`sourceURL: "https://example.com/a", userDataFormat: Ignition`)), "machine.image"),
	)
}
