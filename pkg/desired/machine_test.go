package desired_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

const (
	nodeNetwork = `tenantNetworks: [{name: nodes, default: true, config: '{"type": "bridge"}'}]`
	dataVolume  = "dataVolumes: [{name: data, type: fast, size: 100Gi}]"
)

func machineOf(t require.TestingT, c fixture.Case) desired.Machine {
	return desired.Machine{Class: c.Zone(t).Spec, Namespace: fixture.Namespace, Name: "vm"}
}

var goldenMachines = map[string]fixture.Case{
	"plain": {},
	"tuned": {
		Spec:     "region: default",
		Pool:     "zones: [default], machine: {type: burstable}, " + dataVolume,
		Networks: nodeNetwork + ", sharedNetworks: [{name: storage, namespace: infra}]",
		Worker: `cpu: {sockets: 2, threads: 2, model: host-passthrough, features: [{name: pcid}]},
			memory: {guest: 2048Mi, hugepages: {pageSize: 2048Ki}}, overcommitGuestOverhead: true, disablePreAllocatedDataVolumes: true,
			dnsPolicy: None, dnsConfig: {nameservers: [192.0.2.53]},
			devices: {rng: {}, blockMultiQueue: true, networkInterfaceMultiQueue: true, disks: [{name: data, cache: none, disk: {bus: scsi}}]}`,
	},
}

func TestMachines(t *testing.T) {
	for name, c := range goldenMachines {
		t.Run(name, func(t *testing.T) {
			machine := machineOf(t, c)
			secret, err := machine.BootSecret([]byte("user data"))
			require.NoError(t, err)
			fixture.Golden(t, "machine-"+name, machine.VM(), string(secret.Data[desired.NetworkDataKey]), c.Zone(t).NodeTemplate)
		})
	}
}

func TestRootDiskFromTheMachineType(t *testing.T) {
	root := machineOf(t, fixture.Case{Pool: "machine: {type: with-disk}, volume: null"}).VM().Spec.DataVolumeTemplates[0].Spec.Storage
	require.Equal(t, "nvme", *root.StorageClassName)
	require.Equal(t, "30Gi", root.Resources.Requests.Storage().String())
}

func TestImagesAreCachedPerClassAndSize(t *testing.T) {
	images := desired.CachedImages(fixture.Case{MorePools: []string{
		"name: same, zones: [north-a, north-b], volume: {size: 40960Mi}",
		"name: larger, volume: {size: 50Gi}",
		"name: faster, volume: {type: fast}",
	}}.Resolved(t))
	require.Len(t, images, 3)
	fixture.Golden(t, "cached-image", images[0])
	require.Empty(t, desired.CachedImages(fixture.Case{Worker: "disablePreAllocatedDataVolumes: true"}.Resolved(t)))
}

func TestPoolsSplitOverZones(t *testing.T) {
	zones, err := desired.Zones(fixture.Case{Pool: "minimum: 3, maximum: 5, zones: [north-a, north-b]"}.Resolved(t))
	require.NoError(t, err)
	var summary []string
	for _, zone := range zones {
		d := zone.Deployment
		summary = append(summary, fmt.Sprintf("%s %d-%d surge %s in %s", d.Name, d.Minimum, d.Maximum, d.Strategy.RollingUpdate.MaxSurge, d.Labels[corev1.LabelTopologyZone]))
	}
	require.Equal(t, []string{"shoot--dev--test-main-z1 2-3 surge 1 in north-a", "shoot--dev--test-main-z2 1-2 surge 1 in north-b"}, summary)
}
