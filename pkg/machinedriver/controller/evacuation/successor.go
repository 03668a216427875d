package evacuation

import (
	"context"
	"maps"
	"slices"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// A successor is a Machine that we make from a MachineSet's template, and that joins the set only when it is Ready.
// Until then the old Machine stays a member, so replicas, rollouts and hibernation go on as if there were no drain, and a
// successor that finds no room fails no reconcile. It lacks the set's labels, and has the set as a plain owner: by that,
// Gardener takes it along to another seed, and the autoscaler finds its Node's group.

// The values of MCM's annotation by which a MachineSet chooses the Machine to delete.
const (
	priorityFirst   = "1"
	priorityDefault = "3"
)

func newSuccessor(predecessor *machinev1alpha1.Machine, set *machinev1alpha1.MachineSet) *machinev1alpha1.Machine {
	template := set.Spec.Template.DeepCopy()
	owner := controllerReference(set)
	owner.Controller, owner.BlockOwnerDeletion = nil, nil
	return &machinev1alpha1.Machine{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: set.Namespace, GenerateName: set.Name + "-", OwnerReferences: []metav1.OwnerReference{owner},
			Labels:      map[string]string{naming.LabelSuccessorOf: predecessor.Name},
			Annotations: labels.Merge(template.Annotations, labels.Set{naming.AnnotationMachineSet: set.Name}),
		},
		Spec: template.Spec,
	}
}

func controllerReference(set *machinev1alpha1.MachineSet) metav1.OwnerReference {
	return *metav1.NewControllerRef(set, machinev1alpha1.SchemeGroupVersion.WithKind("MachineSet"))
}

// setOfSuccessor goes by an annotation, as owners are lost in a move to another seed. It returns nil if the set is gone.
func setOfSuccessor(fleet *drivermanager.Fleet, successor *machinev1alpha1.Machine) *machinev1alpha1.MachineSet {
	for _, zone := range fleet.Zones {
		for _, set := range zone.Sets {
			if set.Name == successor.Annotations[naming.AnnotationMachineSet] {
				return set
			}
		}
	}
	return nil
}

func zoneOfSuccessor(fleet *drivermanager.Fleet, successor *machinev1alpha1.Machine) *drivermanager.Zone {
	if set := setOfSuccessor(fleet, successor); set != nil {
		return fleet.ZoneOf(set)
	}
	return nil
}

// handOver has the successor join the set, which then has one Machine too many, and deletes the predecessor.
func (r *reconciler) handOver(ctx context.Context, fleet *drivermanager.Fleet, predecessor, successor *machinev1alpha1.Machine) error {
	if machineutils.IsPreserved(predecessor) { // a set deletes any other Machine first; tidySuccessors does the rest
		return r.delete(ctx, predecessor)
	}
	if err := r.patch(ctx, predecessor, func() {
		metav1.SetMetaDataAnnotation(&predecessor.ObjectMeta, machineutils.MachinePriority, priorityFirst)
	}); err != nil {
		return err
	}
	return r.join(ctx, fleet, successor)
}

func (r *reconciler) join(ctx context.Context, fleet *drivermanager.Fleet, successor *machinev1alpha1.Machine) error {
	set := setOfSuccessor(fleet, successor)
	fleet.ZoneOf(set).Machines = append(fleet.ZoneOf(set).Machines, successor)
	return r.patch(ctx, successor, func() {
		successor.Labels = labels.Merge(successor.Labels, set.Spec.Template.Labels)
		successor.OwnerReferences = []metav1.OwnerReference{controllerReference(set)}
		delete(successor.Labels, naming.LabelSuccessorOf)
		delete(successor.Annotations, naming.AnnotationMachineSet)
	})
}

// tidySuccessors gets rid of those that are of no use any more, and returns the others by their predecessors.
func (r *reconciler) tidySuccessors(
	ctx context.Context, fleet *drivermanager.Fleet, leavers map[string]*leaver,
) (map[string]*machinev1alpha1.Machine, error) {
	kept := map[string]*machinev1alpha1.Machine{}
	for _, name := range slices.Sorted(maps.Keys(fleet.Machines)) {
		successor := fleet.Machines[name]
		predecessor := successor.Labels[naming.LabelSuccessorOf]
		if predecessor == "" || isLeaving(successor) {
			continue
		}
		var err error
		switch fateOf(fleet, successor, leavers[predecessor] != nil && kept[predecessor] == nil) {
		case keep:
			kept[predecessor] = successor
		case join:
			err = r.join(ctx, fleet, successor)
		case discard:
			logf.FromContext(ctx).Info("Deleting a successor that is not needed, or has failed", "object", "Machine "+name)
			err = r.delete(ctx, successor)
		}
		if err != nil {
			return nil, err
		}
	}
	return kept, nil
}

// fate is what becomes of a successor.
type fate int

const (
	keep fate = iota
	join
	discard
)

// fateOf takes whether the predecessor must leave its host, and has no other successor.
func fateOf(fleet *drivermanager.Fleet, successor *machinev1alpha1.Machine, isWanted bool) fate {
	set, predecessor := setOfSuccessor(fleet, successor), fleet.Machines[successor.Labels[naming.LabelSuccessorOf]]
	if set == nil {
		return discard
	}
	switch zone := fleet.ZoneOf(set); {
	case zone.Deployment.Spec.Replicas == 0 && set.Spec.Replicas == 0:
		return join // the set deletes it, and a hibernation waits for that
	case isRolling(zone), successor.Status.CurrentStatus.Phase == machinev1alpha1.MachineFailed:
		return discard
	case predecessor != nil && !isLeaving(predecessor) && isWanted:
		return keep
	case predecessor != nil && !isLeaving(predecessor), !drivermanager.IsRunning(successor), zone.Missing() <= zone.Preserved():
		return discard
	case predecessor != nil && predecessor.Status.CurrentStatus.Phase != machinev1alpha1.MachineTerminating:
		return keep // the set still counts the predecessor, and would delete another Machine
	}
	return join // the set drops the Machine that it has only just started
}
