// Package metrics measures how long machines take to join, and how full their address pools are.
package metrics

import (
	"context"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

const (
	// addressMetricsDelay gathers a whole scale-up into one count of the claims.
	addressMetricsDelay = 10 * time.Second
	// addressMetricsInterval notices the claims of other shoots, which we do not watch.
	addressMetricsInterval = 5 * time.Minute
)

var (
	creationSeconds = prometheus.NewHistogram(prometheus.HistogramOpts{
		Namespace: naming.MetricsNamespace, Name: "machine_creation_duration_seconds",
		Help:    "Time from a new Machine to its ready Node.",
		Buckets: prometheus.ExponentialBuckets(15, 2, 8),
	})
	addressesUsed = prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Namespace: naming.MetricsNamespace, Name: "address_pool_used",
		Help: "Claimed addresses in a static network's ranges, other shoots' included.",
	}, []string{"network"})
	addressesTotal = prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Namespace: naming.MetricsNamespace, Name: "address_pool_size", Help: "Usable addresses in a static network's ranges.",
	}, []string{"network"})
)

// Collectors returns the controller's metrics.
func Collectors() []prometheus.Collector {
	return []prometheus.Collector{creationSeconds, addressesUsed, addressesTotal}
}

type reconciler struct {
	*drivermanager.Manager
}

// AddToManager adds the controller.
func AddToManager(mgr *drivermanager.Manager) error {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	return builder.ControllerManagedBy(mgr).Named("machines").Watches(&machinev1alpha1.Machine{}, handler.Funcs{
		CreateFunc: func(_ context.Context, _ event.CreateEvent, q queue) {
			q.AddAfter(reconcile.Request{}, addressMetricsDelay)
		},
		DeleteFunc: func(_ context.Context, _ event.DeleteEvent, q queue) {
			q.AddAfter(reconcile.Request{}, addressMetricsDelay)
		},
		UpdateFunc: func(_ context.Context, change event.UpdateEvent, _ queue) {
			observeCreation(change.ObjectOld.(*machinev1alpha1.Machine), change.ObjectNew.(*machinev1alpha1.Machine))
		},
	}).Complete(reconciler{mgr})
}

func observeCreation(before, after *machinev1alpha1.Machine) {
	if before.Status.CurrentStatus.Phase == machinev1alpha1.MachinePending &&
		after.Status.CurrentStatus.Phase == machinev1alpha1.MachineRunning {
		creationSeconds.Observe(time.Since(after.CreationTimestamp.Time).Seconds())
	}
}

// Reconcile counts the claimed addresses. It asks the provider cluster only for a shoot that has static networks.
func (r reconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	again := reconcile.Result{RequeueAfter: addressMetricsInterval}
	pools, err := r.AddressPools(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	connection := r.Connection()
	if connection == nil {
		return again, nil
	}
	claims, err := connection.ClaimsOf(ctx, pools)
	if err != nil {
		return reconcile.Result{}, err
	}

	addressesUsed.Reset()
	addressesTotal.Reset()
	for _, pool := range pools {
		addressesTotal.WithLabelValues(pool.Network).Set(float64(pool.Size()))
		used := 0
		for address := range claims[pool.ClaimNamespace] {
			if pool.Contains(address) {
				used++
			}
		}
		addressesUsed.WithLabelValues(pool.Network).Set(float64(used))
	}
	return again, nil
}
