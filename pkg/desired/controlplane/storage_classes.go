package controlplane

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"strconv"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	storagev1 "k8s.io/api/storage/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// snapshotCRDs are generated from the types of the external-snapshotter module.
//
//go:embed crds/*.yaml
var snapshotCRDs embed.FS

// ShootCRDs returns the CRDs of volume snapshots.
func (c ControlPlane) ShootCRDs() ([]client.Object, error) {
	if !c.hasCSIDriver() {
		return nil, nil
	}
	files, err := fs.Glob(snapshotCRDs, "crds/*.yaml")
	if err != nil {
		return nil, err
	}
	var crds []client.Object
	for _, file := range files {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		data, err := snapshotCRDs.ReadFile(file)
		if err := errors.Join(err, yaml.UnmarshalStrict(data, crd)); err != nil {
			return nil, err
		}
		crd.Annotations = map[string]string{
			// An API server refuses a CRD in a k8s.io group without it.
			apiextensionsv1.KubeAPIApprovedAnnotation: "https://github.com/kubernetes-csi/external-snapshotter/pull/814",
			// Switching storage off must not delete the shoot's snapshots with their CRDs.
			resourcesv1alpha1.KeepObject: "true",
		}
		crds = append(crds, crd)
	}
	return crds, nil
}

// StorageClasses returns a StorageClass per volume type, and the classes of their snapshots.
func (c ControlPlane) StorageClasses() ([]client.Object, error) {
	if !shootpkg.HasStorage(c.Config) || len(c.VolumeTypes) == 0 {
		return nil, nil
	}
	storage, defaultType := ptr.Deref(c.Config.Storage, v1alpha1.StorageConfig{}), ""
	if ptr.Deref(storage.ManagedDefaultStorageClass, true) {
		defaultType = cmp.Or(storage.DefaultVolumeType, c.VolumeTypes[0].Name)
	}
	classMeta := func(name, defaultAnnotation string, isDefault bool) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: name, Annotations: map[string]string{
			defaultAnnotation:                       strconv.FormatBool(isDefault),
			resourcesv1alpha1.DeleteOnInvalidUpdate: "true", // a class's parameters are immutable
		}}
	}

	snapshotClass := func(name, providerClass string, isDefault bool) client.Object {
		class := &snapshotv1.VolumeSnapshotClass{
			ObjectMeta:     classMeta(name, "snapshot.storage.kubernetes.io/is-default-class", isDefault),
			Driver:         naming.CSIDriverName,
			DeletionPolicy: snapshotv1.VolumeSnapshotContentDelete,
		}
		if providerClass != "" {
			class.Parameters = map[string]string{naming.CSISnapshotClassParameter: providerClass}
		}
		return class
	}
	var classes []client.Object
	bound, sharedSnapshotClass := c.Profile.BoundClasses(), c.snapshotClassOf(c.VolumeTypes[0])
	for _, volumeType := range c.VolumeTypes {
		var binding *storagev1.VolumeBindingMode
		if _, isBound := bound[volumeType.Class]; isBound { // the pod's node says where the volume is
			binding = new(storagev1.VolumeBindingWaitForFirstConsumer)
		}
		settings := shootpkg.VolumeExtension(c.Profile.Config, volumeType.Name)
		providerClass := settings.SnapshotClass
		if providerClass != "" {
			classes = append(classes, snapshotClass(naming.Name(volumeType.Name, "snapshots"), providerClass, false))
		}
		if providerClass != sharedSnapshotClass {
			sharedSnapshotClass = ""
		}
		classes = append(classes, &storagev1.StorageClass{
			ObjectMeta: classMeta(volumeType.Name,
				"storageclass.kubernetes.io/is-default-class", volumeType.Name == defaultType),
			Provisioner: naming.CSIDriverName,
			Parameters: map[string]string{
				naming.CSIClassParameter: volumeType.Class, naming.CSIBusAttribute: string(kubevirtv1.DiskBusSCSI),
			},
			ReclaimPolicy:        optional.UnlessZero(settings.ReclaimPolicy),
			AllowVolumeExpansion: new(ptr.Deref(settings.AllowVolumeExpansion, true)),
			VolumeBindingMode:    binding,
		})
	}
	// A driver has one default class, which must do for all volume types.
	return append(classes, snapshotClass("default", sharedSnapshotClass, true)), nil
}

func (c ControlPlane) snapshotClassOf(volumeType gardencorev1beta1.VolumeType) string {
	return shootpkg.VolumeExtension(c.Profile.Config, volumeType.Name).SnapshotClass
}
