package evacuation

import (
	"maps"
	"slices"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// replacement is a machine that must go, as its zone and pool are now.
type replacement struct {
	fleet   *drivermanager.Fleet
	machine *machinev1alpha1.Machine
	// successor is nil until one is started.
	successor *machinev1alpha1.Machine
	// poolMaxUnavailable bounds all zones together.
	poolMaxUnavailable intstr.IntOrString
	hasNode, isForced  bool
}

// decide keeps to maxSurge and maxUnavailable, as a rollout does. An action that goes ahead has no Reason.
func (p replacement) decide() Decision {
	zone, phase := p.fleet.ZoneOf(p.machine), p.machine.Status.CurrentStatus.Phase
	wait := func(cause Cause, reason string) Decision { return Decision{Action: Wait, Cause: cause, Reason: reason} }
	inSet := zone != nil && setOf(zone, p.machine) != nil
	switch {
	case p.successor != nil && inSet && (p.isForced || drivermanager.IsRunning(p.successor)):
		return Decision{Action: HandOver}
	case p.isForced, !p.hasNode, phase == machinev1alpha1.MachineFailed:
		return Decision{Action: Replace}
	case !inSet, phase != machinev1alpha1.MachineRunning && phase != machinev1alpha1.MachineUnknown:
		return wait(ForPool, "machine-controller-manager has yet to count its node")
	case isRolling(zone):
		// MCM and we would both spend the same budget.
		return wait(ForRollout, "its pool is being rolled")
	case hasSurplus(zone):
		return wait(ForPool, "its pool is shedding a node")
	case p.canSpare(zone) && p.successor != nil:
		return Decision{Action: HandOver}
	case p.canSpare(zone):
		return Decision{Action: Replace}
	case p.successor != nil:
		return wait(ForSuccessor, describeSuccessor(p.successor))
	case p.canSurge(zone):
		return Decision{Action: StartSuccessor}
	}
	return wait(ForPool, "its pool can neither spare a node nor start another yet")
}

func describeSuccessor(successor *machinev1alpha1.Machine) string {
	if last := successor.Status.LastOperation; last.State == machinev1alpha1.MachineStateFailed || desiredmachine.IsLate(successor) {
		return "its successor " + successor.Name + " is not Ready: " + last.Description
	}
	return "its successor " + successor.Name + " is starting"
}

func setOf(zone *drivermanager.Zone, machine *machinev1alpha1.Machine) *machinev1alpha1.MachineSet {
	for _, set := range zone.Sets {
		if metav1.IsControlledBy(machine, set) {
			return set
		}
	}
	return nil
}

func isRolling(zone *drivermanager.Zone) bool {
	return slices.ContainsFunc(zone.Sets, func(set *machinev1alpha1.MachineSet) bool {
		has, wanted := set.Spec.Template, zone.Deployment.Spec.Template
		// Gardener's operation rollout-workers changes only an annotation.
		return set.Spec.Replicas > 0 && (has.Spec.Class.Name != wanted.Spec.Class.Name || !maps.Equal(has.Annotations, wanted.Annotations))
	})
}

func isLeaving(machine *machinev1alpha1.Machine) bool {
	return machine.DeletionTimestamp != nil
}

// hasSurplus reports whether MCM is about to delete one of the zone's Machines.
func hasSurplus(zone *drivermanager.Zone) bool {
	return len(zone.Machines)-zone.Count(isLeaving) > int(zone.Deployment.Spec.Replicas)
}

func bounds(zone *drivermanager.Zone) (surge, unavailable int) {
	return desiredmachine.RolloutBounds(zone.Deployment.Spec.Strategy, zone.Deployment.Spec.Replicas)
}

// canSpare reports whether the machine may go before a successor is Ready.
func (p replacement) canSpare(zone *drivermanager.Zone) bool {
	down := func(zone *drivermanager.Zone) int {
		missing := zone.Missing()
		if surge, _ := bounds(p.fleet.ZoneOf(p.machine)); surge == 0 { // the drain could else only wait for days
			missing -= zone.Preserved()
		}
		if zone == p.fleet.ZoneOf(p.machine) && !drivermanager.IsRunning(p.machine) {
			missing-- // it is missing already
		}
		// A node that is still draining counts, even if its successor is Ready.
		return max(missing, zone.Count(isLeaving))
	}
	var poolDown, poolSize int
	for _, other := range p.fleet.ZonesOf(zone.Pool()) {
		poolDown, poolSize = poolDown+down(other), poolSize+int(other.Deployment.Spec.Replicas)
	}
	// A zone whose share of both bounds is nothing may spare one, which must not add up over the zones.
	ofPool, _ := intstr.GetScaledValueFromIntOrPercent(&p.poolMaxUnavailable, poolSize, false)
	_, ofZone := bounds(zone)
	return down(zone) < ofZone && poolDown < max(ofPool, 1)
}

// canSurge counts the machines that are still draining too, as their VMs take room.
func (p replacement) canSurge(zone *drivermanager.Zone) bool {
	machines := len(zone.Machines)
	for _, machine := range p.fleet.Machines {
		if machine.Labels[naming.LabelSuccessorOf] != "" && zoneOfSuccessor(p.fleet, machine) == zone {
			machines++
		}
	}
	surge, _ := bounds(zone)
	return machines < int(zone.Deployment.Spec.Replicas)+surge
}
