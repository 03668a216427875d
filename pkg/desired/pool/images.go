package pool

import (
	"cmp"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

const (
	// annotationBindNow makes CDI fill a volume that no VM will ever mount, also on WaitForFirstConsumer storage.
	annotationBindNow = "cdi.kubevirt.io/storage.bind.immediate.requested"
	// annotationDeleteWhenDone opts out of the collection of finished DataVolumes that CDI offers before v1.62.
	annotationDeleteWhenDone = "cdi.kubevirt.io/storage.deleteAfterCompletion"
)

// CachedImages returns the DataVolumes that root disks are cloned from, each once.
func CachedImages(shoot *shootpkg.Shoot) []*cdiv1beta1.DataVolume {
	var images []*cdiv1beta1.DataVolume
	seen := sets.New[string]()
	for _, pool := range shoot.Pools {
		if image := cachedImage(shoot, pool); image != nil && !seen.Has(image.Name) {
			seen.Insert(image.Name)
			images = append(images, image)
		}
	}
	return images
}

// cachedImage returns nil for a pool that uses no cache. A DataVolume's spec is immutable, so its name covers all of it.
func cachedImage(shoot *shootpkg.Shoot, pool *shootpkg.Pool) *cdiv1beta1.DataVolume {
	// On bound storage the copy would lie on one host or in one zone, and no machine could start while that is away.
	if pool.Config.DisablePreAllocatedDataVolumes || pool.Image.DataSource != nil || pool.RootDiskIsBound {
		return nil
	}
	image, disk := pool.Image, pool.Disks[0]
	disk.Size = shootpkg.Bytes(ptr.Deref(image.Size, disk.Size))
	name := naming.Name(shoot.Owner.TechnicalID, "image",
		naming.ShortHash(image.Name, image.Version, image.SourceURL, image.SecretName,
			image.CertConfigMapName, disk.StorageClass, disk.Size.String()))

	volume := &cdiv1beta1.DataVolume{
		TypeMeta:   naming.TypeMeta(cdiv1beta1.SchemeGroupVersion, "DataVolume"),
		ObjectMeta: naming.ObjectMeta(name, shoot.Namespace, shoot.Owner, map[string]string{naming.LabelImage: "true"}),
		Spec:       cdiv1beta1.DataVolumeSpec{Source: importSource(image), Storage: storage(disk)},
	}
	volume.Annotations = map[string]string{annotationBindNow: "true", annotationDeleteWhenDone: "false"}
	return volume
}

func importSource(image v1alpha1.MachineImage) *cdiv1beta1.DataVolumeSource {
	if location, err := url.Parse(image.SourceURL); err == nil && location.Scheme == cdiv1beta1.RegistrySchemeDocker {
		return &cdiv1beta1.DataVolumeSource{Registry: &cdiv1beta1.DataVolumeSourceRegistry{
			URL: &image.SourceURL, SecretRef: optional.UnlessZero(image.SecretName),
			CertConfigMap: optional.UnlessZero(image.CertConfigMapName),
		}}
	}
	return &cdiv1beta1.DataVolumeSource{
		HTTP: &cdiv1beta1.DataVolumeSourceHTTP{
			URL: image.SourceURL, SecretRef: image.SecretName, CertConfigMap: image.CertConfigMapName,
		},
	}
}

// storage leaves access and volume mode to the class's StorageProfile.
func storage(disk shootpkg.Disk) *cdiv1beta1.StorageSpec {
	return &cdiv1beta1.StorageSpec{
		StorageClassName: optional.UnlessZero(disk.StorageClass),
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: disk.Size}},
	}
}

func volumeSpec(shoot *shootpkg.Shoot, pool *shootpkg.Pool, disk shootpkg.Disk) cdiv1beta1.DataVolumeSpec {
	spec := cdiv1beta1.DataVolumeSpec{Storage: storage(disk)}
	cached := cachedImage(shoot, pool)
	switch {
	case disk.Name != naming.RootDisk:
		spec.Source = &cdiv1beta1.DataVolumeSource{Blank: &cdiv1beta1.DataVolumeBlankImage{}}
	case pool.Image.DataSource != nil:
		from := pool.Image.DataSource
		spec.SourceRef = &cdiv1beta1.DataVolumeSourceRef{
			Kind: cdiv1beta1.DataVolumeDataSource, Namespace: new(cmp.Or(from.Namespace, shoot.Namespace)), Name: from.Name,
		}
	case cached != nil:
		spec.Source = &cdiv1beta1.DataVolumeSource{
			PVC: &cdiv1beta1.DataVolumeSourcePVC{Namespace: cached.Namespace, Name: cached.Name},
		}
	default:
		spec.Source = importSource(pool.Image)
	}
	return spec
}
