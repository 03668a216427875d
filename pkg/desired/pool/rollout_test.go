package pool_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func hashOf(t *testing.T, c fixture.Case) string {
	shoot := c.Resolved(t)
	hash, err := desiredpool.Hash(shoot.Pools[0], shoot.NetworksOf(shoot.Pools[0]))
	require.NoError(t, err)
	return hash
}

func tenantNetwork(config string) fixture.Case {
	return fixture.Case{Networks: fmt.Sprintf("tenantNetworks: [{name: a, config: %q}]", config)}
}

// A failure here means that an upgrade would replace users' nodes. Never change a hash to make it pass.
func TestHashesAreFixed(t *testing.T) {
	for name, hash := range map[string]string{"plain": "1ebf1", "tuned": "e2f4c", "hardware": "427c6", "arm64": "b59fb"} {
		assert.Equal(t, hash, hashOf(t, fixture.Machines[name]), name)
	}
}

func TestWhatKeepsMachines(t *testing.T) {
	for name, pair := range map[string][2]fixture.Case{
		"an empty config": {{}, {Worker: " "}},
		"empty parts":     {{}, {Worker: "cpu: {numa: {}}, memory: {}, devices: {disks: []}, dnsConfig: {searches: []}"}},
		"written-out defaults": {
			{}, {
				Worker: "dnsPolicy: ClusterFirst, devices: {networkInterfaceMultiqueue: false, disks: [{name: root-disk, " +
					"disk: {bus: virtio}, dedicatedIOThread: false}]}",
			},
		},
		"written-out devices": {
			{}, {Worker: "ioThreads: {}, devices: {autoattachMemBalloon: true, autoattachGraphicsDevice: true, disks: [{name: root-disk, bootOrder: 1}]}"},
		},
		"topology parts of 1": {{Worker: "cpu: {cores: 2}"}, {Worker: "cpu: {threads: 1, cores: 2, sockets: 1}"}},
		"memory units": {
			{Worker: "memory: {guest: 4Gi, hugepages: {pageSize: 2Mi}}"},
			{Worker: "memory: {guest: 4294967296, hugepages: {pageSize: 2048Ki}}"},
		},
		"the other spelling": {
			{Worker: "devices: {networkInterfaceMultiqueue: true}"}, {Worker: "devices: {networkInterfaceMultiQueue: true}"},
		},
		"defaults of a network": {
			{Networks: "sharedNetworks: [{name: a}]"},
			{Networks: "isolated: false, sharedNetworks: [{name: a, binding: Bridge, addressing: {type: DHCP}}]"},
		},
		"a migration to dual-stack": {{Networks: fixture.StaticNodeNetwork}, {Spec: fixture.DualStack, Networks: fixture.DualStackNodeNetwork}},
		"a wider static range": {
			{Networks: fixture.StaticNodeNetwork},
			{Networks: strings.Replace(fixture.StaticNodeNetwork, "10.244.20.250", "10.244.20.254", 1)},
		},
		"secure boot's default": {
			{Worker: "bootloader: {efi: {}}"}, {Worker: "bootloader: {efi: {secureBoot: true, persistent: false}}"},
		},
		"host maintenance": {
			{Networks: fixture.NodeNetwork}, {Networks: fixture.NodeNetwork, Worker: "hostMaintenance: Migrate"},
		},
		"the image cache":   {{}, {Worker: "disablePreAllocatedDataVolumes: true"}},
		"bounds and labels": {{}, {Pool: "minimum: 3, maximum: 9, labels: {team: a}, zones: [north-a, north-b]"}},
		"volume order, units": {
			{Pool: "dataVolumes: [{name: a, size: 1Gi}, {name: b, size: 2Gi}]"},
			{Pool: "dataVolumes: [{name: b, size: 2048Mi}, {name: a, size: 1Gi}]"},
		},
		"network order": {
			{Networks: "sharedNetworks: [{name: a}, {name: b}]"},
			{Networks: "sharedNetworks: [{name: b, namespace: tenant}, {name: a}]"},
		},
		"CNI layout": {
			tenantNetwork(`{"type":"bridge","mtu":1400}`), tenantNetwork("{\n \"mtu\": 1400.0,\n \"type\": \"bridge\"\n}\n"),
		},
		"a wider CNI range": {
			tenantNetwork(`{"type":"bridge","ipam":{"range_end":"10.0.0.9"}}`),
			tenantNetwork(`{"type":"bridge","ipam":{"range_end":"10.0.0.99"}}`),
		},
		"the profile": {{Pool: fixture.DataVolume}, {
			Pool: fixture.DataVolume, ProfileSpec: "volumeTypes: [{name: standard, class: a}, {name: fast, class: b}]",
			ProfileConfig: `machineTypes: [{name: standard, limits: {cpu: "8"}}], machineImages: [{name: ubuntu, versions: [{version: 24.4.0, sourceURL: "https://mirror.example.com/a"}]}]`,
		}},
	} {
		assert.Equal(t, hashOf(t, pair[0]), hashOf(t, pair[1]), name)
	}
}

