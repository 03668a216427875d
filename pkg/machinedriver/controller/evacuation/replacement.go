package evacuation

import (
	"context"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// replace takes the next step in replacing a machine. why completes "this machine is replaced, as ...".
func (r *reconciler) replace(ctx context.Context, connection *drivermanager.Connection, l *leaver, p replacement, why string) (Decision, error) {
	var err error
	if phase := p.machine.Status.CurrentStatus.Phase; phase == machinev1alpha1.MachineRunning || phase == machinev1alpha1.MachineUnknown {
		p.hasNode = true
	} else if p.hasNode, err = r.Nodes.Has(ctx, p.machine.Name); err != nil {
		return Decision{}, err
	}
	p.isForced = isMarked(l.instance) && l.instance.Annotations[naming.AnnotationForceEvacuation] == l.instance.Status.EvacuationNodeName
	decision := p.decide()
	if decision.Action == Wait {
		return decision, nil
	}
	// What follows cannot be taken back, and the cache may not have seen that the drain is called off.
	if live := (&kubevirtv1.VirtualMachineInstance{}); isMarked(l.instance) {
		if found, err := connection.Get(ctx, p.machine.Name, live); !found || !isMarked(live) {
			return Decision{}, err
		}
	}
	switch decision.Action {
	case StartSuccessor:
		successor := newSuccessor(p.machine, setOf(p.fleet.ZoneOf(p.machine), p.machine))
		if err := r.GetClient().Create(ctx, successor); err != nil {
			return Decision{}, err
		}
		p.fleet.Machines[successor.Name] = successor
		r.event(p.machine, "EvacuationStartingSuccessor", "%s; this machine gets the successor %s, as %s", l.occasion(), successor.Name, why)
		return Decision{Action: Wait, Cause: ForSuccessor, Reason: describeSuccessor(successor)}, nil
	case HandOver:
		err = r.handOver(ctx, p.fleet, p.machine, p.successor)
		p.machine.DeletionTimestamp = new(metav1.Now()) // for the others' budget
	default:
		err = r.delete(ctx, p.machine)
	}
	if err != nil {
		return Decision{}, err
	}
	// MCM then drains the node under the shoot's disruption budgets.
	evacuations.WithLabelValues("replaced").Inc()
	if p.isForced {
		why += ", and the provider cluster's operator has forced the drain"
	}
	r.event(p.machine, "EvacuationReplacing", "%s; this machine is replaced, as %s", l.occasion(), why)
	return Decision{Action: Replace, Cause: ForNodeDrain, Reason: why}, nil
}

// delete also marks the Machine in memory, so that the same reconcile counts it as gone.
func (r *reconciler) delete(ctx context.Context, machine *machinev1alpha1.Machine) error {
	machine.DeletionTimestamp = new(metav1.Now())
	return client.IgnoreNotFound(r.GetClient().Delete(ctx, machine, client.Preconditions{UID: &machine.UID}))
}

// patch writes what change does to a Machine, if anything.
func (r *reconciler) patch(ctx context.Context, machine *machinev1alpha1.Machine, change func()) error {
	before := machine.DeepCopy()
	if change(); equality.Semantic.DeepEqual(before, machine) {
		return nil
	}
	return r.GetClient().Patch(ctx, machine.DeepCopy(), client.MergeFrom(before))
}
