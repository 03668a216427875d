package csi_test

import (
	"cmp"
	"fmt"
	"net/http"
	"testing"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

func lastDisk(r *rig, vm string) kubevirtv1.Disk {
	disks := get[kubevirtv1.VirtualMachine](r, r, vm).Spec.Template.Spec.Domain.Devices.Disks
	return disks[len(disks)-1]
}

func TestAnAttachSucceedsOnlyOnceTheDiskIsReady(t *testing.T) {
	r := newRig(t)
	r.addVMs("vm")
	require.NoError(t, r.create(volumeRequest("pvc-a", shared)))
	release, restore := cluster.HoldHotplug(r.tenant.Namespace), r.impatient()
	require.NoError(t, cluster.Attach(t.Context(), r.tenant.Namespace, "vm", "a"))
	r.requireCode(r.attach("pvc-a", "vm"), codes.DeadlineExceeded, "check the namespace's quota")
	require.NotEqual(t, "pvc-a", lastDisk(r, "vm").Name, "it would block the VM's other disks")

	release()
	restore()
	require.NoError(t, cmp.Or(r.attach("pvc-a", "vm"), r.attach("pvc-a", "vm")))
	require.Equal(t, kubevirtv1.VolumeReady, r.phases(t, "vm")["pvc-a"])
	require.Equal(t, kubevirtv1.Disk{
		Name: "pvc-a", Serial: string(get[cdiv1beta1.DataVolume](t, r, "pvc-a").UID), ErrorPolicy: new(kubevirtv1.DiskErrorPolicyReport),
		DiskDevice: kubevirtv1.DiskDevice{Disk: &kubevirtv1.DiskTarget{Bus: kubevirtv1.DiskBusSCSI}},
	}, lastDisk(r, "vm"))
}

func TestADiskInAVMIsNeitherDeletedNorPluggedInElsewhere(t *testing.T) {
	r := newRig(t)
	r.addVMs("first", "second")
	require.NoError(t, cmp.Or(r.create(volumeRequest("pvc-a", shared)), r.attach("pvc-a", "first")))
	requireHeld := func(r *rig) {
		t.Helper()
		r.requireCode(r.attach("pvc-a", "second"), codes.FailedPrecondition, "still plugged into VM "+r.tenant.Namespace+"/first")
		r.requireCode(r.delete("pvc-a"), codes.FailedPrecondition, "still plugged into")
	}
	requireHeld(r)

	t.Log("a time-out is no detach, also for a controller that has started anew")
	release, restore := cluster.HoldHotplug(r.tenant.Namespace), r.impatient()
	r.requireCode(r.detach("pvc-a", "first"), codes.DeadlineExceeded, "has not yet unplugged")
	requireHeld(r.asOwner(r.owner))
	release()
	restore()
	require.NoError(t, r.detach("pvc-a", "first"))
	require.Empty(t, r.phases(t, "first"))
	require.NoError(t, cmp.Or(r.attach("pvc-a", "second"), r.detach("pvc-a", "second"), r.delete("pvc-a"), r.delete("pvc-a")))
}

func (r *rig) spoilHotplug(fault faults.Fault) {
	r.proxy.Set(func(request *http.Request) faults.Fault {
		if request.Method == http.MethodPut {
			return fault
		}
		return faults.None
	})
}

func TestARefusedRequestIsNotWaitedFor(t *testing.T) {
	r := newRig(t)
	r.addVMs("vm")
	require.NoError(t, cmp.Or(r.create(volumeRequest("pvc-a", shared)), r.create(volumeRequest("pvc-b", shared)), r.attach("pvc-a", "vm")))
	r.spoilHotplug(faults.Conflict)
	r.requireCode(r.detach("pvc-a", "vm"), codes.Unavailable, "injected fault")
	r.requireCode(r.attach("pvc-b", "vm"), codes.Unavailable, "injected fault")
}

func TestAnAttachWhoseAnswerIsLostStillCounts(t *testing.T) {
	r := newRig(t)
	r.addVMs("first", "second")
	require.NoError(t, r.create(volumeRequest("pvc-a", shared)))
	r.spoilHotplug(faults.LostAnswer)
	r.requireCode(r.attach("pvc-a", "first"), codes.Unavailable, "")
	r.requireCode(r.attach("pvc-a", "second"), codes.FailedPrecondition, "still plugged into")
}

func TestEmptyListsAreNoDetach(t *testing.T) {
	r := newRig(t)
	r.addVMs("first", "second")
	require.NoError(t, cmp.Or(r.create(volumeRequest("pvc-a", shared)), r.attach("pvc-a", "first")))
	defer cluster.HoldHotplug(r.tenant.Namespace)()
	r.proxy.Set(func(*http.Request) faults.Fault { return faults.EmptyList })
	r = r.asOwner(r.owner)
	r.impatient()
	r.requireCode(r.detach("pvc-a", "first"), codes.DeadlineExceeded, "has not yet unplugged")
}

func TestADeadHostHoldsItsDisksUntilItIsFenced(t *testing.T) {
	r := newRig(t)
	host := kubevirtcluster.Host("dies", "north", "north-c")
	require.NoError(t, cluster.Create(t.Context(), host))
	r.addVMsIn("north-c", "first")
	r.addVMs("second")
	disks := []string{"pvc-leaving", "pvc-staying"}
	for _, disk := range disks {
		require.NoError(t, cmp.Or(r.create(volumeRequest(disk, shared)), r.attach(disk, "first")))
	}
	release, restore := cluster.HoldHotplug(r.tenant.Namespace), r.impatient()
	r.requireCode(r.detach("pvc-leaving", "first"), codes.DeadlineExceeded, "has not yet unplugged")
	require.NoError(t, cluster.KillHost(t.Context(), host.Name))
	r.eventually(func(t require.TestingT) { require.NotContains(t, r.phases(t, "first"), "pvc-leaving") })
	release()
	for _, disk := range disks {
		r.requireCode(r.detach(disk, "first"), codes.DeadlineExceeded, "fence the host")
	}
	r.requireCode(r.attach("pvc-staying", "second"), codes.FailedPrecondition, "still plugged into")

	t.Log("the VM's next instance finds no host, and lets go of the disk all the same")
	restore()
	require.NoError(t, cluster.Delete(t.Context(), host))
	r.eventually(func(t require.TestingT) {
		require.True(t, get[kubevirtv1.VirtualMachineInstance](t, r, "first").IsScheduling())
	})
	for _, disk := range disks {
		require.NoError(t, cmp.Or(r.detach(disk, "first"), r.attach(disk, "second")))
	}
}

func TestADiskThatIsNeverFilledIsTakenBack(t *testing.T) {
	r := newRig(t)
	r.addVMs("vm")
	defer cluster.HoldVolumes(r.tenant.Namespace)()
	require.NoError(t, r.create(volumeRequest("pvc-a", local)))
	r.impatient()
	r.requireCode(r.attach("pvc-a", "vm"), codes.DeadlineExceeded, "has not plugged")
	require.NotEqual(t, "pvc-a", lastDisk(r, "vm").Name)
}

func TestOnlyTheShootsOwnDisksAndVMsAreTouched(t *testing.T) {
	r := newRig(t)
	other := r.asOwner(v1alpha1.Owner{TechnicalID: "shoot--dev--other", ShootUID: "other"})
	r.addVMs("ours")
	other.addVMs("theirs")
	require.NoError(t, cmp.Or(r.create(volumeRequest("pvc-ours", shared)), other.create(volumeRequest("pvc-theirs", shared)), other.attach("pvc-theirs", "theirs")))

	rootDisk := get[kubevirtv1.VirtualMachine](t, r, "ours").Spec.DataVolumeTemplates[0].Name
	for _, disk := range []string{"pvc-theirs", rootDisk} {
		r.requireCode(r.attach(disk, "ours"), codes.NotFound, "has no volume")
		r.requireCode(r.create(volumeRequest(disk, shared)), codes.AlreadyExists, disk)
		r.requireCode(r.create(cloneRequest("pvc-copy", disk)), codes.NotFound, "has no volume")
		r.requireCode(r.snapshot("snapshot-a", disk), codes.NotFound, "has no volume")
		r.requireCode(r.expand(disk, 100*gibibyte), codes.NotFound, "has no volume")
		require.NoError(t, cmp.Or(r.detach(disk, "theirs"), r.detach(disk, "ours"), r.delete(disk)))
		require.Nil(t, get[cdiv1beta1.DataVolume](t, r, disk).DeletionTimestamp)
	}
	r.requireCode(r.attach("pvc-ours", "theirs"), codes.NotFound, "has no VM")
	require.Equal(t, "pvc-theirs", lastDisk(r, "theirs").Name)
}

func TestASharedBlockVolumeIsInSeveralVMs(t *testing.T) {
	r := newRig(t)
	r.addVMs("first", "second")
	manyWriters := &csi.VolumeCapability{
		AccessType: fixture.OneWriter().GetAccessType(), AccessMode: &csi.VolumeCapability_AccessMode{Mode: csi.VolumeCapability_AccessMode_MULTI_NODE_MULTI_WRITER},
	}
	request := volumeRequest("pvc-a", shared)
	request.VolumeCapabilities = []*csi.VolumeCapability{manyWriters}
	r.requireCode(r.create(request), codes.InvalidArgument, "NFS")
	manyWriters.AccessType = &csi.VolumeCapability_Block{Block: &csi.VolumeCapability_BlockVolume{}}
	require.NoError(t, cmp.Or(r.create(request), r.attachAs("pvc-a", "first", manyWriters), r.attachAs("pvc-a", "second", manyWriters)))
	require.Equal(t, new(true), lastDisk(r, "second").Shareable)
}

func TestDisksOfOneVMAreAttachedAtOnce(t *testing.T) {
	r := newRig(t)
	r.addVMs("vm")
	var group errgroup.Group
	for i := range 6 {
		name := fmt.Sprint("pvc-", i)
		group.Go(func() error { return cmp.Or(r.create(volumeRequest(name, local)), r.attach(name, "vm")) })
	}
	require.NoError(t, group.Wait())
	require.Len(t, r.phases(t, "vm"), 6)
}
