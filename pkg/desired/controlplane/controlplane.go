// Package controlplane builds a shoot's cloud controller manager and CSI driver, in the seed and in the shoot.
package controlplane

import (
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/utils"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// The names of our images in the image vector. Each of upstream's is also the name of its container.
const (
	imageCloudController    = naming.CloudControllerProgram
	imageCSIDriver          = naming.CSIDriverProgram
	imageProvisioner        = "csi-provisioner"
	imageAttacher           = "csi-attacher"
	imageResizer            = "csi-resizer"
	imageSnapshotter        = "csi-snapshotter"
	imageSnapshotController = "csi-snapshot-controller"
	imageRegistrar          = "csi-node-driver-registrar"
	imageLivenessProbe      = "csi-liveness-probe"
)

// AllImages returns the names of the images that a ControlPlane needs.
func AllImages() []string {
	return append([]string{imageCloudController, imageCSIDriver, imageRegistrar, imageLivenessProbe}, csiControllerImages()...)
}

func csiControllerImages() []string {
	return []string{imageProvisioner, imageAttacher, imageResizer, imageSnapshotter, imageSnapshotController}
}

// ShootAccessNames returns the programs that reach the shoot from the seed, each with a service account of its name.
func ShootAccessNames() []string {
	return append([]string{CloudControllerName}, csiControllerImages()...)
}

// ControlPlane builds the cloud controller manager and the CSI driver of one shoot.
type ControlPlane struct {
	Owner    v1alpha1.Owner
	Config   *v1alpha1.ControlPlaneConfig
	Networks []v1alpha1.NetworkStatus
	// IPFamilies are the shoot's. Default: IPv4.
	IPFamilies []corev1.IPFamily
	// VolumeTypes are those that get a StorageClass.
	VolumeTypes []gardencorev1beta1.VolumeType
	// HasVolumes keeps the CSI driver of a shoot that has switched storage off.
	HasVolumes bool
	// Profile gives the settings for load balancers and volume types. It may be empty.
	Profile     shootpkg.Profile
	Credentials credentials.Credentials
	// Images maps each of AllImages to a reference.
	Images map[string]string

	SeedNamespace string
	// GenericKubeconfig names the Secret with which pods in the seed reach the shoot.
	GenericKubeconfig string
	// Replicas is 0 in hibernation.
	Replicas int32
}

func (c ControlPlane) hasCSIDriver() bool {
	return shootpkg.HasStorage(c.Config) || c.HasVolumes
}

// SeedObjects returns what runs in the shoot's namespace of the seed.
func (c ControlPlane) SeedObjects() ([]client.Object, error) {
	secret, err := c.providerSecret()
	if err != nil {
		return nil, err
	}
	// The programs read their configuration once, so a change must restart them.
	checksum := map[string]string{"checksum/secret-" + secret.Name: utils.ComputeSecretChecksum(secret.Data)}
	objects := append(c.cloudController(checksum), secret)
	if !c.hasCSIDriver() {
		return objects, nil
	}
	return slices.Concat(objects, c.csiController(checksum), c.snapshotController()), nil
}

// ShootObjects returns the permissions of the programs in the seed, and what runs in the shoot itself.
func (c ControlPlane) ShootObjects() ([]client.Object, error) {
	if !c.hasCSIDriver() {
		return cloudControllerRBAC(), nil
	}
	return slices.Concat(cloudControllerRBAC(), csiRBAC(), c.csiNode()), nil
}
