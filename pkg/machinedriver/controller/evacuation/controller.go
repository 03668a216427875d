package evacuation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

var (
	evacuations = prometheus.NewCounterVec(prometheus.CounterOpts{
		Namespace: naming.MetricsNamespace, Name: "evacuations_total",
		Help: "VMs that were told to leave their host, by what became of them.",
	}, []string{"outcome"})
	pendingEvacuations = prometheus.NewGauge(prometheus.GaugeOpts{
		Namespace: naming.MetricsNamespace, Name: "evacuations_pending", Help: "VMs that a drain of their host is waiting for.",
	})
)

// Collectors returns the controller's metrics.
func Collectors() []prometheus.Collector {
	return []prometheus.Collector{evacuations, pendingEvacuations}
}

type reconciler struct {
	*drivermanager.Manager
	recorder   events.EventRecorder
	migrations migrationWatch
	// lastEvents and lastDecisions are kept by Machine while any VM is marked, so that each is reported once.
	lastEvents    map[string]string
	lastDecisions map[string]Decision
	// refusedSince holds when a Machine's migration was first refused. A restart begins that wait anew.
	refusedSince map[string]time.Time
}

// AddToManager adds the controller.
func AddToManager(mgr *drivermanager.Manager) error {
	r := &reconciler{
		Manager: mgr, recorder: mgr.GetEventRecorder(naming.ExtensionName),
		lastEvents: map[string]string{}, lastDecisions: map[string]Decision{}, refusedSince: map[string]time.Time{},
	}
	return mgr.AddController("host-maintenance", r.reconcile)
}

func isMarked(instance *kubevirtv1.VirtualMachineInstance) bool {
	return instance.Status.EvacuationNodeName != "" &&
		instance.DeletionTimestamp == nil && instance.Labels[naming.LabelPool] != ""
}

func isAmong(instances []kubevirtv1.VirtualMachineInstance, name string) bool {
	return slices.ContainsFunc(instances, func(instance kubevirtv1.VirtualMachineInstance) bool { return instance.Name == name })
}

func (r *reconciler) reconcile(ctx context.Context, connection *drivermanager.Connection) (reconcile.Result, error) {
	var instances kubevirtv1.VirtualMachineInstanceList
	if err := connection.Cache.List(ctx, &instances); err != nil {
		return reconcile.Result{}, err
	}
	budget := &budget{reader: r.GetAPIReader(), namespace: r.Namespace}
	migrated, migratedErr := r.replaceMigrated(ctx, instances.Items, budget)
	marked := slices.DeleteFunc(instances.Items, func(instance kubevirtv1.VirtualMachineInstance) bool {
		return !isMarked(&instance)
	})
	slices.SortFunc(marked, func(a, b kubevirtv1.VirtualMachineInstance) int { return cmp.Compare(a.Name, b.Name) })
	pendingEvacuations.Set(float64(len(marked)))
	errs := []error{migratedErr, r.clearMigrations(ctx, connection, marked)}
	maps.DeleteFunc(r.refusedSince, func(name string, _ time.Time) bool { return !isAmong(marked, name) })
	if len(marked)+migrated == 0 {
		clear(r.lastEvents)
		clear(r.lastDecisions)
	}

	var result reconcile.Result
	for i := range marked {
		decision, err := r.evacuate(ctx, connection, &marked[i], budget)
		if left := max(time.Until(decision.Deadline), time.Second); !decision.Deadline.IsZero() {
			result.RequeueAfter = min(cmp.Or(result.RequeueAfter, left), left)
		}
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

// evacuate decides on one VM, and acts on that.
func (r *reconciler) evacuate(
	ctx context.Context, connection *drivermanager.Connection, instance *kubevirtv1.VirtualMachineInstance, budget *budget,
) (Decision, error) {
	machine, err := r.Machine(ctx, instance.Name)
	if machine == nil || machine.DeletionTimestamp != nil { // MCM removes the VM in both cases
		return Decision{}, err
	}
	class, err := r.ClassSpecOf(ctx, machine)
	if err != nil {
		return Decision{}, err
	}
	host := instance.Status.EvacuationNodeName
	decision := Decide(class.HostMaintenance, instance, nil, time.Now())
	if class.HostMaintenance == v1alpha1.Migrate {
		if decision, err = r.migrate(providercluster.WithReason(ctx, "host "+host+" is being drained"),
			connection, machine); err != nil {
			return Decision{}, err
		}
	}
	if decision.Action == Replace {
		if decision, err = r.replace(ctx, machine, class, "Host "+host+" is being drained", decision, budget); err != nil {
			return Decision{}, err
		}
	}
	r.logDecision(ctx, machine, class, host, decision)
	return decision, nil
}

// logDecision leaves out a decision that repeats the last one.
func (r *reconciler) logDecision(
	ctx context.Context, machine *machinev1alpha1.Machine, class *v1alpha1.MachineProviderSpec, host string, decision Decision,
) {
	decision.Deadline = time.Time{}
	if decision.Action != "" && decision != r.lastDecisions[machine.Name] {
		r.lastDecisions[machine.Name] = decision
		logf.FromContext(ctx).Info("Decided on an evacuation", "shoot",
			class.Owner.TechnicalID, "object", "Machine "+machine.Name,
			"host", host, "action", decision.Action, "reason", decision.Reason)
	}
}

// replace deletes the Machine, or decides to wait if its pool cannot spare it.
func (r *reconciler) replace(
	ctx context.Context, machine *machinev1alpha1.Machine,
	class *v1alpha1.MachineProviderSpec, occasion string, decision Decision, budget *budget,
) (Decision, error) {
	if allowed, err := budget.take(ctx, machine.Name, class); err != nil {
		return Decision{}, err
	} else if !allowed {
		r.event(machine, "EvacuationWaiting",
			"%s; this machine is replaced once pool %s can spare another node", occasion, class.Pool)
		return Decision{Action: Wait, Reason: "its pool cannot spare another node"}, nil
	}
	// MCM then drains the node under its disruption budgets, and the MachineSet makes a new one.
	if err := r.GetClient().Delete(ctx, machine, client.Preconditions{UID: &machine.UID}); err != nil {
		return Decision{}, client.IgnoreNotFound(err)
	}
	evacuations.WithLabelValues("replaced").Inc()
	r.event(machine, "EvacuationReplacing", "%s; this machine is replaced, as %s", occasion, decision.Reason)
	return decision, nil
}

// event records an event on the Machine, unless it repeats the last one.
func (r *reconciler) event(machine *machinev1alpha1.Machine, reason, format string, args ...any) {
	const maxNoteLength = 1024
	if note := fmt.Sprintf(format, args...); note != r.lastEvents[machine.Name] {
		r.lastEvents[machine.Name] = note
		r.recorder.Eventf(machine, nil, corev1.EventTypeNormal, reason, "Evacuate", "%s", note[:min(len(note), maxNoteLength)])
	}
}
