package controlplane

import (
	"path"
	"slices"

	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The names of the CSI controller's Deployment, and of our container in it and in the node plugin.
const (
	CSIControllerName = "csi-driver-controller"
	CSIContainerName  = "csi-driver"
)

const (
	csiSocket     = "/run/csi/csi.sock"
	csiHealthPort = 9808
)

var socketMount = corev1.VolumeMount{Name: "socket", MountPath: path.Dir(csiSocket)}

// providerClasses returns the storage classes that the shoot may use, each with its snapshot classes.
func (c ControlPlane) providerClasses() map[string][]string {
	classes := map[string][]string{}
	for _, volumeType := range c.VolumeTypes {
		classes[volumeType.Class] = sets.List(sets.New(classes[volumeType.Class]...).Insert(c.snapshotClassOf(volumeType)).Delete(""))
	}
	return classes
}

func (c ControlPlane) csiDriver(mounts []corev1.VolumeMount, args ...string) corev1.Container {
	driver := c.container(imageCSIDriver, append([]corev1.VolumeMount{socketMount}, mounts...), append(args, "--socket="+csiSocket)...)
	driver.Name, driver.LivenessProbe = CSIContainerName, livenessProbe(csiHealthPort, corev1.URISchemeHTTP, 10)
	return driver
}

func (c ControlPlane) csiController(providerChecksum map[string]string) []client.Object {
	sidecar := func(image string, args ...string) corev1.Container {
		// The driver waits up to two minutes for a volume. At the default rate, a rollout's volumes would queue for minutes.
		return c.container(image, []corev1.VolumeMount{socketMount, shootAccessMount(image)},
			slices.Concat(leaderInShoot(), []string{"--csi-address=" + csiSocket, "--timeout=3m", "--kube-api-qps=100", "--kube-api-burst=200"}, args)...)
	}
	return c.seedWorkload(workload{
		name: CSIControllerName,
		containers: []corev1.Container{
			c.csiDriver([]corev1.VolumeMount{providerMount}, "controller", "--cloud-config="+providerMountPath+"/"+cloudConfigKey),
			// The driver is told the zone of a claim's node, and nothing for a claim that waits for none.
			sidecar(imageProvisioner, "--default-fstype=ext4", "--retry-interval-max=1m", "--strict-topology", "--immediate-topology=false"),
			sidecar(imageAttacher, "--retry-interval-max=1m"),
			sidecar(imageResizer, "--handle-volume-inuse-error=false", "--retry-interval-max=1m"),
			sidecar(imageSnapshotter),
			c.container(imageLivenessProbe, []corev1.VolumeMount{socketMount}, "--csi-address="+csiSocket),
		},
		volumes: []corev1.Volume{
			{Name: socketMount.Name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		},
		providerChecksum: providerChecksum,
	})
}

func leaderInShoot() []string {
	return []string{
		"--kubeconfig=" + gardenerutils.PathGenericKubeconfig, "--leader-election",
		"--leader-election-namespace=" + metav1.NamespaceSystem,
	}
}

func (c ControlPlane) snapshotController() []client.Object {
	container := c.container(imageSnapshotController,
		[]corev1.VolumeMount{shootAccessMount(imageSnapshotController)}, leaderInShoot()...)
	return c.seedWorkload(workload{name: imageSnapshotController, containers: []corev1.Container{container}})
}
