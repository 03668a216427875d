package neighbours

import (
	"context"
	"errors"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// addPrometheusOperator reports every Prometheus and Alertmanager as available. None runs.
func (n neighbours) addPrometheusOperator() error {
	return errors.Join(
		watch(n, &monitoringv1.Prometheus{}, func(ctx context.Context, prometheus *monitoringv1.Prometheus) error {
			replicas := ptr.Deref(prometheus.Spec.Replicas, 1)
			prometheus.Status = monitoringv1.PrometheusStatus{
				Replicas: replicas, UpdatedReplicas: replicas, AvailableReplicas: replicas, Conditions: available(prometheus),
			}
			return n.client.Status().Update(ctx, prometheus)
		}),
		watch(n, &monitoringv1.Alertmanager{}, func(ctx context.Context, alertmanager *monitoringv1.Alertmanager) error {
			replicas := ptr.Deref(alertmanager.Spec.Replicas, 1)
			alertmanager.Status = monitoringv1.AlertmanagerStatus{
				Replicas: replicas, UpdatedReplicas: replicas, AvailableReplicas: replicas, Conditions: available(alertmanager),
			}
			return n.client.Status().Update(ctx, alertmanager)
		}),
	)
}

func available(object client.Object) (conditions []monitoringv1.Condition) {
	for _, kind := range []monitoringv1.ConditionType{monitoringv1.Available, monitoringv1.Reconciled} {
		conditions = append(conditions, monitoringv1.Condition{
			Type: kind, Status: monitoringv1.ConditionTrue,
			ObservedGeneration: object.GetGeneration(), LastTransitionTime: object.GetCreationTimestamp(),
		})
	}
	return conditions
}
