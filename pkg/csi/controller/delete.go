package controller

import (
	"cmp"
	"context"

	"github.com/container-storage-interface/spec/lib/go/csi"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// DeleteVolume deletes a disk that no VM has, and that no copy still needs.
func (s *Server) DeleteVolume(ctx context.Context, request *csi.DeleteVolumeRequest) (*csi.DeleteVolumeResponse, error) {
	name := request.GetVolumeId()
	return &csi.DeleteVolumeResponse{}, s.remove(ctx, name, &cdiv1beta1.DataVolume{}, func() error {
		return s.checkFree(ctx, name, "")
	})
}

// DeleteSnapshot deletes a snapshot that no copy still needs.
func (s *Server) DeleteSnapshot(ctx context.Context, request *csi.DeleteSnapshotRequest) (*csi.DeleteSnapshotResponse, error) {
	return &csi.DeleteSnapshotResponse{}, s.remove(ctx, request.GetSnapshotId(), &snapshotv1.VolumeSnapshot{}, func() error { return nil })
}

func (s *Server) remove(ctx context.Context, name string, object client.Object, checkUnused func() error) error {
	if err := call.Require("an ID", name); err != nil {
		return err
	}
	end, err := s.calls.Begin(name)
	if err != nil {
		return err
	}
	defer end()
	if found, err := s.find(ctx, name, object); !found {
		return err
	}
	if err := cmp.Or(checkUnused(), s.checkCopied(ctx, name)); err != nil {
		return err
	}
	return translate(s.provider.Delete(providercluster.WithReason(ctx, "the shoot has deleted it"), object))
}
