package machine_test

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func machineOf(t require.TestingT, c fixture.Case) desiredmachine.Machine {
	return desiredmachine.Machine{Class: c.Zone(t).Spec, Namespace: fixture.Namespace, Name: "vm"}
}

func firstAddresses(machine desiredmachine.Machine) map[string][]netip.Addr {
	addresses := map[string][]netip.Addr{}
	for _, pool := range ipam.Pools(machine.Class.Networks) {
		first, _ := pool.TakeFirst()
		addresses[pool.Network] = append(addresses[pool.Network], first)
	}
	return addresses
}

func TestMachines(t *testing.T) {
	for name, c := range fixture.Machines {
		t.Run(name, func(t *testing.T) {
			machine := machineOf(t, c)
			secret, err := machine.BootSecret([]byte("user data"), firstAddresses(machine))
			require.NoError(t, err)
			fixture.Golden(t, "machine-"+name, machine.VM(),
				string(secret.Data[bootdata.NetworkDataKey]), c.Zone(t).NodeTemplate)
		})
	}
}

func TestRootDiskFromTheMachineType(t *testing.T) {
	root := machineOf(t,
		fixture.Case{Pool: "machine: {type: with-disk}, volume: null"}).VM().Spec.DataVolumeTemplates[0].Spec.Storage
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
	disk := machineOf(t,
		fixture.Case{Worker: "devices: {disks: [{name: root-disk, lun: {}}]}"}).VM().Spec.Template.Spec.Domain.Devices.Disks[0]
	require.EqualValues(t, "scsi", disk.LUN.Bus)
}
