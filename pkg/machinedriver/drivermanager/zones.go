package drivermanager

import (
	"context"
	"maps"
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// labelDeployment is the label by which Gardener has a Machine and a MachineSet name their MachineDeployment.
const labelDeployment = "name"

// Zone is one MachineDeployment with what belongs to it.
type Zone struct {
	Deployment *machinev1alpha1.MachineDeployment
	Sets       []*machinev1alpha1.MachineSet
	Machines   []*machinev1alpha1.Machine
}

// Pool returns the name of the zone's pool.
func (z *Zone) Pool() string {
	return z.Deployment.Labels[v1beta1constants.LabelWorkerPool]
}

// Count returns how many of the zone's Machines match.
func (z *Zone) Count(matches func(*machinev1alpha1.Machine) bool) (count int) {
	for _, machine := range z.Machines {
		if matches(machine) {
			count++
		}
	}
	return count
}

// Missing returns how many Ready nodes the zone lacks. It is negative if it has more than it should.
func (z *Zone) Missing() int {
	return int(z.Deployment.Spec.Replicas) - z.Count(IsRunning)
}

// Preserved returns how many of those are failed Machines that MCM keeps for diagnosis, for days, and does not replace.
func (z *Zone) Preserved() int {
	return z.Count(func(machine *machinev1alpha1.Machine) bool {
		status := machine.Status.CurrentStatus
		return machine.DeletionTimestamp == nil && status.Phase == machinev1alpha1.MachineFailed && status.PreserveExpiryTime != nil
	})
}

// IsRunning reports whether a Machine has a Ready node that stays.
func IsRunning(machine *machinev1alpha1.Machine) bool {
	return machine.DeletionTimestamp == nil && machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineRunning
}

// Fleet is all of a shoot's machines at one moment.
type Fleet struct {
	Machines map[string]*machinev1alpha1.Machine
	// Zones holds them by the name of their MachineDeployment.
	Zones map[string]*Zone
}

// NewFleet sorts the objects into their zones.
func NewFleet(deployments []machinev1alpha1.MachineDeployment, sets []machinev1alpha1.MachineSet, machines []machinev1alpha1.Machine) *Fleet {
	fleet := &Fleet{Machines: map[string]*machinev1alpha1.Machine{}, Zones: map[string]*Zone{}}
	for i := range deployments {
		fleet.Zones[deployments[i].Name] = &Zone{Deployment: &deployments[i]}
	}
	for i := range sets {
		if zone := fleet.ZoneOf(&sets[i]); zone != nil {
			zone.Sets = append(zone.Sets, &sets[i])
		}
	}
	for i := range machines {
		fleet.Machines[machines[i].Name] = &machines[i]
		if zone := fleet.ZoneOf(&machines[i]); zone != nil {
			zone.Machines = append(zone.Machines, &machines[i])
		}
	}
	return fleet
}

// ZoneOf returns the zone of a Machine or MachineSet, or nil.
func (f *Fleet) ZoneOf(object metav1.Object) *Zone {
	return f.Zones[object.GetLabels()[labelDeployment]]
}

// Supersedes reports whether a new Machine comes in a rollout that takes the other away.
func Supersedes(machine, other *machinev1alpha1.Machine) bool {
	return machine.Labels[labelDeployment] == other.Labels[labelDeployment] && machine.Spec.Class.Name != other.Spec.Class.Name
}

// ZonesOf returns the zones of a pool.
func (f *Fleet) ZonesOf(pool string) []*Zone {
	return slices.DeleteFunc(slices.Collect(maps.Values(f.Zones)), func(zone *Zone) bool { return zone.Pool() != pool })
}

// ReadFleet asks the server: a cache that has not yet seen the last deletion would allow one too many.
func (m *Manager) ReadFleet(ctx context.Context) (*Fleet, error) {
	var deployments machinev1alpha1.MachineDeploymentList
	var sets machinev1alpha1.MachineSetList
	var machines machinev1alpha1.MachineList
	for _, list := range []client.ObjectList{&deployments, &sets, &machines} {
		if err := m.GetAPIReader().List(ctx, list, client.InNamespace(m.Namespace)); err != nil {
			return nil, err
		}
	}
	return NewFleet(deployments.Items, sets.Items, machines.Items), nil
}
