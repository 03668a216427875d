package evacuation

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// lookInterval notices what has no event here: a deadline, and a change of a MachineDeployment or a MachineSet.
const lookInterval = 5 * time.Second

var (
	evacuations = prometheus.NewCounterVec(prometheus.CounterOpts{
		Namespace: naming.MetricsNamespace, Name: "evacuations_total",
		Help: "VMs that were told to leave their host, by what became of them.",
	}, []string{"outcome"})
	pendingEvacuations = prometheus.NewGauge(prometheus.GaugeOpts{
		Namespace: naming.MetricsNamespace, Name: "evacuations_pending", Help: "VMs that a drain of their host is waiting for.",
	})
	waitingEvacuations = prometheus.NewGaugeVec(prometheus.GaugeOpts{
		Namespace: naming.MetricsNamespace, Name: "evacuations_waiting", Help: "Those VMs, by what they are waiting for.",
	}, []string{"cause"})
)

// Collectors returns the controller's metrics.
func Collectors() []prometheus.Collector {
	return []prometheus.Collector{evacuations, pendingEvacuations, waitingEvacuations}
}

type reconciler struct {
	*drivermanager.Manager
	now        func() time.Time
	recorder   events.EventRecorder
	notes      providercluster.NoteWriter
	migrations migrationWatch
	// lastEvents and lastDecisions are kept by Machine while it has to leave, so that each is reported once.
	lastEvents    map[string]string
	lastDecisions map[string]Decision
	// refusals holds those of each Machine's migration. A restart begins that wait anew.
	refusals map[string]refusal
}

// AddToManager adds the controller.
func AddToManager(mgr *drivermanager.Manager, now func() time.Time) error {
	r := &reconciler{
		Manager: mgr, now: now, recorder: mgr.GetEventRecorder(naming.ExtensionName),
		notes:      providercluster.NoteWriter{Topic: providercluster.TopicEvacuation},
		lastEvents: map[string]string{}, lastDecisions: map[string]Decision{}, refusals: map[string]refusal{},
	}
	return mgr.AddController("host-maintenance", r.reconcile)
}

func (r *reconciler) reconcile(ctx context.Context, connection *drivermanager.Connection) (reconcile.Result, error) {
	leavers, hasTraces, err := r.findLeavers(ctx, connection)
	if err != nil {
		return reconcile.Result{}, err
	}
	clearErr := r.clearMigrations(ctx, connection, leavers)
	maps.DeleteFunc(r.refusals, func(name string, _ refusal) bool { return leavers[name] == nil })
	maps.DeleteFunc(r.lastEvents, func(name, _ string) bool { return leavers[name] == nil })
	maps.DeleteFunc(r.lastDecisions, func(name string, _ Decision) bool { return leavers[name] == nil })

	var result reconcile.Result
	if len(leavers) > 0 || hasTraces {
		result.RequeueAfter, err = lookInterval, r.evacuateAll(ctx, connection, leavers)
	}
	if err := errors.Join(clearErr, err, r.publish(ctx, connection, leavers)); err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

func (r *reconciler) evacuateAll(ctx context.Context, connection *drivermanager.Connection, leavers map[string]*leaver) error {
	fleet, err := r.ReadFleet(ctx)
	if err != nil {
		return err
	}
	successors, err := r.tidySuccessors(ctx, fleet, leavers)
	if err != nil {
		return err
	}
	// Those with a successor come first, so that they are not counted twice against their pool's bounds.
	names := slices.Sorted(maps.Keys(fleet.Machines))
	hasNone := func(name string) bool { return successors[name] == nil }
	var errs []error
	for _, name := range slices.Concat(slices.DeleteFunc(slices.Clone(names), hasNone),
		slices.DeleteFunc(names, func(name string) bool { return !hasNone(name) })) {
		machine, l := fleet.Machines[name], leavers[name]
		var decision Decision
		if l != nil {
			decision, err = r.evacuate(ctx, connection, l, replacement{
				fleet: fleet, machine: machine, successor: successors[name], poolMaxUnavailable: l.class.MaxUnavailable,
			})
			if errs = append(errs, err); err != nil || decision.Action == "" {
				continue
			}
			r.logDecision(ctx, machine, l, decision)
		}
		errs = append(errs, r.annotate(ctx, fleet, machine, l, decision))
	}
	return errors.Join(errs...)
}

// evacuate decides on one VM, and acts on that. The decision is empty if the VM need no longer leave.
func (r *reconciler) evacuate(ctx context.Context, connection *drivermanager.Connection, l *leaver, p replacement) (Decision, error) {
	if isLeaving(p.machine) {
		return Decision{Action: Wait, Cause: ForNodeDrain, Reason: describeDeletion(p.machine)}, nil
	}
	policy := PolicyFor(l.class.HostMaintenance, l.instance, l.class.Networks)
	decision, err := Decide(policy, l.instance, nil, r.now()), error(nil)
	switch {
	case l.hasLostAddresses:
		decision = Decision{Action: Replace, Reason: "its addresses have not moved with it"}
	case decision.Action == Replace:
	case p.successor != nil:
		decision = Decision{Action: Replace, Reason: "it could not be migrated"}
	default:
		decision, err = r.migrate(providercluster.WithReason(ctx, "host "+l.instance.Status.EvacuationNodeName+" is being drained"),
			connection, p.machine)
	}
	if err != nil || decision.Action != Replace {
		return decision, err
	}
	return r.replace(ctx, connection, l, p, decision.Reason)
}

func describeDeletion(machine *machinev1alpha1.Machine) string {
	if last := machine.Status.LastOperation; last.State == machinev1alpha1.MachineStateFailed {
		return "its node is being drained: " + last.Description
	}
	return "its node is being drained, under the shoot's disruption budgets"
}
