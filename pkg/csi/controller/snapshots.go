package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/container-storage-interface/spec/lib/go/csi"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// CreateSnapshot returns once the storage has cut the snapshot. The sidecar calls again until that is ready.
func (s *Server) CreateSnapshot(ctx context.Context, request *csi.CreateSnapshotRequest) (*csi.CreateSnapshotResponse, error) {
	if err := cmp.Or(call.Require("a name", request.GetName()), call.Require("a volume", request.GetSourceVolumeId())); err != nil {
		return nil, err
	}
	name, snapshot := objectName(request.GetName()), &snapshotv1.VolumeSnapshot{}
	end, err := s.calls.Begin(name)
	if err != nil {
		return nil, err
	}
	defer end()
	err = s.await(ctx, providercluster.Poll, func() error {
		found, err := s.provider.Get(ctx, name, snapshot)
		if err == nil && !found {
			err = s.createSnapshot(ctx, name, request)
		} else if err == nil && describe(snapshot).GetSourceVolumeId() != request.GetSourceVolumeId() {
			return status.Errorf(codes.AlreadyExists, "VolumeSnapshot %s exists in the provider cluster, of another volume", name)
		}
		if err != nil || describe(snapshot).GetCreationTime() != nil {
			return err
		}
		failure := ptr.Deref(ptr.Deref(snapshot.Status, snapshotv1.VolumeSnapshotStatus{}).Error, snapshotv1.VolumeSnapshotError{})
		return pending("the storage has not yet made VolumeSnapshot %s/%s in the provider cluster: %s",
			s.provider.Namespace(), name, ptr.Deref(failure.Message, "if that lasts, check that a snapshot controller runs there"))
	})
	if err != nil {
		return nil, err
	}
	return &csi.CreateSnapshotResponse{Snapshot: describe(snapshot)}, nil
}

func (s *Server) createSnapshot(ctx context.Context, name string, request *csi.CreateSnapshotRequest) error {
	disk := &cdiv1beta1.DataVolume{}
	if err := s.get(ctx, request.GetSourceVolumeId(), disk); err != nil {
		return err
	}
	class := request.GetParameters()[naming.CSISnapshotClassParameter]
	if offered := s.config.StorageClasses[classOf(disk)]; class != "" && !slices.Contains(offered, class) {
		return status.Errorf(codes.InvalidArgument, "the VolumeSnapshotClass's parameter %s is %q; for this volume, the CloudProfile offers %q, or none",
			naming.CSISnapshotClassParameter, class, offered)
	}
	if disk.Status.Phase != cdiv1beta1.Succeeded {
		return status.Errorf(codes.FailedPrecondition, "the disk %s has no storage until a pod has used it", disk.Name)
	}
	snapshot := &snapshotv1.VolumeSnapshot{
		ObjectMeta: naming.ObjectMeta(name, s.provider.Namespace(), s.provider.Owner),
		Spec: snapshotv1.VolumeSnapshotSpec{
			Source: snapshotv1.VolumeSnapshotSource{PersistentVolumeClaimName: &disk.Name}, VolumeSnapshotClassName: optional.UnlessZero(class),
		},
	}
	// The storage's own figure has the overhead, and a claim as large as the original could then not restore the snapshot.
	size := ptr.Deref(providercluster.RecordOf(disk).Spec, corev1.PersistentVolumeSpec{}).Capacity
	snapshot.Annotations = map[string]string{naming.AnnotationVolumeSize: fmt.Sprint(cmp.Or(size.Storage().Value(), sizeOf(disk)))}
	return s.provider.Create(providercluster.WithReason(ctx, "the shoot has a new snapshot"), snapshot)
}

func describe(snapshot *snapshotv1.VolumeSnapshot) *csi.Snapshot {
	state := ptr.Deref(snapshot.Status, snapshotv1.VolumeSnapshotStatus{})
	size, _ := strconv.ParseInt(snapshot.Annotations[naming.AnnotationVolumeSize], 10, 64) // 0 stands for unknown
	described := &csi.Snapshot{
		SnapshotId: snapshot.Name, SourceVolumeId: ptr.Deref(snapshot.Spec.Source.PersistentVolumeClaimName, ""),
		SizeBytes: max(size, 0), ReadyToUse: ptr.Deref(state.ReadyToUse, false),
	}
	if state.CreationTime != nil {
		described.CreationTime = timestamppb.New(state.CreationTime.Time)
	}
	return described
}

// ListSnapshots is how the sidecar learns of an adopted snapshot. A token is the number of snapshots to pass over.
func (s *Server) ListSnapshots(ctx context.Context, request *csi.ListSnapshotsRequest) (*csi.ListSnapshotsResponse, error) {
	var list snapshotv1.VolumeSnapshotList
	if one := (&snapshotv1.VolumeSnapshot{}); request.GetSnapshotId() != "" {
		if found, err := s.find(ctx, request.GetSnapshotId(), one); !found {
			return &csi.ListSnapshotsResponse{}, err
		}
		list.Items = append(list.Items, *one)
	} else if err := s.provider.List(ctx, &list, nil); err != nil {
		return nil, translate(err)
	}
	var entries []*csi.ListSnapshotsResponse_Entry
	for i := range list.Items {
		snapshot, volume := describe(&list.Items[i]), request.GetSourceVolumeId()
		if list.Items[i].DeletionTimestamp == nil && (volume == "" || volume == snapshot.GetSourceVolumeId()) {
			entries = append(entries, &csi.ListSnapshotsResponse_Entry{Snapshot: snapshot})
		}
	}
	start, err := strconv.Atoi(cmp.Or(request.GetStartingToken(), "0"))
	if err != nil || start < 0 || start > len(entries) {
		return nil, status.Errorf(codes.Aborted, "the token %q is not one of this list", request.GetStartingToken())
	}
	response := &csi.ListSnapshotsResponse{Entries: entries[start:]}
	if limit := int(request.GetMaxEntries()); limit > 0 && limit < len(response.Entries) {
		response.Entries, response.NextToken = response.Entries[:limit], strconv.Itoa(start+limit)
	}
	return response, nil
}
