package machinedriver

import (
	"context"
	"time"

	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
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
	names, err := d.machineNames(ctx, scope)
	if err != nil {
		return nil, translate(err)
	}
	machines := make(map[string]string, len(names))
	for name := range names {
		machines[naming.ProviderID(name)] = name
	}
	return &mcmdriver.ListMachinesResponse{MachineList: machines}, nil
}

// fullListInterval is just below the period of MCM's collector of orphans.
const fullListInterval = 14 * time.Minute

// machineNames mostly answers from the cache, which knows no half-made machine: MCM lists after every deletion too.
func (d *Driver) machineNames(ctx context.Context, scope *providercluster.Scope) (sets.Set[string], error) {
	if cache, last := d.cacheOf(scope), d.lastFullList.Load(); cache != nil && cache.IsCurrent() && last != nil &&
		time.Since(*last) < fullListInterval {
		return cache.MachineNames(ctx)
	}
	names, err := scope.MachineNames(ctx)
	if err == nil {
		d.lastFullList.Store(new(time.Now()))
	}
	return names, err
}
