package simulated

import (
	"context"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// expandClaim does what the storage's resizer does.
func (s *Simulator) expandClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) (reconcile.Result, error) {
	volume, wanted := &corev1.PersistentVolume{}, claim.Spec.Resources.Requests
	if claim.Status.Phase != corev1.ClaimBound || claim.Status.Capacity.Storage().Cmp(*wanted.Storage()) >= 0 {
		return reconcile.Result{}, nil
	}
	if _, isHeld := s.heldVolumes.Load(claim.Namespace); isHeld || !s.find(ctx, "", claim.Spec.VolumeName, volume) {
		return retry, nil
	}
	volume.Spec.Capacity, claim.Status.Capacity = wanted, wanted
	if err := s.client.Update(ctx, volume); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, s.client.Status().Update(ctx, claim)
}

// reconcileSnapshot does what the snapshot controller and the storage do: it cuts a snapshot, and later reports it as ready.
func (s *Simulator) reconcileSnapshot(ctx context.Context, snapshot *snapshotv1.VolumeSnapshot) (reconcile.Result, error) {
	before, claim := snapshot.DeepCopy(), &corev1.PersistentVolumeClaim{}
	status := ptr.Deref(snapshot.Status, snapshotv1.VolumeSnapshotStatus{})
	_, isHeld := s.heldVolumes.Load(snapshot.Namespace)
	switch {
	case ptr.Deref(status.ReadyToUse, false):
		return reconcile.Result{}, nil
	case status.CreationTime != nil:
		snapshot.Status.ReadyToUse = new(!isHeld)
	case s.find(ctx, snapshot.Namespace, ptr.Deref(snapshot.Spec.Source.PersistentVolumeClaimName, ""), claim) && claim.Status.Phase == corev1.ClaimBound:
		if err := s.copyData(ctx, claim.UID, snapshot.UID); err != nil {
			return reconcile.Result{}, err
		}
		snapshot.Status = &snapshotv1.VolumeSnapshotStatus{
			CreationTime: new(metav1.Now()), ReadyToUse: new(false), RestoreSize: claim.Status.Capacity.Storage(),
		}
	}
	return retry, s.updateStatus(ctx, before, snapshot)
}

// copySource does the storage's part of a clone or a restore. It waits for its source, for ever if that is gone.
func (s *Simulator) copySource(ctx context.Context, volume *cdiv1beta1.DataVolume, claim *corev1.PersistentVolumeClaim) (done bool, _ error) {
	var source client.Object
	var size *resource.Quantity
	if from := ptr.Deref(volume.Spec.Source, cdiv1beta1.DataVolumeSource{}).Snapshot; from != nil {
		snapshot := &snapshotv1.VolumeSnapshot{}
		if !s.find(ctx, from.Namespace, from.Name, snapshot) || snapshot.Status == nil || !ptr.Deref(snapshot.Status.ReadyToUse, false) {
			return false, nil
		}
		source, size = snapshot, snapshot.Status.RestoreSize
	} else if from := storageOf(volume).DataSourceRef; from != nil {
		original := &corev1.PersistentVolumeClaim{}
		if !s.find(ctx, volume.Namespace, from.Name, original) || original.Status.Phase != corev1.ClaimBound {
			return false, nil
		}
		source, size = original, original.Status.Capacity.Storage()
	} else {
		return true, nil
	}
	if claim.Spec.Resources.Requests.Storage().Cmp(*size) < 0 {
		_, err := stall(volume, cdiv1beta1.DataVolumeBound, "Pending", "the claim is smaller than its source")
		return false, err
	}
	err := s.copyData(ctx, source.GetUID(), claim.UID)
	return err == nil, err
}

func (s *Simulator) copyData(ctx context.Context, from, to types.UID) error {
	if s.Hypervisor == nil {
		return nil
	}
	return s.Hypervisor.CopyDisk(ctx, from, to)
}
