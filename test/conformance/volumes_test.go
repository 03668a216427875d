package conformance

import (
	"context"
	"slices"
	"strings"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	storagev1 "k8s.io/api/storage/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// volume calls the shoot's CSI controller as its sidecars would, for a claim of the shoot's first StorageClass.
func volume(s step) {
	n, plane := s.awaitNode(), land.Gardenlet.ControlPlane(shoot)
	var classes storagev1.StorageClassList
	if require.NoError(s, shootCluster().List(s.Context(), &classes)); len(classes.Items) == 0 {
		s.skip("the shoot has no StorageClass")
	}
	require.NoError(s, plane.StartCSIDriver(s.Context(), shoot.Status.TechnicalID))
	name, nodeID := "pvc-"+string(shoot.UID), land.External.Namespace+"/"+n.Name
	clone := name + "-clone"
	defer func() {
		for _, id := range []string{clone, name} {
			_, err := plane.CSI.DeleteVolume(context.Background(), &csi.DeleteVolumeRequest{VolumeId: id})
			assert.NoError(s, err)
		}
	}()
	// Like the sidecars, it calls again after a time-out.
	call := func(send func() error) {
		var err error
		s.eventually(func(t require.TestingT) {
			if err = send(); err == nil || !strings.Contains(err.Error(), "feature gate") {
				require.NoError(t, err)
			}
		})
		if err != nil {
			s.skip("%v", err)
		}
	}
	requirePhase := func(phase kubevirtv1.VolumePhase) {
		instance := s.awaitNode().instance
		statuses := slices.DeleteFunc(instance.Status.VolumeStatus, func(status kubevirtv1.VolumeStatus) bool { return status.Name != name })
		require.Equal(s, phase, append(statuses, kubevirtv1.VolumeStatus{})[0].Phase)
		require.Equal(s, n.instance.UID, instance.UID, "the VM has restarted")
	}

	var created *csi.CreateVolumeResponse
	call(func() (err error) {
		created, err = plane.CSI.CreateVolume(s.Context(), &csi.CreateVolumeRequest{
			Name: name, Parameters: classes.Items[0].Parameters, VolumeCapabilities: []*csi.VolumeCapability{fixture.OneWriter()},
		})
		return err
	})
	call(func() error {
		_, err := plane.CSI.ControllerPublishVolume(s.Context(), &csi.ControllerPublishVolumeRequest{
			VolumeId: name, NodeId: nodeID, VolumeCapability: fixture.OneWriter(), VolumeContext: created.GetVolume().GetVolumeContext(),
		})
		return err
	})
	requirePhase(kubevirtv1.VolumeReady)
	call(func() error {
		_, err := plane.CSI.ControllerUnpublishVolume(s.Context(), &csi.ControllerUnpublishVolumeRequest{VolumeId: name, NodeId: nodeID})
		return err
	})
	requirePhase("")
	call(func() error {
		_, err := plane.CSI.CreateVolume(s.Context(), &csi.CreateVolumeRequest{
			Name: clone, Parameters: classes.Items[0].Parameters, VolumeCapabilities: []*csi.VolumeCapability{fixture.OneWriter()},
			VolumeContentSource: &csi.VolumeContentSource{
				Type: &csi.VolumeContentSource_Volume{Volume: &csi.VolumeContentSource_VolumeSource{VolumeId: name}},
			},
		})
		return err
	})
}
