package controlplane

import (
	"fmt"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	monitoringutils "github.com/gardener/gardener/pkg/component/observability/monitoring/utils"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

const (
	metricsPortName = "metrics"
	// shootPrometheus is the name of the Prometheus that watches a shoot's control plane.
	shootPrometheus = "shoot"
)

func (c ControlPlane) monitoring() []client.Object {
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{
			Name: CloudControllerName, Namespace: c.SeedNamespace, Labels: workloadLabels(CloudControllerName),
		},
		Spec: corev1.ServiceSpec{
			ClusterIP: corev1.ClusterIPNone,
			Selector:  workloadLabels(CloudControllerName),
			Ports: []corev1.ServicePort{
				{Name: metricsPortName, Port: cloudControllerPort, TargetPort: intstr.FromInt32(cloudControllerPort)},
			},
		},
	}

	// It fails only if a port cannot be written as JSON.
	utilruntime.Must(gardenerutils.InjectNetworkPolicyAnnotationsForScrapeTargets(service,
		networkingv1.NetworkPolicyPort{Protocol: new(corev1.ProtocolTCP), Port: &service.Spec.Ports[0].TargetPort}))

	endpoint := monitoringv1.Endpoint{
		Port:   metricsPortName,
		Scheme: new(monitoringv1.SchemeHTTPS),
		MetricRelabelConfigs: monitoringutils.StandardMetricRelabelConfig("rest_client_requests_total",
			"process_max_fds", "process_open_fds", naming.MetricsNamespace+"_.+"),
	}
	// The program makes up its own certificate.
	endpoint.TLSConfig = &monitoringv1.TLSConfig{SafeTLSConfig: monitoringv1.SafeTLSConfig{InsecureSkipVerify: new(true)}}
	endpoint.Authorization = &monitoringv1.SafeAuthorization{Credentials: &corev1.SecretKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: gardenerutils.SecretNamePrefixShootAccess + "prometheus-shoot"},
		Key:                  resourcesv1alpha1.DataKeyToken,
	}}

	return []client.Object{
		service,
		c.dashboard(),
		c.serviceMonitor(CloudControllerName, service.Labels, endpoint),
		// gardenlet scrapes the driver too, but keeps only MCM's own metrics.
		c.serviceMonitor(naming.ExtensionName,
			workloadLabels(v1beta1constants.DeploymentNameMachineControllerManager), monitoringv1.Endpoint{
				Port: "providermetrics",
				RelabelConfigs: []monitoringv1.RelabelConfig{
					{Action: "replace", TargetLabel: "job", Replacement: new(naming.ExtensionName)},
				},
				MetricRelabelConfigs: monitoringutils.StandardMetricRelabelConfig(naming.MetricsNamespace + "_.+"),
			}),
		&monitoringv1.PrometheusRule{
			ObjectMeta: monitoringutils.ConfigObjectMeta(naming.ExtensionName, c.SeedNamespace, shootPrometheus),
			Spec: monitoringv1.PrometheusRuleSpec{
				Groups: []monitoringv1.RuleGroup{{Name: naming.ExtensionName + ".rules", Rules: alerts()}},
			},
		},
	}
}

func (c ControlPlane) serviceMonitor(
	name string, serviceLabels map[string]string, endpoint monitoringv1.Endpoint,
) *monitoringv1.ServiceMonitor {
	return &monitoringv1.ServiceMonitor{
		ObjectMeta: monitoringutils.ConfigObjectMeta(name, c.SeedNamespace, shootPrometheus),
		Spec: monitoringv1.ServiceMonitorSpec{
			Selector: metav1.LabelSelector{MatchLabels: serviceLabels}, Endpoints: []monitoringv1.Endpoint{endpoint},
		},
	}
}

func alerts() []monitoringv1.Rule {
	return []monitoringv1.Rule{
		alert("CloudControllerManagerDown", "critical", "15m", `absent(up{job="cloud-controller-manager"} == 1)`,
			"The cloud controller manager is down.",
			"New nodes stay uninitialized, and load balancers do not change. Read its log."),
		alert("KubeVirtCredentialsRefused", "critical", "10m",
			`sum(rate(gardener_kubevirt_provider_requests_total{code="401"}[5m])) > 0`,
			"The provider cluster refuses the shoot's credentials.",
			"No node, load balancer or volume can change. Renew the credentials."),
		alert("KubeVirtCredentialsExpireSoon", "warning", "15m",
			fmt.Sprintf(`min(gardener_kubevirt_credentials_expiry_timestamp_seconds) - time() < %.0f`,
				credentials.ExpiryNotice.Seconds()),
			"The shoot's credentials for the provider cluster expire soon.",
			"They have {{ $value | humanizeDuration }} left. Rotate them."),
		alert("KubeVirtHostDrainStuck", "warning", "1h",
			`max by (cause) (gardener_kubevirt_evacuations_waiting) > 0 `+
				`unless on () sum(increase(gardener_kubevirt_evacuations_total[5m])) > 0`,
			"A drain of a provider host waits for this shoot.",
			"It waits for a {{ $labels.cause }}. The events of the shoot's Machines, and `gardener-kubevirt drain`, say more. "+
				"A successor needs room on another host; a node-drain is held up by a PodDisruptionBudget."),
		alert("KubeVirtHostLost", "critical", "1m", `max by (host) (gardener_kubevirt_lost_vms) > 0`,
			"A host of the provider cluster seems to be dead.",
			"VMs on {{ $labels.host }} do not stop, and keep their addresses and disks. "+
				"Fence the host: power it off, and then delete its Node in the provider cluster."),
		alert("KubeVirtAddressPoolNearlyFull", "warning", "30m",
			fmt.Sprint(`max by (network) (gardener_kubevirt_address_pool_used / gardener_kubevirt_address_pool_size) > `, naming.NearlyFullAddressPool),
			"A static network is running out of addresses.",
			"Widen the addressing.ranges of {{ $labels.network }}, which replaces no node."),
	}
}

func alert(name, severity string, after monitoringv1.Duration, expression, summary, description string) monitoringv1.Rule {
	return monitoringv1.Rule{
		Alert: name,
		Expr:  intstr.FromString(expression),
		For:   &after,
		Labels: map[string]string{
			"service": naming.ExtensionName, "severity": severity, "type": "seed", "visibility": "all",
		},
		Annotations: map[string]string{"summary": summary, "description": description},
	}
}
