package volumepolicy

import (
	"cmp"
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// records holds one for each volume, by its name in the provider cluster.
type records map[string]providercluster.VolumeRecord

// add lets the careful record win where two objects of the shoot name one volume.
func (r records) add(name string, record providercluster.VolumeRecord) {
	if other, found := r[name]; name != "" && (!found || other.IsDisposable()) {
		r[name] = record
	}
}

// isSpared reports whether gardenlet leaves an object alone when it deletes a shoot.
func isSpared(object metav1.Object) bool {
	return object.GetLabels()[v1beta1constants.ShootNoCleanup] == "true" ||
		object.GetLabels()[v1beta1constants.GardenRole] == v1beta1constants.GardenRoleSystemComponent
}

func sparedAmong(objects []metav1.PartialObjectMetadata) sets.Set[types.NamespacedName] {
	spared := sets.New[types.NamespacedName]()
	for i := range objects {
		if isSpared(&objects[i]) {
			spared.Insert(client.ObjectKeyFromObject(&objects[i]))
		}
	}
	return spared
}

func diskRecords(volumes []corev1.PersistentVolume, claims []metav1.PartialObjectMetadata) records {
	// A cache has no order, and a record must not change back and forth.
	slices.SortFunc(volumes, func(a, b corev1.PersistentVolume) int { return cmp.Compare(a.Name, b.Name) })
	result, spared := records{}, sparedAmong(claims)
	for _, volume := range volumes {
		spec := volume.Spec
		if spec.CSI == nil || spec.CSI.Driver != naming.CSIDriverName {
			continue
		}
		reference := ptr.Deref(spec.ClaimRef, corev1.ObjectReference{})
		claim := types.NamespacedName{Namespace: reference.Namespace, Name: reference.Name}
		result.add(spec.CSI.VolumeHandle, providercluster.VolumeRecord{
			Policy: spec.PersistentVolumeReclaimPolicy, Claim: providercluster.ClaimName(claim), Spared: spared.Has(claim),
			Spec: &corev1.PersistentVolumeSpec{
				Capacity: spec.Capacity, AccessModes: spec.AccessModes, VolumeMode: spec.VolumeMode,
				StorageClassName: spec.StorageClassName, MountOptions: spec.MountOptions, NodeAffinity: spec.NodeAffinity,
				PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{FSType: spec.CSI.FSType}},
			},
		})
	}
	return result
}

func snapshotRecords(contents []snapshotv1.VolumeSnapshotContent, snapshots []metav1.PartialObjectMetadata) records {
	slices.SortFunc(contents, func(a, b snapshotv1.VolumeSnapshotContent) int { return cmp.Compare(a.Name, b.Name) })
	result, spared := records{}, sparedAmong(snapshots)
	for _, content := range contents {
		if content.Spec.Driver != naming.CSIDriverName {
			continue
		}
		handle := cmp.Or(content.Spec.Source.SnapshotHandle,
			ptr.Deref(content.Status, snapshotv1.VolumeSnapshotContentStatus{}).SnapshotHandle)
		snapshot := types.NamespacedName{Namespace: content.Spec.VolumeSnapshotRef.Namespace, Name: content.Spec.VolumeSnapshotRef.Name}
		result.add(ptr.Deref(handle, ""), providercluster.VolumeRecord{
			Policy: corev1.PersistentVolumeReclaimPolicy(content.Spec.DeletionPolicy),
			Claim:  providercluster.ClaimName(snapshot),
			// gardenlet deletes each by its own labels, and either takes the data with it.
			Spared: spared.Has(snapshot) && isSpared(&content),
		})
	}
	return result
}
