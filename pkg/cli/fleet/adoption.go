package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	volumehelpers "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// Adoption gives a kept volume to a shoot.
type Adoption struct {
	Volume Volume
	Shoot  *gardencorev1beta1.Shoot
	// Claim names the PersistentVolumeClaim or VolumeSnapshot to print. Default: the one that it had.
	Claim types.NamespacedName
	// Mode is needed for a disk that its shoot has never reported on.
	Mode corev1.PersistentVolumeMode
}

// Adopt relabels the volume, and returns the objects that make it usable in the shoot. It can be repeated.
func (a Adoption) Adopt(ctx context.Context, api *providercluster.Client) ([]runtime.Object, error) {
	objects, err := a.objects()
	if err != nil {
		return nil, err
	}
	owner := naming.OwnerOf(a.Shoot)
	scope, err := api.ScopeIn(api.Namespace(), owner)
	if err != nil || naming.Owns(owner, &a.Volume.metadata) {
		return objects, err
	}
	if a.Shoot.DeletionTimestamp != nil {
		return nil, fmt.Errorf("the Shoot %s is being deleted", a.Shoot.Name)
	}
	ofShoot := client.ListOptions{Namespace: api.Namespace(), LabelSelector: labels.SelectorFromSet(naming.OwnerLabels(owner))}
	present, err := api.OwnedObjects(ctx, ofShoot)
	if err == nil && !slices.ContainsFunc(present, func(object providercluster.OwnedObject) bool { return !object.IsClaim }) {
		err = fmt.Errorf("the Shoot %s has nothing in the provider namespace %s; only a shoot of that namespace can use %s, "+
			"once it has a node", a.Shoot.Name, api.Namespace(), a.Volume.Name)
	}
	if err := cmp.Or(err, checkUnused(ctx, api, []Volume{a.Volume})); err != nil {
		return nil, err
	}
	return objects, scope.AdoptVolume(ctx, &a.Volume.metadata)
}

func (a Adoption) objects() ([]runtime.Object, error) {
	claim := cmp.Or(a.Claim, types.NamespacedName(a.Volume.record.Claim),
		types.NamespacedName{Namespace: metav1.NamespaceDefault, Name: a.Volume.Name})
	if a.Volume.Kind == providercluster.Snapshots.Kind {
		return snapshotObjects(a.Volume.Name, claim), nil
	}
	spec := ptr.Deref(a.Volume.record.Spec.DeepCopy(), corev1.PersistentVolumeSpec{})
	switch mode := ptr.Deref(spec.VolumeMode, ""); {
	case mode == "" && a.Mode == "":
		// A node formats a disk on which it finds no file system.
		return nil, fmt.Errorf("it is not known whether %s holds a file system; pass --volume-mode Filesystem or Block", a.Volume.Name)
	case mode == "":
		spec.VolumeMode = &a.Mode
	case a.Mode != "" && a.Mode != mode:
		return nil, fmt.Errorf("--volume-mode: %s was used as %s", a.Volume.Name, mode)
	}
	if len(spec.AccessModes) == 0 {
		spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	}
	size := corev1.ResourceList{corev1.ResourceStorage: a.Volume.Size}
	return []runtime.Object{
		&corev1.PersistentVolume{
			TypeMeta: naming.TypeMeta(corev1.SchemeGroupVersion, "PersistentVolume"),
			ObjectMeta: metav1.ObjectMeta{
				// Without this, no provisioner deletes the disk, also if the policy becomes Delete.
				Name: a.Volume.Name, Annotations: map[string]string{volumehelpers.AnnDynamicallyProvisioned: naming.CSIDriverName},
			},
			// The team can write the record, so only these fields are taken from it.
			Spec: corev1.PersistentVolumeSpec{
				Capacity: size, AccessModes: spec.AccessModes, VolumeMode: spec.VolumeMode,
				StorageClassName: spec.StorageClassName, MountOptions: spec.MountOptions, NodeAffinity: spec.NodeAffinity,
				PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimRetain,
				ClaimRef:                      &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name},
				PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{
					Driver: naming.CSIDriverName, VolumeHandle: a.Volume.Name,
					FSType: ptr.Deref(spec.CSI, corev1.CSIPersistentVolumeSource{}).FSType,
					// The node plugin finds the disk by its serial.
					VolumeAttributes: map[string]string{
						naming.CSIBusAttribute: string(kubevirtv1.DiskBusSCSI), naming.CSISerialAttribute: string(a.Volume.metadata.UID),
					},
				}},
			},
		},
		&corev1.PersistentVolumeClaim{
			TypeMeta:   naming.TypeMeta(corev1.SchemeGroupVersion, "PersistentVolumeClaim"),
			ObjectMeta: metav1.ObjectMeta{Namespace: claim.Namespace, Name: claim.Name},
			Spec: corev1.PersistentVolumeClaimSpec{
				VolumeName: a.Volume.Name, StorageClassName: &spec.StorageClassName, AccessModes: spec.AccessModes,
				VolumeMode: spec.VolumeMode, Resources: corev1.VolumeResourceRequirements{Requests: size},
			},
		},
	}, nil
}

func snapshotObjects(name string, snapshot types.NamespacedName) []runtime.Object {
	return []runtime.Object{
		&snapshotv1.VolumeSnapshotContent{
			TypeMeta: naming.TypeMeta(snapshotv1.SchemeGroupVersion, "VolumeSnapshotContent"), ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: snapshotv1.VolumeSnapshotContentSpec{
				Driver: naming.CSIDriverName, DeletionPolicy: snapshotv1.VolumeSnapshotContentRetain,
				Source:            snapshotv1.VolumeSnapshotContentSource{SnapshotHandle: &name},
				VolumeSnapshotRef: corev1.ObjectReference{Namespace: snapshot.Namespace, Name: snapshot.Name},
			},
		},
		&snapshotv1.VolumeSnapshot{
			TypeMeta:   naming.TypeMeta(snapshotv1.SchemeGroupVersion, "VolumeSnapshot"),
			ObjectMeta: metav1.ObjectMeta{Namespace: snapshot.Namespace, Name: snapshot.Name},
			Spec:       snapshotv1.VolumeSnapshotSpec{Source: snapshotv1.VolumeSnapshotSource{VolumeSnapshotContentName: &name}},
		},
	}
}
