// Package evacuation gets VMs off hosts that are being drained. All that it needs after a restart is in the objects:
// KubeVirt's mark on the instance, our migration, and the Machine's deletion.
package evacuation

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// Action is what is done with a VM whose host is drained.
type Action string

// The actions.
const (
	// Migrate starts a live migration.
	Migrate Action = "Migrate"
	// Replace deletes the Machine, so that MCM drains its node and makes a new one.
	Replace Action = "Replace"
	// Wait leaves the VM alone until the next event, or until the decision's deadline.
	Wait Action = "Wait"
	// DeleteMigration removes the migration of an earlier drain, which holds the name that a new one needs.
	DeleteMigration Action = "DeleteMigration"
)

// Decision is an action with its reason.
type Decision struct {
	Action Action
	// Reason completes "this machine is replaced, as ...", and likewise for the other actions.
	Reason string
	// Deadline is when to decide again, even without an event.
	Deadline time.Time
}

// Decide says what to do with an instance that must leave its host. migration is the one that we made for it, or nil.
func Decide(
	policy v1alpha1.HostMaintenance, instance *kubevirtv1.VirtualMachineInstance,
	migration *kubevirtv1.VirtualMachineInstanceMigration, now time.Time,
) Decision {
	state := instance.Status.MigrationState
	switch {
	case policy != v1alpha1.Migrate:
		return Decision{Action: Replace, Reason: "its pool does not ask for migration, or its networks do not allow it"}
	case migration != nil:
		return decideByMigration(instance, migration, now)
	case state != nil && !state.Completed && !state.Failed:
		deadline := ptr.Deref(state.StartTimestamp, metav1.NewTime(now)).Add(migrationTime)
		if now.After(deadline) {
			return Decision{Action: Replace, Reason: "somebody else's migration has overrun the deadline"}
		}
		return Decision{Action: Wait, Reason: "somebody else's migration may yet move it", Deadline: deadline}
	case !instance.IsMigratable():
		reason := "its VM is not migratable"
		for _, condition := range instance.Status.Conditions {
			if condition.Type == kubevirtv1.VirtualMachineInstanceIsMigratable {
				reason += ": " + condition.Message
			}
		}
		return Decision{Action: Replace, Reason: reason}
	}
	return Decision{Action: Migrate, Reason: "its pool asks for that"}
}

func decideByMigration(
	instance *kubevirtv1.VirtualMachineInstance, migration *kubevirtv1.VirtualMachineInstanceMigration, now time.Time,
) Decision {
	deadline, _ := time.Parse(time.RFC3339, migration.Annotations[naming.AnnotationDeadline]) // without one, it is overdue
	switch {
	case migration.DeletionTimestamp != nil:
		return Decision{Action: Wait, Reason: "an earlier migration is being deleted"}
	case migration.Status.Phase == kubevirtv1.MigrationSucceeded, !metav1.IsControlledBy(migration, instance):
		return Decision{Action: DeleteMigration, Reason: "its migration is from an earlier drain"}
	case migration.Status.Phase == kubevirtv1.MigrationFailed:
		return Decision{Action: Replace, Reason: "its live migration has failed"}
	case now.After(deadline):
		return Decision{Action: Replace, Reason: "its live migration has overrun its deadline"}
	}
	return Decision{Action: Wait, Reason: "its live migration is under way", Deadline: deadline}
}
