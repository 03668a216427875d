package controlplanebuilder

import (
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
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

func (c ControlPlane) csiController(providerChecksum map[string]string) ([]client.Object, error) {
	classes := sets.New[string]()
	for _, volumeType := range c.VolumeTypes {
		classes.Insert(volumeType.Class)
	}
	enforcement, err := yaml.Marshal(classEnforcement{
		AllowList: sets.List(classes),
		// The empty name admits snapshots of the provider's default class. allowDefault would too, but would also
		// open the provider's default storage class.
		StorageSnapshotMapping: []snapshotMapping{{StorageClasses: sets.List(classes), VolumeSnapshotClasses: []string{""}}},
	})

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
	return c.seedWorkload(workload{
		name: "csi-driver-controller",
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

// csiNode returns the node plugin. It has no credentials for the provider cluster.
func (c ControlPlane) csiNode() []client.Object {
	const pluginDir = kubeletDir + "/plugins/" + naming.CSIDriverName
	driver := c.container(imageCSIDriver, []corev1.VolumeMount{
		socketMount,
		{Name: "kubelet", MountPath: kubeletDir, MountPropagation: new(corev1.MountPropagationBidirectional)},
		{Name: "dev", MountPath: "/dev", MountPropagation: new(corev1.MountPropagationHostToContainer)},
		{Name: "udev", MountPath: "/run/udev", ReadOnly: true}, // where it finds a disk by its serial
	}, "--endpoint=unix://"+csiSocket, "--node-name=$(NODE_NAME)",
		"--run-controller-service=false", "--run-node-service=true", "--v=2")
	driver.Env = []corev1.EnvVar{
		{Name: "NODE_NAME", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "spec.nodeName"}}},
	}
	driver.SecurityContext = &corev1.SecurityContext{Privileged: new(true)}
	driver.LivenessProbe = livenessProbe(csiHealthPort, corev1.URISchemeHTTP, csiProbeFailures)

	hostPath := func(name, path string, kind corev1.HostPathType) corev1.Volume {
		return corev1.Volume{
			Name: name, VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path, Type: &kind}},
		}
	}
	named := metav1.ObjectMeta{Name: csiNodeName, Namespace: metav1.NamespaceSystem,
		Labels: labels.Merge(workloadLabels(csiNodeName), labels.Set{
			v1beta1constants.LabelNodeCriticalComponent: "true",
		})}
	daemonSet := &appsv1.DaemonSet{ObjectMeta: named, Spec: appsv1.DaemonSetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: workloadLabels(csiNodeName)},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{
				Labels: named.Labels,
				Annotations: map[string]string{
					v1beta1constants.AnnotationPrefixWaitForCSINode + naming.Type: naming.CSIDriverName,
				},
			},
			Spec: corev1.PodSpec{
				ServiceAccountName: csiNodeName,
				PriorityClassName:  "system-node-critical",
				// It must come up before the node counts as usable, so it depends on neither the pod network nor its DNS.
				HostNetwork: true,
				DNSPolicy:   corev1.DNSDefault,
				Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
				SecurityContext: &corev1.PodSecurityContext{
					SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
				},
				Containers: []corev1.Container{
					driver,
					c.container(imageRegistrar,
						[]corev1.VolumeMount{socketMount, {Name: "registration", MountPath: "/registration"}},
						"--csi-address="+csiSocket, "--kubelet-registration-path="+pluginDir+"/csi.sock"),
					c.container(imageLivenessProbe, []corev1.VolumeMount{socketMount}, "--csi-address="+csiSocket),
				},
				Volumes: []corev1.Volume{
					hostPath(socketMount.Name, pluginDir, corev1.HostPathDirectoryOrCreate),
					hostPath("registration", kubeletDir+"/plugins_registry", corev1.HostPathDirectory),
					hostPath("kubelet", kubeletDir, corev1.HostPathDirectory),
					hostPath("dev", "/dev", corev1.HostPathDirectory),
					hostPath("udev", "/run/udev", corev1.HostPathDirectory),
				},
			},
		},
	}}
	return []client.Object{
		daemonSet,
		// gardener-resource-manager mounts a short-lived token instead.
		&corev1.ServiceAccount{
			ObjectMeta:                   metav1.ObjectMeta{Name: csiNodeName, Namespace: metav1.NamespaceSystem},
			AutomountServiceAccountToken: new(false),
		},
		&storagev1.CSIDriver{ObjectMeta: metav1.ObjectMeta{Name: naming.CSIDriverName}, Spec: storagev1.CSIDriverSpec{
			AttachRequired: new(true), PodInfoOnMount: new(true),
			FSGroupPolicy: new(storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy),
		}},
	}
}
