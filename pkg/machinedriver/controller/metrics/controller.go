// Package metrics measures how long machines take to join, and how full their address pools are.
package metrics

import (
	"context"
	"net/netip"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/batch"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
)

const (
	// addressMetricsDelay gathers a whole scale-up into one count of the claims.
	addressMetricsDelay = 10 * time.Second
	// addressMetricsInterval lets the alert of a nearly full pool end once other shoots have released addresses.
	addressMetricsInterval = 10 * time.Minute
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
		UpdateFunc: func(_ context.Context, change event.UpdateEvent, q queue) {
			before, after := change.ObjectOld.(*machinev1alpha1.Machine), change.ObjectNew.(*machinev1alpha1.Machine)
			observeCreation(before, after)
			// Its VM has its addresses now, or could not get them.
			if before.Status.CurrentStatus.Phase != after.Status.CurrentStatus.Phase && (after.Status.CurrentStatus.Phase == machinev1alpha1.MachinePending ||
				after.Status.CurrentStatus.Phase == machinev1alpha1.MachineCrashLoopBackOff) {
				q.AddAfter(reconcile.Request{}, addressMetricsDelay)
			}
		},
	}).Watches(&machinev1alpha1.MachineClass{}, batch.After[client.Object](addressMetricsDelay)).Complete(reconciler{mgr})
}

func observeCreation(before, after *machinev1alpha1.Machine) {
	if before.Status.CurrentStatus.Phase == machinev1alpha1.MachinePending &&
		after.Status.CurrentStatus.Phase == machinev1alpha1.MachineRunning {
		creationSeconds.Observe(time.Since(after.CreationTimestamp.Time).Seconds())
	}
}

// Reconcile counts the claimed addresses. That lists all teams' claims, so it happens only when the shoot's machines or classes
// change, and while a pool is nearly full. The shoot that takes a pool's last addresses thus raises the alert.
func (r reconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	pools, err := r.AddressPools(ctx)
	if err != nil {
		return reconcile.Result{}, err
	}
	connection := r.Connection()
	if connection == nil {
		return reconcile.Result{RequeueAfter: addressMetricsDelay}, nil
	}
	claims, err := connection.ClaimsOf(ctx, pools)
	if err != nil {
		return reconcile.Result{}, err
	}

	var result reconcile.Result
	addressesUsed.Reset()
	addressesTotal.Reset()
	for network, count := range fullestPools(pools, claims) {
		addressesUsed.WithLabelValues(network).Set(count.used)
		addressesTotal.WithLabelValues(network).Set(count.size)
		if count.share() > naming.NearlyFullAddressPool {
			result.RequeueAfter = addressMetricsInterval
		}
	}
	return result, nil
}

type usage struct {
	used, size float64
}

func (u usage) share() float64 {
	return u.used / max(u.size, 1)
}

// fullestPools returns each network's usage. Of two IP families, that is the one which will run out first.
func fullestPools(pools []ipam.Pool, claims map[string]map[netip.Addr]ipam.Holder) map[string]usage {
	fullest := map[string]usage{}
	for _, pool := range pools {
		count := usage{size: float64(pool.Size())}
		for address := range claims[pool.ClaimNamespace] {
			if pool.Contains(address) {
				count.used++
			}
		}
		if other, found := fullest[pool.Network]; !found || count.size-count.used < other.size-other.used {
			fullest[pool.Network] = count
		}
	}
	return fullest
}
