package controlplane

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// CloudControllerName names the cloud controller manager's Deployment.
const CloudControllerName = "cloud-controller-manager"

const cloudControllerPort = 10258

func (c ControlPlane) cloudController(providerChecksum map[string]string) []client.Object {
	container := c.container(imageCloudController, []corev1.VolumeMount{providerMount, shootAccessMount(CloudControllerName)},
		"--cloud-provider=kubevirt",
		"--cloud-config="+providerMountPath+"/"+cloudConfigKey,
		"--concurrent-service-syncs=10",
		"--kube-api-qps=100", "--kube-api-burst=200",
		"--kubeconfig="+gardenerutils.PathGenericKubeconfig,
		"--authentication-kubeconfig="+gardenerutils.PathGenericKubeconfig,
		"--authorization-kubeconfig="+gardenerutils.PathGenericKubeconfig,
		"--leader-elect=true",
		fmt.Sprintf("--secure-port=%d", cloudControllerPort),
		"--v=2",
	)
	if settings := c.Config.CloudControllerManager; settings != nil && len(settings.FeatureGates) > 0 {
		var gates []string
		for _, name := range slices.Sorted(maps.Keys(settings.FeatureGates)) {
			gates = append(gates, fmt.Sprintf("%s=%t", name, settings.FeatureGates[name]))
		}
		container.Args = append(container.Args, "--feature-gates="+strings.Join(gates, ","))
	}
	container.Name = CloudControllerName
	container.Env = []corev1.EnvVar{FrugalHeap}
	container.Ports = []corev1.ContainerPort{{Name: metricsPortName, ContainerPort: cloudControllerPort}}
	container.LivenessProbe = livenessProbe(cloudControllerPort, corev1.URISchemeHTTPS, 3)

	return append(c.seedWorkload(workload{
		name: CloudControllerName, containers: []corev1.Container{container}, providerChecksum: providerChecksum,
	}),
		c.monitoring()...)
}
