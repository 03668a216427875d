package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/events"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/machinebuilder"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
)

// maintenance gets VMs off hosts that are being drained. All that it needs after a restart is in the objects:
// KubeVirt's mark on the instance, our migration, and the Machine's deletion.
type maintenance struct {
	*supervisor
	recorder events.EventRecorder
	// said holds the last event of each waiting Machine, so that a wait is said once.
	said map[string]string
}

func isEvacuating(instance *kubevirtv1.VirtualMachineInstance) bool {
	return instance.Status.EvacuationNodeName != "" && instance.DeletionTimestamp == nil && instance.Labels[naming.LabelPool] != ""
}

func (m *maintenance) evacuate(ctx context.Context, session *session) (reconcile.Result, error) {
	var instances kubevirtv1.VirtualMachineInstanceList
	if err := session.mirror.List(ctx, &instances); err != nil {
		return reconcile.Result{}, err
	}
	marked := slices.DeleteFunc(instances.Items, func(instance kubevirtv1.VirtualMachineInstance) bool { return !isEvacuating(&instance) })
	slices.SortFunc(marked, func(a, b kubevirtv1.VirtualMachineInstance) int { return cmp.Compare(a.Name, b.Name) })
	pendingEvacuations.Set(float64(len(marked)))

	errs := []error{m.clearMigrations(ctx, session, marked)}
	if len(marked) == 0 {
		m.said = nil
		return reconcile.Result{}, errs[0]
	}
	var result reconcile.Result
	budget := &budget{reader: m.seedReader, namespace: m.Namespace}
	for i := range marked {
		deadline, err := m.evacuateOne(ctx, session, &marked[i], budget)
		if left := max(time.Until(deadline), time.Second); !deadline.IsZero() && (result.RequeueAfter == 0 || left < result.RequeueAfter) {
			result.RequeueAfter = left
		}
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

// evacuateOne returns the deadline of the VM's migration, if it is waiting for one.
func (m *maintenance) evacuateOne(ctx context.Context, session *session, instance *kubevirtv1.VirtualMachineInstance, budget *budget) (time.Time, error) {
	machine, class := &machinev1alpha1.Machine{}, &machinev1alpha1.MachineClass{}
	if err := m.seedClient.Get(ctx, client.ObjectKey{Namespace: m.Namespace, Name: instance.Name}, machine); err != nil {
		return time.Time{}, client.IgnoreNotFound(err) // MCM collects a VM without a Machine
	}
	if machine.DeletionTimestamp != nil {
		return time.Time{}, nil
	}
	if err := m.seedClient.Get(ctx, client.ObjectKey{Namespace: m.Namespace, Name: machine.Spec.Class.Name}, class); err != nil {
		return time.Time{}, err
	}
	spec, err := machinebuilder.ClassSpec(class)
	if err != nil {
		return time.Time{}, err
	}

	host, why := instance.Status.EvacuationNodeName, "its pool does not ask for migration, or its networks do not allow it"
	if spec.HostMaintenance == v1alpha1.Migrate {
		var deadline time.Time
		if deadline, why, err = m.migrate(ctx, session, machine); why == "" || err != nil {
			return deadline, err
		}
	}

	allowed, err := budget.take(ctx, machine.Name, spec)
	if err != nil {
		return time.Time{}, err
	}
	if !allowed {
		m.say(machine, "EvacuationWaiting", "Host %s is being drained; this machine is replaced once pool %s can spare another node", host, spec.Pool)
		return time.Time{}, nil
	}
	// MCM then drains the node under its disruption budgets, and the MachineSet makes a new one.
	if err := m.seedClient.Delete(ctx, machine, client.Preconditions{UID: &machine.UID}); err != nil {
		return time.Time{}, client.IgnoreNotFound(err)
	}
	evacuations.WithLabelValues("replaced").Inc()
	m.say(machine, "EvacuationReplacing", "Host %s is being drained; this machine is replaced, as %s", host, why)
	return time.Time{}, nil
}

func (m *maintenance) say(machine *machinev1alpha1.Machine, reason, format string, args ...any) {
	const maxNoteLength = 1024
	note := fmt.Sprintf(format, args...)
	if m.said[machine.Name] == note {
		return
	}
	if m.said == nil {
		m.said = map[string]string{}
	}
	m.said[machine.Name] = note
	m.recorder.Eventf(machine, nil, corev1.EventTypeNormal, reason, "Evacuate", "%s", note[:min(len(note), maxNoteLength)])
}
