package evacuation

import (
	"cmp"
	"context"
	"errors"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// labelDeployment is the label by which Gardener has a Machine name its MachineDeployment.
const labelDeployment = "name"

// budget counts, for one reconcile, how many nodes each pool is missing. It reads from the server: a cache that has not yet
// seen our last deletion would allow one too many.
type budget struct {
	reader    client.Reader
	namespace string

	machines map[string]machinev1alpha1.Machine
	pools    map[string]*poolCount
}

type poolCount struct {
	wanted, running, leaving int
	// preserved are failed Machines that MCM keeps for diagnosis, for days, and does not replace meanwhile.
	preserved int
}

// take reports whether the machine may be deleted now and, if so, counts it as gone.
func (b *budget) take(ctx context.Context, name string, class *v1alpha1.MachineProviderSpec) (bool, error) {
	if b.machines == nil {
		if err := b.load(ctx); err != nil {
			return false, err
		}
	}
	machine, exists := b.machines[name]
	pool := cmp.Or(b.pools[class.Pool], &poolCount{})
	if !exists || machine.DeletionTimestamp != nil {
		return false, nil
	}
	if machine.Status.CurrentStatus.Phase == machinev1alpha1.MachinePending {
		return true, nil // it is no node yet
	}
	allowed, err := intstr.GetScaledValueFromIntOrPercent(&class.MaxUnavailable, pool.wanted, false)
	if err != nil {
		return false, err
	}
	isRunning := machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineRunning
	// A node that is still draining counts, even if its successor is ready.
	down := pool.leaving
	if isRunning {
		down = max(down, pool.wanted-pool.preserved-pool.running)
	}
	if down >= max(allowed, 1) {
		return false, nil
	}
	if pool.leaving++; isRunning {
		pool.running--
	}
	return true, nil
}

func (b *budget) load(ctx context.Context) error {
	var deployments machinev1alpha1.MachineDeploymentList
	var machines machinev1alpha1.MachineList
	if err := errors.Join(b.reader.List(ctx, &deployments, client.InNamespace(b.namespace)),
		b.reader.List(ctx, &machines, client.InNamespace(b.namespace))); err != nil {
		return err
	}
	b.machines, b.pools = map[string]machinev1alpha1.Machine{}, map[string]*poolCount{}
	byDeployment := map[string]*poolCount{}
	for _, deployment := range deployments.Items {
		name := deployment.Labels[v1beta1constants.LabelWorkerPool]
		pool := cmp.Or(b.pools[name], &poolCount{})
		pool.wanted += int(deployment.Spec.Replicas)
		b.pools[name], byDeployment[deployment.Name] = pool, pool
	}
	for _, machine := range machines.Items {
		b.machines[machine.Name] = machine
		switch pool := byDeployment[machine.Labels[labelDeployment]]; {
		case pool == nil:
		case machine.DeletionTimestamp != nil:
			pool.leaving++
		case machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineRunning:
			pool.running++
		case machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineFailed &&
			machine.Status.CurrentStatus.PreserveExpiryTime != nil:
			pool.preserved++
		}
	}
	return nil
}
