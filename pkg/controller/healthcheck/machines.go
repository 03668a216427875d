package healthcheck

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

// failedMachines gives the reasons of failed Machines with their codes, and of late nodes, which Gardener's own check
// leaves out.
func failedMachines(_ context.Context, s subject) ([]problem, error) {
	slices.SortFunc(s.machines, func(a, b machinev1alpha1.Machine) int { return cmp.Compare(a.Name, b.Name) })
	var problems []problem
	for _, machine := range s.machines {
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
