package evacuation

import (
	"context"
	"fmt"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// annotate has a Machine say what its evacuation waits for, where that outlasts events. l is nil if it has none.
func (r *reconciler) annotate(
	ctx context.Context, fleet *drivermanager.Fleet, machine *machinev1alpha1.Machine, l *leaver, decision Decision,
) error {
	if isLeaving(machine) || l == nil && !metav1.HasAnnotation(machine.ObjectMeta, naming.AnnotationEvacuation) {
		return nil
	}
	return client.IgnoreNotFound(r.patch(ctx, machine, func() {
		// A hand-over has left it in its set. The autoscaler's own choice has a time.
		if zone := fleet.ZoneOf(machine); zone != nil && !hasSurplus(zone) &&
			machine.Annotations[machineutils.MachinePriority] == priorityFirst && machine.Annotations[machineutils.MarkedForDeletionTime] == "" {
			machine.Annotations[machineutils.MachinePriority] = priorityDefault
		}
		if l == nil {
			delete(machine.Annotations, naming.AnnotationEvacuation)
			r.recorder.Eventf(machine, nil, corev1.EventTypeNormal, "EvacuationEnded", "Evacuate", "Its VM need no longer leave its host")
			return
		}
		text := bounded.Text(l.occasion()+"; "+decision.Reason, bounded.MaxMessageBytes)
		// The recorder merges events of one reason, whatever they say, unless the Machine has changed between them.
		if decision.Action == Wait && text != machine.Annotations[naming.AnnotationEvacuation] {
			r.event(machine, "EvacuationWaiting", "%s; this machine of pool %s waits, as %s", l.occasion(), l.class.Pool, decision.Reason)
		}
		metav1.SetMetaDataAnnotation(&machine.ObjectMeta, naming.AnnotationEvacuation, text)
		if l.hasLostAddresses { // a large pool's turn may come after more than an hour
			machine.Annotations[naming.AnnotationMigrated] = "true"
		}
	}))
}

// publish shows the last decisions on drained VMs in the metrics, and to the provider cluster's operator.
func (r *reconciler) publish(ctx context.Context, connection *drivermanager.Connection, leavers map[string]*leaver) error {
	notes, byCause, pending := map[string]providercluster.Note{}, map[Cause]float64{}, 0
	for name, l := range leavers {
		if !isMarked(l.instance) {
			continue
		}
		pending++
		if decision, isMade := r.lastDecisions[name]; isMade {
			byCause[decision.Cause]++
			notes[name] = providercluster.Note{Text: decision.Reason, Cause: string(decision.Cause)}
		}
	}
	pendingEvacuations.Set(float64(pending))
	for _, cause := range causes {
		waitingEvacuations.WithLabelValues(string(cause)).Set(byCause[cause])
	}
	return r.notes.Set(ctx, connection.Scope, notes)
}

// logDecision leaves out a decision that repeats the last one.
func (r *reconciler) logDecision(ctx context.Context, machine *machinev1alpha1.Machine, l *leaver, decision Decision) {
	if decision != r.lastDecisions[machine.Name] {
		r.lastDecisions[machine.Name] = decision
		logf.FromContext(ctx).Info("Decided on an evacuation", "shoot", l.class.Owner.TechnicalID, "object", "Machine "+machine.Name,
			"host", l.instance.Status.NodeName, "action", decision.Action, "reason", decision.Reason)
	}
}

// event records an event on the Machine, unless it repeats the last one.
func (r *reconciler) event(machine *machinev1alpha1.Machine, reason, format string, args ...any) {
	const maxNoteLength = 1024
	if note := fmt.Sprintf(format, args...); note != r.lastEvents[machine.Name] {
		r.lastEvents[machine.Name] = note
		r.recorder.Eventf(machine, nil, corev1.EventTypeNormal, reason, "Evacuate", "%s", note[:min(len(note), maxNoteLength)])
	}
}
