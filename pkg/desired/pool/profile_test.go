package pool_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestWhatTheProfileGivesAVM(t *testing.T) {
	plain := fixture.Case{ProfileConfig: fixture.OfferedNetwork, Networks: "profileNetworks: [{name: prod}]"}
	c := plain
	c.ProfileConfig = strings.Replace(c.ProfileConfig, "name: storage}", "name: other}, bindingPlugin: managedtap", 1) +
		`, podNetwork: {bindingPlugin: l2bridge}, machineTypes: [{name: standard, vm: {labels: {example.com/tier: gold},
			annotations: {example.com/a: b}, priorityClassName: nodes, terminationGracePeriodSeconds: 120}}]`
	c.Worker = `placement: {spread: Required, topologyKey: example.com/rack}, nodeTemplate: {capacity: {cpu: "3"}, virtualCapacity: {a/b: "1"}}`
	zone := c.Zone(t)
	require.Equal(t, plain.Zone(t).Deployment.ClassName, zone.Deployment.ClassName, "none of this replaces a node")

	machine, address := desiredmachine.Machine{
		Class: zone.Spec, Namespace: fixture.Namespace, Name: "vm",
	}, netip.MustParseAddr("10.244.30.10")
	secret, err := machine.BootSecret(nil, map[string][]netip.Addr{"infra/other": {address}})
	require.NoError(t, err)
	fixture.Golden(t, "from-the-profile", machine.VM(), machine.AddressClaim("infra/other", address),
		string(secret.Data[bootdata.NetworkDataKey]), zone.NodeTemplate)
}
