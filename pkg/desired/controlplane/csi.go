package controlplane

import (
	"maps"
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

const (
	csiSocket     = "/csi/csi.sock"
	csiHealthPort = 9808
	csiNodeName   = "csi-driver-node"
	kubeletDir    = "/var/lib/kubelet"
	// csiProbeFailures is generous, as the driver reports itself unhealthy whenever an API server is down.
	csiProbeFailures = 30
)

var socketMount = corev1.VolumeMount{Name: "socket", MountPath: "/csi"}

// classEnforcement is the CSI driver's list of the provider's classes that a shoot may use.
type (
	classEnforcement struct {
		AllowAll               bool              `json:"allowAll"`
		AllowDefault           bool              `json:"allowDefault"`
		AllowList              []string          `json:"allowList"`
		StorageSnapshotMapping []snapshotMapping `json:"storageSnapshotMapping"`
	}
	snapshotMapping struct {
		StorageClasses        []string `json:"storageClasses"`
		VolumeSnapshotClasses []string `json:"volumeSnapshotClasses"`
	}
)

// classEnforcement has one mapping for each class, as the driver reads only the first that names it.
func (c ControlPlane) classEnforcement() (enforcement classEnforcement) {
	snapshotClasses := map[string]sets.Set[string]{}
	for _, volumeType := range c.VolumeTypes {
		// The empty name admits snapshots of the provider's default class. allowDefault would too, but would also
		// open the provider's default storage class.
		snapshotClasses[volumeType.Class] = sets.New("", c.snapshotClassOf(volumeType)).Union(snapshotClasses[volumeType.Class])
	}
	enforcement.AllowList = slices.Sorted(maps.Keys(snapshotClasses))
	for _, class := range enforcement.AllowList {
		enforcement.StorageSnapshotMapping = append(enforcement.StorageSnapshotMapping,
			snapshotMapping{StorageClasses: []string{class}, VolumeSnapshotClasses: sets.List(snapshotClasses[class])})
	}
	return enforcement
}

func (c ControlPlane) csiController(providerChecksum map[string]string) ([]client.Object, error) {
	enforcement, err := yaml.Marshal(c.classEnforcement())

	// The driver itself only lists snapshot classes in the shoot, which the snapshotter's token may.
	driver := c.container(imageCSIDriver, []corev1.VolumeMount{socketMount, providerMount, shootAccessMount(imageSnapshotter)},
		"--endpoint=unix://"+csiSocket,
		"--infra-cluster-kubeconfig="+providerKubeconfigPath,
		"--infra-cluster-namespace="+c.Credentials.Namespace,
		// The driver refuses volumes that lack any of these, so the set must never grow.
		"--infra-cluster-labels="+labels.Set(naming.OwnerLabels(c.Owner)).String(),
		"--tenant-cluster-kubeconfig="+gardenerutils.PathGenericKubeconfig,
		"--run-controller-service=true", "--run-node-service=false", "--v=2",
	)
	driver.Env = []corev1.EnvVar{{Name: "INFRA_STORAGE_CLASS_ENFORCEMENT", Value: string(enforcement)}}
	driver.LivenessProbe = livenessProbe(csiHealthPort, corev1.URISchemeHTTP, csiProbeFailures)

	sidecar := func(image string, args ...string) corev1.Container {
		// The driver waits up to two minutes for a volume.
		return c.container(image, []corev1.VolumeMount{socketMount, shootAccessMount(image)},
			slices.Concat(leaderInShoot(), []string{"--csi-address=" + csiSocket, "--timeout=3m"}, args)...)
	}
	var nodeSelector map[string]string
	if c.ARMImages[imageCSIDriver] != c.Images[imageCSIDriver] {
		nodeSelector = map[string]string{corev1.LabelArchStable: v1beta1constants.ArchitectureAMD64}
	}
	return c.seedWorkload(workload{
		name:         "csi-driver-controller",
		nodeSelector: nodeSelector,
		containers: []corev1.Container{
			driver,
			sidecar(imageProvisioner, "--default-fstype=ext4", "--retry-interval-max=1m"),
			sidecar(imageAttacher, "--retry-interval-max=1m"),
			sidecar(imageResizer, "--handle-volume-inuse-error=false"),
			sidecar(imageSnapshotter),
			c.container(imageLivenessProbe, []corev1.VolumeMount{socketMount}, "--csi-address="+csiSocket),
		},
		volumes: []corev1.Volume{
			{Name: socketMount.Name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		},
		providerChecksum: providerChecksum,
	}), err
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
