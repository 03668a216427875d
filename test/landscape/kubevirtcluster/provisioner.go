package kubevirtcluster

import (
	"context"
	"encoding/json"
	"errors"
	"path"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// Provisioner writes what the CSI driver and its sidecars would for one shoot, for the tests that do not run them. It never deletes anything.
type Provisioner struct {
	Provider, Shoot client.Client
	Namespace       string
	Owner           v1alpha1.Owner
}

// Disk creates the disk pvc-NAME, which the shoot knows nothing of.
func (p Provisioner) Disk(ctx context.Context, name string) (*cdiv1beta1.DataVolume, error) {
	disk := &cdiv1beta1.DataVolume{ObjectMeta: naming.ObjectMeta("pvc-"+name, p.Namespace, p.Owner), Spec: cdiv1beta1.DataVolumeSpec{
		Source:  &cdiv1beta1.DataVolumeSource{Blank: &cdiv1beta1.DataVolumeBlankImage{}},
		Storage: &cdiv1beta1.StorageSpec{Resources: corev1.VolumeResourceRequirements{Requests: volumeSize()}},
	}}
	return disk, p.Provider.Create(ctx, disk)
}

func volumeSize() corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
}

// Volume creates that disk with its PersistentVolume, and the claim default/NAME with these labels.
func (p Provisioner) Volume(ctx context.Context, name, class string, policy corev1.PersistentVolumeReclaimPolicy, labels map[string]string) error {
	disk, err := p.Disk(ctx, name)
	if err != nil {
		return err
	}
	modes := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name, Labels: labels},
		Spec: corev1.PersistentVolumeClaimSpec{
			StorageClassName: &class, AccessModes: modes, Resources: corev1.VolumeResourceRequirements{Requests: volumeSize()},
		},
	}
	if err := p.Shoot.Create(ctx, claim); err != nil {
		return err
	}
	return p.Shoot.Create(ctx, &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: disk.Name}, Spec: corev1.PersistentVolumeSpec{
		StorageClassName: class, AccessModes: modes, Capacity: volumeSize(), PersistentVolumeReclaimPolicy: policy,
		ClaimRef: &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID},
		PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{
			Driver: naming.CSIDriverName, VolumeHandle: disk.Name, FSType: "xfs",
			VolumeAttributes: map[string]string{"bus": "scsi", "serial": string(disk.UID)},
		}},
	}})
}

// Snapshot creates the snapshot snapshot-NAME of the disk pvc-NAME, with its VolumeSnapshotContent.
func (p Provisioner) Snapshot(ctx context.Context, name string, policy snapshotv1.DeletionPolicy) error {
	snapshot := &snapshotv1.VolumeSnapshot{ObjectMeta: naming.ObjectMeta("snapshot-"+name, p.Namespace, p.Owner)}
	snapshot.Spec.Source.PersistentVolumeClaimName = new("pvc-" + name)
	return errors.Join(p.Provider.Create(ctx, snapshot), p.Shoot.Create(ctx, &snapshotv1.VolumeSnapshotContent{
		ObjectMeta: metav1.ObjectMeta{Name: snapshot.Name},
		Spec: snapshotv1.VolumeSnapshotContentSpec{
			Driver: naming.CSIDriverName, DeletionPolicy: policy, Source: snapshotv1.VolumeSnapshotContentSource{SnapshotHandle: &snapshot.Name},
			VolumeSnapshotRef: corev1.ObjectReference{Namespace: metav1.NamespaceDefault, Name: name},
		},
	}))
}

// Attach plugs the disk pvc-NAME into a VM.
func (c *Cluster) Attach(ctx context.Context, namespace, vm, name string) error {
	request, err := json.Marshal(kubevirtv1.AddVolumeOptions{
		Name: "pvc-" + name, Disk: &kubevirtv1.Disk{DiskDevice: kubevirtv1.DiskDevice{Disk: &kubevirtv1.DiskTarget{Bus: kubevirtv1.DiskBusSCSI}}},
		VolumeSource: &kubevirtv1.HotplugVolumeSource{DataVolume: &kubevirtv1.DataVolumeSource{Name: "pvc-" + name}},
	})
	if err == nil {
		_, err = c.Kubectl(ctx, request, "replace", "-f", "-", "--raw",
			path.Join("/apis", kubevirtv1.SubresourceGroupName, "v1/namespaces", namespace, "virtualmachines", vm, "addvolume"))
	}
	return err
}
