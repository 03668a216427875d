package worker

import (
	"context"
	"fmt"
	"slices"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	extensionsworker "github.com/gardener/gardener/extensions/pkg/controller/worker"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// actuator adds error codes to Gardener's generic actuator.
type actuator struct {
	extensionsworker.Actuator
	seedClient client.Client
	seedReader client.Reader
}

func (a *actuator) Reconcile(
	ctx context.Context, log logr.Logger, worker *extensionsv1alpha1.Worker, cluster *extensionscontroller.Cluster,
) error {
	if err := a.dropEarlierError(ctx, worker); err != nil {
		return err
	}
	err := a.Actuator.Reconcile(ctx, log, worker, cluster)
	if err != nil && errorclass.Of(err) == errorclass.Unclassified && a.awaitRecovery(ctx, worker) {
		err = a.Actuator.Reconcile(ctx, log, worker, cluster)
	}
	return a.withCodes(ctx, worker, err)
}

func (a *actuator) Restore(
	ctx context.Context, log logr.Logger, worker *extensionsv1alpha1.Worker, cluster *extensionscontroller.Cluster,
) error {
	// Gardener stores no state for a shoot without machines, and the generic actuator would then ask the garden for it.
	if worker.Status.State == nil || len(worker.Status.State.Raw) == 0 {
		worker.Status.State = &runtime.RawExtension{Raw: []byte("{}")}
	}
	return a.withCodes(ctx, worker, a.Actuator.Restore(ctx, log, worker, cluster))
}

func (a *actuator) Delete(
	ctx context.Context, log logr.Logger, worker *extensionsv1alpha1.Worker, cluster *extensionscontroller.Cluster,
) error {
	return actuation.WithDeletionCodes(a.Actuator.Delete(ctx, log, worker, cluster), worker)
}

// withCodes takes the codes of failed Machines from the Machines, as the generic actuator passes on only their text.
// Of a node that is late, it says nothing, so the first one's reason is added.
func (a *actuator) withCodes(ctx context.Context, worker *extensionsv1alpha1.Worker, err error) error {
	if err == nil || errorclass.Of(err) != errorclass.Unclassified {
		return actuation.WithCodes(err)
	}
	var machines machinev1alpha1.MachineList
	if a.seedReader.List(ctx, &machines, client.InNamespace(worker.Namespace)) != nil {
		return err
	}
	errorCodes := sets.New[gardencorev1beta1.ErrorCode]()
	for _, machine := range machines.Items {
		if operation := machine.Status.LastOperation; operation.State == machinev1alpha1.MachineStateFailed &&
			machine.Labels[naming.LabelSuccessorOf] == "" { // no reconcile waits for a successor
			errorCodes.Insert(errorclass.OfMachineCode(operation.ErrorCode).GardenerCodes()...)
		}
	}
	if late := slices.IndexFunc(machines.Items, func(machine machinev1alpha1.Machine) bool { return desiredmachine.IsLate(&machine) }); late >= 0 {
		err = fmt.Errorf("%w; %s", err, machines.Items[late].Status.LastOperation.Description)
	}
	return v1beta1helper.NewErrorWithCodes(err, sets.List(errorCodes)...)
}
