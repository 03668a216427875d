package driver

import (
	"context"

	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
)

// ListMachines lists all of the shoot's machines, whatever their class, and also those that are only half made.
// MCM deletes the ones that have no Machine, so nothing leaks when a class goes or a creation is given up.
func (d *Driver) ListMachines(
	ctx context.Context, request *mcmdriver.ListMachinesRequest,
) (*mcmdriver.ListMachinesResponse, error) {
	_, scope, err := d.open(ctx, request.MachineClass, request.Secret)
	if err != nil {
		return nil, translate(err)
	}
	names, err := scope.MachineNames(ctx)
	if err != nil {
		return nil, translate(err)
	}
	machines := make(map[string]string, len(names))
	for name := range names {
		machines[naming.ProviderID(name)] = name
	}
	return &mcmdriver.ListMachinesResponse{MachineList: machines}, nil
}
