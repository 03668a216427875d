// Package strays retires the nodes that have lost their Machines, as after a restore from an old state when a seed is lost.
// MCM's collector of orphans would delete their VMs all at once, undrained, and before any other node is Ready.
package strays

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// lookInterval notices a change of a MachineDeployment, which has no event here.
const lookInterval = 10 * time.Second

// mcmFinalizer has MCM drain the node of a Machine that is deleted, and remove its VM and its Node.
const mcmFinalizer = "machine.sapcloud.io/machine-controller-manager"

type reconciler struct {
	*drivermanager.Manager
	notes providercluster.NoteWriter
}

// AddToManager adds the controller.
func AddToManager(mgr *drivermanager.Manager) error {
	return mgr.AddController("strays", (&reconciler{mgr, providercluster.NoteWriter{Topic: providercluster.TopicStray}}).reconcile)
}

func (r *reconciler) reconcile(ctx context.Context, connection *drivermanager.Connection) (reconcile.Result, error) {
	var vms kubevirtv1.VirtualMachineList
	if err := connection.Cache.List(ctx, &vms); err != nil {
		return reconcile.Result{}, err
	}
	var suspects []*kubevirtv1.VirtualMachine
	isRetiring := false
	for i, vm := range vms.Items {
		machine, err := r.Machine(ctx, vm.Name)
		if err != nil {
			return reconcile.Result{}, err
		}
		isRetiring = isRetiring || machine != nil && isStray(machine)
		if machine == nil && vm.Labels[naming.LabelPool] != "" && vm.DeletionTimestamp == nil {
			suspects = append(suspects, &vms.Items[i])
		}
	}
	notes := map[string]providercluster.Note{}
	var result reconcile.Result
	var err error
	if len(suspects) > 0 || isRetiring {
		result.RequeueAfter, err = lookInterval, r.retire(ctx, suspects, notes)
	}
	if err := cmp.Or(err, r.notes.Set(ctx, connection.Scope, notes)); err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

func isStray(machine *machinev1alpha1.Machine) bool {
	return machine.Labels[naming.LabelStray] != ""
}

// retire gives one stray of each pool at a time a Machine, and deletes that. It notes why the others wait.
func (r *reconciler) retire(ctx context.Context, suspects []*kubevirtv1.VirtualMachine, notes map[string]providercluster.Note) error {
	fleet, err := r.ReadFleet(ctx)
	if err != nil {
		return err
	}
	busy := sets.New[string]()
	for _, machine := range fleet.Machines {
		if isStray(machine) {
			busy.Insert(machine.Labels[naming.LabelStray])
			if machine.DeletionTimestamp == nil { // a restart has come between the two steps
				err = errors.Join(err, client.IgnoreNotFound(r.GetClient().Delete(ctx, machine)))
			}
		}
	}
	slices.SortFunc(suspects, func(a, b *kubevirtv1.VirtualMachine) int { return cmp.Compare(a.Name, b.Name) })
	for _, vm := range suspects {
		if fleet.Machines[vm.Name] != nil {
			continue
		}
		// One without a Node is an orphan, and left to MCM.
		if hasNode, nodeErr := r.Nodes.Has(ctx, vm.Name); !hasNode {
			err = errors.Join(err, nodeErr)
			continue
		}
		pool := vm.Labels[naming.LabelPool]
		class := classIfReady(fleet, pool)
		if class == nil || busy.Has(pool) {
			notes[vm.Name] = providercluster.Note{Text: "it has lost its Machine, and is drained and deleted once its pool has " +
				"all of its new nodes; if those lack room, delete this VM"}
			continue
		}
		busy.Insert(pool)
		logf.FromContext(ctx).Info("Retiring a node that has lost its Machine", "object", "Machine "+vm.Name)
		machine := strayMachine(r.Namespace, vm.Name, pool, *class)
		if createErr := r.GetClient().Create(ctx, machine); createErr != nil {
			return errors.Join(err, createErr)
		}
		err = errors.Join(err, r.GetClient().Delete(ctx, machine))
	}
	return err
}

// classIfReady returns a class through which MCM can delete a stray, or nil while its pool lacks nodes.
func classIfReady(fleet *drivermanager.Fleet, pool string) *machinev1alpha1.ClassSpec {
	zones := fleet.ZonesOf(pool)
	if len(zones) == 0 { // the pool is gone, or not restored yet
		zones = slices.Collect(maps.Values(fleet.Zones))
		if !slices.ContainsFunc(zones, func(zone *drivermanager.Zone) bool {
			return time.Since(zone.Deployment.CreationTimestamp.Time) > restoreTime
		}) {
			return nil
		}
	}
	if slices.ContainsFunc(zones, func(zone *drivermanager.Zone) bool { return zone.Missing() > 0 }) {
		return nil
	}
	return &zones[0].Deployment.Spec.Template.Spec.Class
}

// restoreTime is far more than lies between the first and the last MachineDeployment of a restore.
const restoreTime = 30 * time.Minute

func strayMachine(namespace, name, pool string, class machinev1alpha1.ClassSpec) *machinev1alpha1.Machine {
	return &machinev1alpha1.Machine{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: namespace, Name: name, Finalizers: []string{mcmFinalizer},
			Labels: map[string]string{machinev1alpha1.NodeLabelKey: name, naming.LabelStray: pool},
		},
		Spec: machinev1alpha1.MachineSpec{Class: class, ProviderID: naming.ProviderID(name)},
	}
}
