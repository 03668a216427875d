package simulated

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const (
	// Provisioner is the provisioner of the simulated storage classes.
	Provisioner = "simulated.example.com"
	// MissingImage makes an import fail with a 404, wherever it stands in the image's URL.
	MissingImage = "missing"

	// overheadPercent is what CDI adds to a claim whose disk is a file.
	overheadPercent = 6

	reasonExceededQuota = "ErrExceededQuota"
	reasonImportError   = "Error"

	annotationSelectedNode = "volume.kubernetes.io/selected-node"
)

// reconcileDataVolume does what CDI and a storage provisioner do.
func (s *Simulator) reconcileDataVolume(ctx context.Context, volume *cdiv1beta1.DataVolume) (reconcile.Result, error) {
	if volume.DeletionTimestamp != nil || volume.Status.Phase == cdiv1beta1.Succeeded {
		return reconcile.Result{}, nil
	}
	before := volume.DeepCopy()
	volume.Status = cdiv1beta1.DataVolumeStatus{RestartCount: volume.Status.RestartCount}
	result, err := s.fill(ctx, volume)
	if err != nil {
		return reconcile.Result{}, err
	}
	return result, s.updateStatus(ctx, before, volume)
}

func stall(
	volume *cdiv1beta1.DataVolume, kind cdiv1beta1.DataVolumeConditionType, reason, message string,
) (reconcile.Result, error) {
	volume.Status.Conditions = []cdiv1beta1.DataVolumeCondition{
		{Type: kind, Status: corev1.ConditionFalse, Reason: reason, Message: message},
	}
	return retry, nil
}

func (s *Simulator) fill(ctx context.Context, volume *cdiv1beta1.DataVolume) (reconcile.Result, error) {
	storage := storageOf(volume)
	className := ptr.Deref(storage.StorageClassName, DefaultStorageClass)
	class, profile := &storagev1.StorageClass{}, &cdiv1beta1.StorageProfile{}
	if !s.find(ctx, "", className, class) {
		return stall(volume, cdiv1beta1.DataVolumeBound, "ErrClaimNotValid",
			"PVC spec is missing accessMode and no storageClass to choose profile")
	}
	if !s.find(ctx, "", className, profile) || len(profile.Status.ClaimPropertySets) == 0 {
		return stall(volume, cdiv1beta1.DataVolumeBound, "ErrClaimNotValid",
			"no accessMode specified in StorageProfile "+className)
	}

	claim := &corev1.PersistentVolumeClaim{}
	if !s.find(ctx, volume.Namespace, volume.Name, claim) {
		claim.ObjectMeta = metav1.ObjectMeta{Namespace: volume.Namespace, Name: volume.Name, Labels: volume.Labels}
		claim.Spec = corev1.PersistentVolumeClaimSpec{
			StorageClassName: &className, Resources: *storage.Resources.DeepCopy(),
			AccessModes: profile.Status.ClaimPropertySets[0].AccessModes,
			VolumeMode:  profile.Status.ClaimPropertySets[0].VolumeMode,
		}
		if slices.Contains(storage.AccessModes, corev1.ReadWriteMany) && !slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) {
			volume.Status.Phase = cdiv1beta1.Pending
			return stall(volume, cdiv1beta1.DataVolumeBound, "Pending", "the storage cannot provision ReadWriteMany")
		}
		if isFilesystem(claim) {
			add(claim.Spec.Resources.Requests, corev1.ResourceStorage, requestedSize(volume).Value()*overheadPercent/100)
		}
		err := s.createOwned(ctx, volume, claim)
		if apierrors.IsForbidden(err) {
			volume.Status.Phase = cdiv1beta1.Pending
			return stall(volume, cdiv1beta1.DataVolumeBound, reasonExceededQuota, err.Error())
		} else if err != nil {
			return reconcile.Result{}, err
		}
	}

	host := claim.Annotations[annotationSelectedNode]
	_, bindNow := volume.Annotations["cdi.kubevirt.io/storage.bind.immediate.requested"]
	if *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer && host == "" && !bindNow {
		volume.Status.Phase = cdiv1beta1.PendingPopulation
		return reconcile.Result{}, nil
	}
	if claim.Status.Phase == corev1.ClaimBound {
		volume.Status.Phase, volume.Status.Progress = cdiv1beta1.Succeeded, "100.0%"
		return reconcile.Result{}, s.removeHelpers(ctx, volume, claim)
	}
	if done, err := s.transfer(ctx, volume, claim); !done {
		return retry, err
	}
	if done, err := s.copySource(ctx, volume, claim); !done {
		return retry, err
	}
	return reconcile.Result{}, client.IgnoreAlreadyExists(s.client.Create(ctx, persistentVolume(claim, host)))
}

func storageOf(volume *cdiv1beta1.DataVolume) cdiv1beta1.StorageSpec {
	return ptr.Deref(volume.Spec.Storage, cdiv1beta1.StorageSpec{})
}

func requestedSize(volume *cdiv1beta1.DataVolume) *resource.Quantity {
	requests := storageOf(volume).Resources.Requests
	return requests.Storage()
}

func isFilesystem(claim *corev1.PersistentVolumeClaim) bool {
	return ptr.Deref(claim.Spec.VolumeMode, "") != corev1.PersistentVolumeBlock
}

// DefaultStorageClass serves the volumes that name no class.
const DefaultStorageClass = "ceph-block"

// persistentVolume is left to kube-controller-manager to bind. One that was made for a host is usable only there.
func persistentVolume(claim *corev1.PersistentVolumeClaim, host string) *corev1.PersistentVolume {
	volume := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "pvc-" + string(claim.UID)},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:         claim.Spec.Resources.Requests,
			AccessModes:      claim.Spec.AccessModes,
			VolumeMode:       claim.Spec.VolumeMode,
			StorageClassName: *claim.Spec.StorageClassName,
			ClaimRef:         &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: Provisioner, VolumeHandle: string(claim.UID)},
			},
		},
	}
	if host != "" {
		volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
			MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{host}},
			},
		}}}}
	}
	return volume
}

func (s *Simulator) reclaimVolume(ctx context.Context, volume *corev1.PersistentVolume) (reconcile.Result, error) {
	if volume.Status.Phase != corev1.VolumeReleased || volume.DeletionTimestamp != nil {
		return reconcile.Result{}, nil
	}
	if s.Hypervisor != nil {
		if err := s.Hypervisor.RemoveDisks(volume.Spec.ClaimRef.UID); err != nil {
			return reconcile.Result{}, err
		}
	}
	return reconcile.Result{}, client.IgnoreNotFound(s.client.Delete(ctx, volume))
}
