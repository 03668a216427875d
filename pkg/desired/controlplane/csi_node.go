package controlplane

import (
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

const (
	csiNodeName = "csi-driver-node"
	kubeletDir  = "/var/lib/kubelet"
)

// csiNode returns the node plugin. It has no credentials for the provider cluster. Gardener keeps a node tainted until
// the plugin runs there.
func (c ControlPlane) csiNode() []client.Object {
	return []client.Object{
		c.csiNodeDaemonSet(),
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

func (c ControlPlane) csiNodeDaemonSet() *appsv1.DaemonSet {
	const name, pluginDir = csiNodeName, kubeletDir + "/plugins/" + naming.CSIDriverName
	driver := c.csiDriver([]corev1.VolumeMount{
		{Name: "kubelet", MountPath: kubeletDir, MountPropagation: new(corev1.MountPropagationBidirectional)},
		{Name: "dev", MountPath: "/dev", MountPropagation: new(corev1.MountPropagationHostToContainer)},
	}, "node", "--provider-namespace="+c.Credentials.Namespace, "--node-name=$(NODE_NAME)")
	driver.Env = []corev1.EnvVar{
		{Name: "NODE_NAME", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "spec.nodeName"}}},
	}
	driver.SecurityContext = &corev1.SecurityContext{Privileged: new(true), RunAsUser: new(int64(0)), RunAsGroup: new(int64(0))}

	hostPath := func(name, path string, kind corev1.HostPathType) corev1.Volume {
		return corev1.Volume{
			Name: name, VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path, Type: &kind}},
		}
	}
	named := metav1.ObjectMeta{Name: name, Namespace: metav1.NamespaceSystem,
		Labels: labels.Merge(workloadLabels(name), labels.Set{
			v1beta1constants.LabelNodeCriticalComponent: "true",
		})}
	return &appsv1.DaemonSet{ObjectMeta: named, Spec: appsv1.DaemonSetSpec{
		Selector: &metav1.LabelSelector{MatchLabels: workloadLabels(name)},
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
				},
			},
		},
	}}
}
