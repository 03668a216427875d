// Package evacuation gets VMs off hosts that are being drained. All that it needs after a restart is in the objects:
// KubeVirt's mark on the instance, our migration, the successor, and the Machine's deletion.
package evacuation

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// Action is what is done with a VM whose host is drained.
type Action string

// The actions.
const (
	// Migrate starts a live migration.
	Migrate Action = "Migrate"
	// Replace deletes the Machine, so that MCM drains its node and makes a new one.
	Replace Action = "Replace"
	// StartSuccessor makes a Machine that takes this one's place once it is Ready.
	StartSuccessor Action = "StartSuccessor"
	// HandOver puts the successor in this Machine's place.
	HandOver Action = "HandOver"
	// Wait leaves the VM alone for now.
	Wait Action = "Wait"
	// DeleteMigration removes the migration of an earlier drain, which holds the name that a new one needs.
	DeleteMigration Action = "DeleteMigration"
)

// Cause is what a drain waits for.
type Cause string

// The causes. They are the values of a metric's label, and each completes "The drain waits for a ...".
const (
	ForMigration Cause = "migration"
	ForSuccessor Cause = "successor"
	ForPool      Cause = "pool"
	ForRollout   Cause = "rollout"
	ForNodeDrain Cause = "node-drain"
)

var causes = []Cause{ForMigration, ForSuccessor, ForPool, ForRollout, ForNodeDrain}

// CanBeForced reports whether the operator can end such a wait, at the cost of a node without a successor.
func (c Cause) CanBeForced() bool {
	return c == ForSuccessor || c == ForPool || c == ForRollout
}

// Decision is an action with its reason.
type Decision struct {
	Action Action
	Cause  Cause
	// Reason completes "this machine is replaced, as ...", and likewise for the other actions.
	Reason string
}

// Policy says whether a VM may be migrated.
type Policy struct {
	// Obstacle is why it may not.
	Obstacle string
}

// PolicyFor takes what the VM's class says, and the shoot's present networks.
func PolicyFor(ofClass v1alpha1.HostMaintenance, instance *kubevirtv1.VirtualMachineInstance, networks []v1alpha1.NetworkStatus) Policy {
	if ofClass != v1alpha1.Auto && ofClass != v1alpha1.Migrate {
		return Policy{"its pool asks for that, or its address on the pod network would not move with it"}
	}
	if move, _ := vmstatus.AddressesMove(instance, networks); !move {
		return Policy{"its addresses are not known to move with it"}
	}
	return Policy{}
}

// Decide says whether an instance that must leave its host is migrated. migration is the one that we made for it, or nil.
func Decide(
	policy Policy, instance *kubevirtv1.VirtualMachineInstance, migration *kubevirtv1.VirtualMachineInstanceMigration, now time.Time,
) Decision {
	state := instance.Status.MigrationState
	switch {
	case policy.Obstacle != "":
		return Decision{Action: Replace, Reason: policy.Obstacle}
	case migration != nil:
		return decideByMigration(instance, migration, now)
	case state != nil && !state.Completed && !state.Failed:
		deadline := ptr.Deref(state.StartTimestamp, metav1.NewTime(now)).Add(migrationTime)
		if now.After(deadline) {
			return Decision{Action: Replace, Reason: "somebody else's migration has overrun the deadline"}
		}
		return Decision{Action: Wait, Cause: ForMigration, Reason: "somebody else's migration may yet move it"}
	case !instance.IsMigratable():
		reason := "its VM is not migratable"
		for _, condition := range instance.Status.Conditions {
			if condition.Type == kubevirtv1.VirtualMachineInstanceIsMigratable {
				reason += ": " + condition.Message
			}
		}
		return Decision{Action: Replace, Reason: reason}
	}
	return Decision{Action: Migrate, Cause: ForMigration, Reason: "its pool allows that"}
}

func decideByMigration(
	instance *kubevirtv1.VirtualMachineInstance, migration *kubevirtv1.VirtualMachineInstanceMigration, now time.Time,
) Decision {
	deadline, _ := time.Parse(time.RFC3339, migration.Annotations[naming.AnnotationDeadline]) // without one, it is overdue
	switch {
	case migration.DeletionTimestamp != nil:
		return Decision{Action: Wait, Cause: ForMigration, Reason: "an earlier migration is being deleted"}
	case migration.Status.Phase == kubevirtv1.MigrationSucceeded, !metav1.IsControlledBy(migration, instance):
		return Decision{Action: DeleteMigration, Cause: ForMigration, Reason: "its migration is from an earlier drain"}
	case migration.Status.Phase == kubevirtv1.MigrationFailed:
		return Decision{Action: Replace, Reason: "its live migration has failed"}
	case now.After(deadline):
		return Decision{Action: Replace, Reason: "its live migration has overrun its deadline"}
	case isQueued(migration):
		return Decision{Action: Wait, Cause: ForMigration, Reason: "its live migration waits for its turn, or for a host with room"}
	}
	return Decision{Action: Wait, Cause: ForMigration, Reason: "its live migration is under way"}
}

func isQueued(migration *kubevirtv1.VirtualMachineInstanceMigration) bool {
	return migration.Status.Phase == kubevirtv1.MigrationPending || migration.Status.Phase == kubevirtv1.MigrationScheduling
}
