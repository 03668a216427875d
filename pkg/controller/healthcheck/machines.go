package healthcheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

// failedMachines gives the reasons of failed Machines with their codes, and of late nodes, which Gardener's own check
// leaves out.
func (c *checks) failedMachines(
	ctx context.Context, worker *extensionsv1alpha1.Worker, _ *extensionscontroller.Cluster,
) ([]problem, error) {
	var machines machinev1alpha1.MachineList
	if err := c.SeedClient.List(ctx, &machines, client.InNamespace(worker.Namespace)); err != nil {
		return nil, err
	}
	slices.SortFunc(machines.Items, func(a, b machinev1alpha1.Machine) int { return cmp.Compare(a.Name, b.Name) })
	var problems []problem
	for _, machine := range machines.Items {
		if operation := machine.Status.LastOperation; operation.State == machinev1alpha1.MachineStateFailed &&
			operation.ErrorCode != "" {
			problems = append(problems, problem{
				fmt.Sprintf("Machine %s: %s", machine.Name, operation.Description),
				errorclass.OfMachineCode(operation.ErrorCode).GardenerCodes(),
			})
		} else if desiredmachine.IsLate(&machine) {
			problems = append(problems,
				problem{fmt.Sprintf("Machine %s: %s", machine.Name, operation.Description), errorclass.Transient.GardenerCodes()})
		}
	}
	return problems, nil
}
