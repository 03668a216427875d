package driver

import (
	"context"
	"net/netip"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/netconfig"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

const (
	// addressMetricsDelay gathers a whole scale-up into one count of the claims.
	addressMetricsDelay = 10 * time.Second
	// addressMetricsInterval notices the claims of other shoots, which we do not watch.
	addressMetricsInterval = 5 * time.Minute
)

var (
	creationSeconds = prometheus.NewHistogram(prometheus.HistogramOpts{
		Namespace: naming.MetricsNamespace, Name: "machine_creation_duration_seconds", Help: "Time from a new Machine to its ready Node.",
		Buckets: prometheus.ExponentialBuckets(15, 2, 8),
	})
	evacuations = prometheus.NewCounterVec(prometheus.CounterOpts{
		Namespace: naming.MetricsNamespace, Name: "evacuations_total", Help: "VMs that were told to leave their host, by what became of them.",
	}, []string{"outcome"})
	pendingEvacuations = prometheus.NewGauge(prometheus.GaugeOpts{
		Namespace: naming.MetricsNamespace, Name: "evacuations_pending", Help: "VMs that a drain of their host is waiting for.",
	})
	addressesUsed = prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Namespace: naming.MetricsNamespace, Name: "address_pool_used", Help: "Claimed addresses in a static network's ranges, other shoots' included.",
	}, []string{"network"})
	addressesTotal = prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Namespace: naming.MetricsNamespace, Name: "address_pool_size", Help: "Usable addresses in a static network's ranges.",
	}, []string{"network"})
)

// Collectors returns the driver's metrics, for its program to register.
func Collectors() []prometheus.Collector {
	return []prometheus.Collector{creationSeconds, evacuations, pendingEvacuations, addressesUsed, addressesTotal}
}

func observeCreation(before, after *machinev1alpha1.Machine) {
	if before.Status.CurrentStatus.Phase == machinev1alpha1.MachinePending && after.Status.CurrentStatus.Phase == machinev1alpha1.MachineRunning {
		creationSeconds.Observe(time.Since(after.CreationTimestamp.Time).Seconds())
	}
}

// measureAddresses asks the provider cluster only for a shoot that has static networks.
func (s *supervisor) measureAddresses(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	again := reconcile.Result{RequeueAfter: addressMetricsInterval}
	specs, err := s.classSpecs(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	pools := map[string]netconfig.AddressPool{}
	for _, spec := range specs {
		for _, pool := range netconfig.AddressPools(spec.Networks) {
			pools[pool.Network] = pool
		}
	}
	var claims map[netip.Addr]provider.Holder
	if session := s.session.Load(); session == nil {
		return again, nil
	} else if len(pools) > 0 {
		if claims, err = session.Claims(ctx); err != nil {
			return reconcile.Result{}, err
		}
	}

	addressesUsed.Reset()
	addressesTotal.Reset()
	for network, pool := range pools {
		addressesTotal.WithLabelValues(network).Set(float64(pool.Size()))
		used := addressesUsed.WithLabelValues(network)
		for address := range claims {
			if pool.Contains(address) {
				used.Inc()
			}
		}
	}
	return again, nil
}
