package providercluster

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

var (
	requests = prometheus.NewCounterVec(prometheus.CounterOpts{
		Namespace: naming.MetricsNamespace, Name: "provider_requests_total",
		Help: "Requests that provider clusters have answered.",
	}, []string{"method", "code"})
	requestSeconds = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Namespace: naming.MetricsNamespace, Name: "provider_request_duration_seconds",
		Help: "Time until a provider cluster's answer began.",
	}, []string{"method"})
)

// Collectors returns the metrics of all clients, for their program to register.
func Collectors() []prometheus.Collector {
	return []prometheus.Collector{requests, requestSeconds}
}
