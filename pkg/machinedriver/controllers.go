package machinedriver

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/rest"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/controller/addressclaims"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/controller/evacuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/controller/leftovers"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/controller/metrics"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/controller/retry"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/controller/startup"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/controller/strays"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
)

// SupervisorOptions configures the controllers that run beside the driver.
type SupervisorOptions struct {
	// Namespace is the shoot's namespace in the seed.
	Namespace string
	// Identity is this process's name in MCM's lease; empty if there is no leader election.
	Identity string
	// Now is the clock by which the start and the migration of a VM are timed.
	Now func() time.Time
}

// Supervise runs the controllers beside the driver until ctx ends.
func (d *Driver) Supervise(ctx context.Context, seed *rest.Config, options SupervisorOptions) error {
	mgr, err := drivermanager.New(seed, options.Namespace, options.Identity, d.providers, d.nodes)
	if err != nil {
		return err
	}
	if err := errors.Join(evacuation.AddToManager(mgr, options.Now), startup.AddToManager(mgr, options.Now),
		metrics.AddToManager(mgr),
		leftovers.AddToManager(mgr), addressclaims.AddToManager(mgr), retry.AddToManager(mgr), strays.AddToManager(mgr)); err != nil {
		return err
	}
	d.controllers.Store(mgr)
	defer d.controllers.Store(nil)
	return mgr.Start(ctx)
}

// Collectors returns the driver's metrics, for its program to register.
func Collectors() []prometheus.Collector {
	return slices.Concat(evacuation.Collectors(), metrics.Collectors(), leftovers.Collectors(),
		drivermanager.Collectors())
}
