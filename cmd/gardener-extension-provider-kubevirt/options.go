package main

import (
	"context"
	"os"

	extensionscmd "github.com/gardener/gardener/extensions/pkg/controller/cmd"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/infrastructure"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/worker"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

// defaultWorkers is high because workers mostly wait, for machines, imports or a provider cluster that is down,
// and one shoot's wait must not hold up the others.
const defaultWorkers = 100

// options are the flags that every Gardener extension has.
type options struct {
	rest        extensionscmd.RESTOptions
	manager     extensionscmd.ManagerOptions
	general     extensionscmd.GeneralOptions
	reconciler  extensionscmd.ReconcilerOptions
	controllers *extensionscmd.SwitchOptions
	all         extensionscmd.OptionAggregator

	providers *provider.Clients
}

func newOptions() *options {
	o := &options{
		manager: extensionscmd.ManagerOptions{
			LeaderElection:          true,
			LeaderElectionID:        extensionscmd.LeaderElectionNameID(kubevirt.ExtensionName),
			LeaderElectionNamespace: os.Getenv("LEADER_ELECTION_NAMESPACE"),
			MetricsBindAddress:      ":8080",
			HealthBindAddress:       ":8081",
		},
		providers: provider.NewClients(program),
	}
	o.controllers = extensionscmd.NewSwitchOptions(
		o.controller("infrastructure", infrastructure.AddToManager),
		o.controller("worker", worker.AddToManager),
	)
	o.all.Register(&o.rest, &o.manager, &o.general, &o.reconciler, o.controllers)
	return o
}

// controller registers a controller's flags, and returns its switch.
func (o *options) controller(name string, add func(context.Context, manager.Manager, controller.Options) error) extensionscmd.NameToAddToManagerFunc {
	flags := &extensionscmd.ControllerOptions{MaxConcurrentReconciles: defaultWorkers}
	o.all.Register(extensionscmd.PrefixOption(name+"-", flags))
	return extensionscmd.Switch(name, func(ctx context.Context, mgr manager.Manager) error {
		return add(ctx, mgr, controller.Options{
			Controller:                flags.Completed().Options(),
			IgnoreOperationAnnotation: o.reconciler.Completed().IgnoreOperationAnnotation,
			ExtensionClasses:          o.general.Completed().ExtensionClasses,
			SelfHostedShootCluster:    o.general.Completed().SelfHostedShootCluster,
			Providers:                 o.providers,
		})
	})
}
