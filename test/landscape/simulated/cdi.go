package simulated

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
)

const (
	// Provisioner is the provisioner of the simulated storage classes.
	Provisioner = "simulated.example.com"
	// MissingImage makes an import fail with a 404, wherever it stands in the image's URL.
	MissingImage = "missing"

	reasonExceededQuota = "ErrExceededQuota"
	reasonImportError   = "Error"
)

// reconcileDataVolume does what CDI and a storage provisioner do.
func (s *Simulator) reconcileDataVolume(ctx context.Context, volume *cdiv1beta1.DataVolume) (reconcile.Result, error) {
	if volume.DeletionTimestamp != nil || volume.Status.Phase == cdiv1beta1.Succeeded {
		return reconcile.Result{}, nil
	}
	before := volume.DeepCopy()
	volume.Status = cdiv1beta1.DataVolumeStatus{}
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
	className := ptr.Deref(volume.Spec.Storage.StorageClassName, DefaultStorageClass)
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
			StorageClassName: &className, Resources: volume.Spec.Storage.Resources,
			AccessModes: profile.Status.ClaimPropertySets[0].AccessModes,
			VolumeMode:  profile.Status.ClaimPropertySets[0].VolumeMode,
		}
		err := s.createOwned(ctx, volume, claim)
		if apierrors.IsForbidden(err) {
			volume.Status.Phase = cdiv1beta1.Pending
			return stall(volume, cdiv1beta1.DataVolumeBound, reasonExceededQuota, err.Error())
		} else if err != nil {
			return reconcile.Result{}, err
		}
	}

	host := claim.Annotations["volume.kubernetes.io/selected-node"]
	_, bindNow := volume.Annotations["cdi.kubevirt.io/storage.bind.immediate.requested"]
	if *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer && host == "" && !bindNow {
		volume.Status.Phase = cdiv1beta1.PendingPopulation
		return reconcile.Result{}, nil
	}
	if done, result := s.transfer(ctx, volume); !done {
		return result, nil
	}
	if claim.Status.Phase == corev1.ClaimBound {
		volume.Status.Phase, volume.Status.Progress = cdiv1beta1.Succeeded, "100.0%"
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, client.IgnoreAlreadyExists(s.client.Create(ctx, persistentVolume(claim, host)))
}

// transfer reports whether the volume's content is there. A clone waits for its source, for ever if need be.
func (s *Simulator) transfer(ctx context.Context, volume *cdiv1beta1.DataVolume) (bool, reconcile.Result) {
	fail := func(message string) (bool, reconcile.Result) {
		result, _ := stall(volume, cdiv1beta1.DataVolumeRunning, reasonImportError, message)
		return false, result
	}
	volume.Status.Phase = cdiv1beta1.ImportInProgress
	switch from := volume.Spec.Source; {
	case from.PVC != nil:
		original := &cdiv1beta1.DataVolume{}
		volume.Status.Phase = cdiv1beta1.CloneScheduled
		if !s.find(ctx, from.PVC.Namespace, from.PVC.Name, original) || original.Status.Phase != cdiv1beta1.Succeeded {
			return false, retry
		}
		if volume.Spec.Storage.Resources.Requests.Storage().Cmp(*original.Spec.Storage.Resources.Requests.Storage()) < 0 {
			return fail("target resources requests storage size is smaller than the source")
		}
		volume.Status.Phase = cdiv1beta1.CloneInProgress
	case from.HTTP != nil && from.HTTP.SecretRef != "" && !s.find(ctx, volume.Namespace, from.HTTP.SecretRef, &corev1.Secret{}),
		from.Registry != nil && from.Registry.SecretRef != nil &&
			!s.find(ctx, volume.Namespace, *from.Registry.SecretRef, &corev1.Secret{}):
		return false, retry // the importer's pod cannot start
	case from.HTTP != nil && strings.Contains(from.HTTP.URL, MissingImage):
		return fail("Unable to connect to http data source: expected status code 200, got 404. Status: 404 Not Found")
	case from.HTTP != nil && s.Hypervisor != nil:
		if _, err := guests.VariantOf(from.HTTP.URL); err != nil {
			return fail(err.Error())
		}
	}
	_, held := s.heldVolumes.Load(volume.Namespace)
	return !held, retry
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
	return reconcile.Result{}, client.IgnoreNotFound(s.client.Delete(ctx, volume))
}
