package controller

import (
	"context"
	"maps"

	"github.com/container-storage-interface/spec/lib/go/csi"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// setSource makes a blank disk a copy. It is at least as large as its source's storage, which may have been rounded up or
// have an overhead.
func (s *Server) setSource(ctx context.Context, disk *cdiv1beta1.DataVolume, source *csi.VolumeContentSource) error {
	var stored resource.Quantity
	switch {
	case source == nil:
		return nil
	case source.GetSnapshot() != nil:
		snapshot := &snapshotv1.VolumeSnapshot{}
		if err := s.get(ctx, source.GetSnapshot().GetSnapshotId(), snapshot); err != nil {
			return err
		}
		if !describe(snapshot).GetReadyToUse() {
			return status.Errorf(codes.Unavailable, "VolumeSnapshot %s in the provider cluster is not ready yet", snapshot.Name)
		}
		stored = ptr.Deref(snapshot.Status.RestoreSize, stored)
		disk.Spec.Source = &cdiv1beta1.DataVolumeSource{Snapshot: &cdiv1beta1.DataVolumeSourceSnapshot{Namespace: snapshot.Namespace, Name: snapshot.Name}}
	default:
		original := &cdiv1beta1.DataVolume{}
		if err := s.get(ctx, source.GetVolume().GetVolumeId(), original); err != nil {
			return err
		}
		claim, err := s.claimOf(ctx, original)
		if err != nil {
			return err
		}
		stored = *claim.Status.Capacity.Storage()
		// The storage makes this clone. CDI's own would wait until no VM has the source.
		disk.Spec.Source, disk.Spec.Storage.VolumeMode = nil, claim.Spec.VolumeMode
		disk.Spec.Storage.DataSourceRef = &corev1.TypedObjectReference{Kind: "PersistentVolumeClaim", Name: claim.Name}
	}
	setSize(disk, max(sizeOf(disk), aligned(stored.Value())))
	maps.Copy(disk.Labels, copiesOf(sourceOf(disk)))
	return nil
}

// sourceOf returns the name of the disk or snapshot that a disk is a copy of, or nothing.
func sourceOf(disk *cdiv1beta1.DataVolume) string {
	if source := disk.Spec.Source; source != nil && source.Snapshot != nil {
		return source.Snapshot.Name
	}
	return ptr.Deref(ptr.Deref(disk.Spec.Storage, cdiv1beta1.StorageSpec{}).DataSourceRef, corev1.TypedObjectReference{}).Name
}

func copiesOf(source string) map[string]string {
	return map[string]string{naming.LabelSource: naming.Name(source)}
}

// checkCopied keeps a source until its copies have its data. One that waits for its first VM has none yet.
func (s *Server) checkCopied(ctx context.Context, source string) error {
	var copies cdiv1beta1.DataVolumeList
	if err := s.provider.List(ctx, &copies, copiesOf(source)); err != nil {
		return translate(err)
	}
	for _, disk := range copies.Items {
		if disk.Status.Phase != cdiv1beta1.Succeeded && disk.DeletionTimestamp == nil {
			return status.Errorf(codes.FailedPrecondition,
				"%s stays until it has been copied to the volume %s; start a pod with that volume, or delete it", source, disk.Name)
		}
	}
	return nil
}

// topologyOf returns where a disk of a class with a scope can attach, as far as that is certain. The cloud controller adds
// the rest once a VM has the disk.
func (s *Server) topologyOf(ctx context.Context, disk *cdiv1beta1.DataVolume, request *csi.CreateVolumeRequest) ([]*csi.Topology, error) {
	scope := s.config.BoundClasses[request.GetParameters()[naming.CSIClassParameter]]
	// A disk that was filled without a VM lies wherever the storage has chosen.
	if scope == "" || !awaitsFirstVM(disk) {
		return nil, nil
	}
	label := naming.PlaceLabel(scope)
	place, err := s.placeOfSource(ctx, disk, label)
	if preferred := request.GetAccessibilityRequirements().GetPreferred(); place == "" && len(preferred) > 0 {
		place = preferred[0].GetSegments()[label] // nodes report their zone alone, as a migration changes their host
	}
	if place == "" {
		return nil, err
	}
	return []*csi.Topology{{Segments: map[string]string{label: place}}}, err
}

// placeOfSource returns the zone or host that a copy must share with its original, if that is known.
func (s *Server) placeOfSource(ctx context.Context, disk *cdiv1beta1.DataVolume, label string) (string, error) {
	name, original := sourceOf(disk), &cdiv1beta1.DataVolume{}
	if snapshot := (&snapshotv1.VolumeSnapshot{}); name != "" && disk.Spec.Source != nil {
		if found, err := s.find(ctx, name, snapshot); !found {
			return "", err
		}
		name = describe(snapshot).GetSourceVolumeId()
	}
	if found, err := s.find(ctx, name, original); !found || classOf(original) != classOf(disk) {
		return "", err
	}
	return providercluster.RecordOf(original).Place(label), nil
}

func classOf(disk *cdiv1beta1.DataVolume) string {
	return ptr.Deref(ptr.Deref(disk.Spec.Storage, cdiv1beta1.StorageSpec{}).StorageClassName, "")
}
