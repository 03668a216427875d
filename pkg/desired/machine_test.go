package desired_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

const (
	nodeNetwork = `tenantNetworks: [{name: nodes, default: true, config: '{"type": "bridge"}'}]`
	dataVolume  = "dataVolumes: [{name: data, type: fast, size: 100Gi}]"
)

func machineOf(t require.TestingT, c fixture.Case) desired.Machine {
	return desired.Machine{Class: c.Zone(t).Spec, Namespace: fixture.Namespace, Name: "vm"}
}

func firstAddresses(machine desired.Machine) map[string]netip.Addr {
	addresses := map[string]netip.Addr{}
	for _, pool := range kubevirt.AddressPools(machine.Class.Networks) {
		addresses[pool.Network], _ = pool.TakeFirst()
	}
	return addresses
}

var goldenMachines = map[string]fixture.Case{
	"hardware": {
		ProfileSpec: `machineTypes: [{name: standard, cpu: "4", gpu: "2", memory: 8Gi}]`,
		ProfileConfig: `machineImages: [{name: ubuntu, versions: [{version: 24.4.0, dataSource: {namespace: os, name: ubuntu}}]}],
			machineTypes: [{name: standard, requests: {cpu: "1"}, gpus: [{deviceName: nvidia.com/A10, count: 2}], hostDevices: [{deviceName: intel.com/qat}],
				hosts: {nodeSelector: {rack: a}, tolerations: [{key: gpu, operator: Exists}]}}]`,
		Networks: fixture.StaticNodeNetwork + `, tenantNetworks: [
			{name: fast, binding: SRIOV, config: '{"type": "sriov", "resourceName": "intel.com/vf"}', addressing: {type: None, mtu: 9000}},
			{name: v6, config: '{"type": "bridge"}', addressing: {type: Static, subnet: "fd00::/64", ranges: [{start: "fd00::", end: "fd00::ffff:ffff:ffff:ffff"}],
				routes: [{to: "fd01::/64", via: "fe80::1"}, {to: "fd02::/64"}]}}]`,
		Worker: "bootloader: {efi: {}}, ioThreadsPolicy: auto, devices: {tpm: {persistent: true}}",
	},
	"arm64": {
		ProfileSpec: `machineTypes: [{name: standard, cpu: "4", gpu: "0", memory: 8Gi, architecture: arm64}]`,
		ProfileConfig: `machineTypes: [{name: standard, instancetype: {name: u1.xlarge}, preference: {kind: VirtualMachinePreference, name: linux}}],
			machineImages: [{name: ubuntu, versions: [{version: 24.4.0, sourceURL: "https://images.example.com/amd64"},
				{version: 24.4.0, architecture: arm64, sourceURL: "docker://images.example.com/arm64", secretName: login, certConfigMapName: ca, userDataFormat: Ignition}]}]`,
		Worker: "bootloader: {efi: {}}, disablePreAllocatedDataVolumes: true",
	},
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
			secret, err := machine.BootSecret([]byte("user data"), firstAddresses(machine))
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

func TestAPreferenceDoesNotOverrideFalse(t *testing.T) {
	devices := machineOf(t, fixture.Case{
		ProfileConfig: "machineTypes: [{name: standard, preference: {name: a}}]",
		Worker:        "devices: {networkInterfaceMultiQueue: false, disks: [{name: root-disk, dedicatedIOThread: false}]}",
	}).VM().Spec.Template.Spec.Domain.Devices
	require.Equal(t, new(false), devices.NetworkInterfaceMultiQueue)
	require.Equal(t, new(false), devices.Disks[0].DedicatedIOThread)
}

func TestALUNIsOnSCSI(t *testing.T) {
	disk := machineOf(t, fixture.Case{Worker: "devices: {disks: [{name: root-disk, lun: {}}]}"}).VM().Spec.Template.Spec.Domain.Devices.Disks[0]
	require.EqualValues(t, "scsi", disk.LUN.Bus)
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
