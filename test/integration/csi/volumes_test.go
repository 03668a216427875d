package csi_test

import (
	"cmp"
	"testing"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	corev1 "k8s.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

func cloneRequest(name, source string) *csi.CreateVolumeRequest {
	request := volumeRequest(name, shared)
	request.VolumeContentSource = &csi.VolumeContentSource{
		Type: &csi.VolumeContentSource_Volume{Volume: &csi.VolumeContentSource_VolumeSource{VolumeId: source}},
	}
	return request
}

func restoreRequest(name, source string) *csi.CreateVolumeRequest {
	request := volumeRequest(name, shared)
	request.VolumeContentSource = &csi.VolumeContentSource{
		Type: &csi.VolumeContentSource_Snapshot{Snapshot: &csi.VolumeContentSource_SnapshotSource{SnapshotId: source}},
	}
	return request
}

// snapshot calls until the snapshot is ready, as the sidecar does.
func (r *rig) snapshot(name, source string) (err error) {
	r.eventually(func(t require.TestingT) {
		var response *csi.CreateSnapshotResponse
		response, err = r.server.CreateSnapshot(r.Context(), &csi.CreateSnapshotRequest{Name: name, SourceVolumeId: source})
		require.True(t, err != nil || response.GetSnapshot().GetReadyToUse())
	})
	return err
}

func (r *rig) expand(name string, size int64) error {
	_, err := r.server.ControllerExpandVolume(r.Context(),
		&csi.ControllerExpandVolumeRequest{VolumeId: name, CapacityRange: &csi.CapacityRange{RequiredBytes: size}})
	return err
}

func TestACopyReturnsOnceItHasItsDataAndKeepsItsSourceUntilThen(t *testing.T) {
	r := newRig(t)
	require.NoError(t, cmp.Or(r.create(volumeRequest("pvc-a", shared)), r.snapshot("snapshot-a", "pvc-a")))
	deleteSnapshot := func() error {
		_, err := r.server.DeleteSnapshot(t.Context(), &csi.DeleteSnapshotRequest{SnapshotId: "snapshot-a"})
		return err
	}
	copies := []*csi.CreateVolumeRequest{cloneRequest("pvc-clone", "pvc-a"), restoreRequest("pvc-restored", "snapshot-a")}
	release, restore := cluster.HoldVolumes(r.tenant.Namespace), r.impatient()
	for _, request := range copies {
		r.requireCode(r.create(request), codes.DeadlineExceeded, "still filling")
	}
	r.requireCode(r.delete("pvc-a"), codes.FailedPrecondition, "copied to the volume pvc-clone")
	r.requireCode(deleteSnapshot(), codes.FailedPrecondition, "copied to the volume pvc-restored")

	release()
	restore()
	for _, request := range copies {
		response, err := r.server.CreateVolume(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, cdiv1beta1.Succeeded, get[cdiv1beta1.DataVolume](t, r, request.GetName()).Status.Phase)
		require.NotContains(t, response.GetVolume().GetVolumeContext(), naming.CSIBlankAttribute)
	}
	require.NoError(t, cmp.Or(r.delete("pvc-a"), deleteSnapshot()))
}

func TestExpansionWaitsForTheStorageAndAddsAFilesOverhead(t *testing.T) {
	r := newRig(t)
	r.addVMs("vm")
	capacity := func(name string) int64 {
		return get[corev1.PersistentVolumeClaim](t, r, name).Status.Capacity.Storage().Value()
	}
	require.NoError(t, cmp.Or(r.create(volumeRequest("pvc-block", shared)), r.create(volumeRequest("pvc-file", local)), r.attach("pvc-file", "vm")))
	release, restore := cluster.HoldVolumes(r.tenant.Namespace), r.impatient()
	r.requireCode(r.expand("pvc-block", 2*gibibyte), codes.DeadlineExceeded, "has not yet grown")
	release()
	restore()
	require.NoError(t, cmp.Or(r.expand("pvc-block", 2*gibibyte), r.expand("pvc-file", 2*gibibyte)))
	require.EqualValues(t, 2*gibibyte, capacity("pvc-block"))
	require.EqualValues(t, 2318<<20, capacity("pvc-file"), "2 GiB remain after 6% twice")

	require.NoError(t, r.detach("pvc-file", "vm"))
	r.requireCode(r.expand("pvc-file", 3*gibibyte), codes.Unavailable, "grows once a pod uses it")
}

func TestADiskThatWaitsForItsVMIsTiedToItsNodesZone(t *testing.T) {
	r := newRig(t)
	zone := []*csi.Topology{{Segments: map[string]string{corev1.LabelTopologyZone: "north-b"}}}
	for class, wanted := range map[string][]*csi.Topology{shared: nil, local: zone} {
		request := volumeRequest("pvc-"+class, class)
		request.AccessibilityRequirements = &csi.TopologyRequirement{Requisite: zone, Preferred: zone}
		response, err := r.server.CreateVolume(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, wanted, response.GetVolume().GetAccessibleTopology())
	}
	r.requireCode(r.create(volumeRequest("pvc-a", "anothers")), codes.InvalidArgument, `the CloudProfile offers ["ceph-block" "nvme"]`)
}