func TestWhatRollsMachines(t *testing.T) {
	seen := map[string]fixture.Case{}
	for _, c := range []fixture.Case{
		{}, {Pool: fixture.DataVolume}, {Pool: "dataVolumes: [{name: data, type: fast, size: 200Gi}]"},
		{Pool: "dataVolumes: [{name: data, type: standard, size: 100Gi}]"},
		{Worker: "cpu: {cores: 2}"}, {Worker: "cpu: {sockets: 2}"},
		{Worker: "memory: {hugepages: {pageSize: 2Mi}}"}, {Worker: "devices: {rng: {}}"},
		{Worker: "devices: {disks: [{name: root-disk, cache: none}]}"},
		{Worker: "dnsPolicy: Default"}, {Worker: "overcommitGuestOverhead: true"},
		{Networks: fixture.StaticNodeNetwork}, {Networks: "sharedNetworks: [{name: a, addressing: {mtu: 9000}}]"},
		{Networks: "sharedNetworks: [{name: a, binding: SRIOV}]"},
		{Worker: "bootloader: {efi: {}}"}, {Worker: "bootloader: {efi: {secureBoot: false}}"},
		{Worker: "devices: {tpm: {}}"}, {Worker: "ioThreadsPolicy: auto"},
		{Networks: fixture.NodeNetwork}, {Networks: "sharedNetworks: [{name: a}]"},
		tenantNetwork(`{"type":"bridge"}`), tenantNetwork(`{"type":"bridge","vlan":2}`),
	} {
		hash := hashOf(t, c)
		require.NotContains(t, seen, hash, "%+v", c)
		seen[hash] = c
	}
}

func TestAPoolsNetworkRollsThatPoolAlone(t *testing.T) {
	const pick = "profileNetworks: [{name: prod}]"
	zonesOf := func(c fixture.Case) []desiredpool.Zone {
		c.ProfileConfig, c.MorePools = fixture.OfferedNetwork, []string{"name: other, maximum: 2"}
		zones, err := desiredpool.Zones(c.Resolved(t))
		require.NoError(t, err)
		return zones
	}
	none, one, all := zonesOf(fixture.Case{}), zonesOf(fixture.Case{Worker: "networks: {" + pick + "}"}), zonesOf(fixture.Case{Networks: pick})
	assert.NotEqual(t, none[0].Deployment.ClassName, one[0].Deployment.ClassName)
	assert.Equal(t, all[0].Deployment.ClassName, one[0].Deployment.ClassName, "its VMs are the same either way")
	assert.Equal(t, "infra/storage", one[0].Spec.Networks[0].Name)
	assert.Equal(t, none[1].Deployment, one[1].Deployment)
	assert.Equal(t, none[1].Spec, one[1].Spec)
}
