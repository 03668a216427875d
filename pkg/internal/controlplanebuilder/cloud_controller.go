package controlplanebuilder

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
const CloudControllerName = imageCloudController

const cloudControllerPort = 10258

func (c ControlPlane) cloudController(providerChecksum map[string]string) []client.Object {
	container := c.container(imageCloudController, []corev1.VolumeMount{providerMount, shootAccessMount(imageCloudController)},
		"--cloud-provider=kubevirt",
		"--cloud-config="+providerMountPath+"/"+cloudConfigKey,
		"--cluster-name="+c.Owner.ShootUID,
		// The lifecycle controller would delete the Node of a VM that is only stopped. MCM alone decides that.
		// These are the canonical names: the program knows no aliases.
		"--controllers=*,-cloud-node-lifecycle-controller,-node-route-controller",
		"--configure-cloud-routes=false",
		// A worker waits up to five minutes for each new load balancer.
		"--concurrent-service-syncs=10",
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
	container.Ports = []corev1.ContainerPort{{Name: metricsPortName, ContainerPort: cloudControllerPort}}
	container.LivenessProbe = livenessProbe(cloudControllerPort, corev1.URISchemeHTTPS, 3)

	return append(c.seedWorkload(workload{
		name: CloudControllerName, containers: []corev1.Container{container}, providerChecksum: providerChecksum,
	}),
		c.monitoring()...)
}
