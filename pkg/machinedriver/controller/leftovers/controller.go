// Package leftovers follows VMs on lost hosts, whose Machines go before them, and removes their parts once they have stopped.
package leftovers

import (
	"context"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/prometheus/client_golang/prometheus"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// lookInterval is how often instances are looked at, as there is no event when one becomes overdue.
const lookInterval = 10 * time.Second

var lostVMs = prometheus.NewGaugeVec(prometheus.GaugeOpts{
	Namespace: naming.MetricsNamespace, Name: "lost_vms", Help: "VMs that do not stop, by the host that seems to be dead.",
}, []string{"host"})

// Collectors returns the controller's metrics.
func Collectors() []prometheus.Collector {
	return []prometheus.Collector{lostVMs}
}

type reconciler struct {
	*drivermanager.Manager
	// sweptBy is the connection that has looked for what was left while the driver was down or had no access.
	sweptBy *drivermanager.Connection
	// orphans are the machines that may have parts, and no Machine to remove them.
	orphans sets.Set[string]
}

// AddToManager adds the controller.
func AddToManager(mgr *drivermanager.Manager) error {
	return mgr.AddController("leftovers", (&reconciler{Manager: mgr, orphans: sets.New[string]()}).reconcile)
}

func (r *reconciler) reconcile(ctx context.Context, connection *drivermanager.Connection) (reconcile.Result, error) {
	var instances kubevirtv1.VirtualMachineInstanceList
	if err := connection.Cache.List(ctx, &instances); err != nil {
		return reconcile.Result{}, err
	}
	var result reconcile.Result
	present, byHost := sets.New[string](), map[string]float64{}
	for i := range instances.Items {
		instance := &instances.Items[i]
		present.Insert(instance.Name)
		if instance.DeletionTimestamp == nil || instance.Labels[naming.LabelPool] == "" {
			continue
		}
		result.RequeueAfter = lookInterval
		if vmstatus.LostHost(instance, time.Now()) != nil {
			if r.orphans.Insert(instance.Name); !instance.IsFinal() {
				byHost[instance.Status.NodeName]++
			}
		}
	}
	lostVMs.Reset()
	for host, count := range byHost {
		lostVMs.WithLabelValues(host).Set(count)
	}

	if r.sweptBy != connection {
		names, err := connection.MachineNames(ctx)
		if err != nil {
			return reconcile.Result{}, err
		}
		r.orphans, r.sweptBy = r.orphans.Union(names.Difference(present)), connection
	}
	for name := range r.orphans.Difference(present) {
		if err := r.remove(ctx, connection, name); err != nil {
			return reconcile.Result{}, err
		}
	}
	return result, nil
}

// remove asks the servers, as a cache may lag. A VM that nobody has deleted is left to MCM's collector of orphans.
func (r *reconciler) remove(ctx context.Context, connection *drivermanager.Connection, name string) error {
	machine, vm := &machinev1alpha1.Machine{}, &kubevirtv1.VirtualMachine{}
	err := r.GetAPIReader().Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: name}, machine)
	if !apierrors.IsNotFound(err) {
		if err == nil && machine.DeletionTimestamp == nil { // one that is on its way out may have left its parts already
			r.orphans.Delete(name)
		}
		return err
	}
	found, err := connection.Get(ctx, name, vm)
	if errorclass.Of(err) == errorclass.NameClash {
		err = nil
	}
	if err == nil && (!found || vm.DeletionTimestamp != nil) {
		ctx, cancel := context.WithTimeout(providercluster.WithReason(ctx, "Machine "+name+" has gone before its VM"), time.Minute)
		defer cancel()
		err = connection.RemoveMachine(ctx, name)
	}
	if err == nil {
		r.orphans.Delete(name)
	}
	return err
}
