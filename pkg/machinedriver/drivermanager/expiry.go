package drivermanager

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// credentialsExpiry has no labels. It is a vector so that it can be absent.
var credentialsExpiry = prometheus.NewGaugeVec(prometheus.GaugeOpts{
	Namespace: naming.MetricsNamespace, Name: "credentials_expiry_timestamp_seconds",
	Help: "When the shoot's credentials for the provider cluster expire.",
}, nil)

// Collectors returns the manager's metrics.
func Collectors() []prometheus.Collector {
	return []prometheus.Collector{credentialsExpiry}
}

func observeExpiry(expiry time.Time) {
	credentialsExpiry.Reset()
	if !expiry.IsZero() {
		credentialsExpiry.WithLabelValues().Set(float64(expiry.Unix()))
	}
}
