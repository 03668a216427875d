package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	extensionsconfigv1alpha1 "github.com/gardener/gardener/extensions/pkg/apis/config/v1alpha1"
	extensionscmd "github.com/gardener/gardener/extensions/pkg/controller/cmd"
	"github.com/gardener/gardener/extensions/pkg/controller/heartbeat"
	heartbeatcmd "github.com/gardener/gardener/extensions/pkg/controller/heartbeat/cmd"
	extensionswebhook "github.com/gardener/gardener/extensions/pkg/webhook"
	webhookcmd "github.com/gardener/gardener/extensions/pkg/webhook/cmd"
	imagevectorutils "github.com/gardener/gardener/pkg/utils/imagevector"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/charts"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/bastion"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/controlplane"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/healthcheck"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/infrastructure"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/shares"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/worker"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/webhook"
)

// defaultWorkers is for one provider cluster. It is high because workers mostly wait, for machines or imports.
const defaultWorkers = 100

// options are the flags that every Gardener extension has.
type options struct {
	rest        extensionscmd.RESTOptions
	manager     extensionscmd.ManagerOptions
	general     extensionscmd.GeneralOptions
	reconciler  extensionscmd.ReconcilerOptions
	heartbeat   heartbeatcmd.Options
	config      controller.ConfigFile
	webhooks    *webhookcmd.AddToManagerOptions
	controllers *extensionscmd.SwitchOptions
	all         extensionscmd.OptionAggregator

	providers *providercluster.Clients
	images    imagevectorutils.ImageVector
}

func newOptions() *options {
	o := &options{
		manager: extensionscmd.ManagerOptions{
			LeaderElection:          true,
			LeaderElectionID:        extensionscmd.LeaderElectionNameID(naming.ExtensionName),
			LeaderElectionNamespace: os.Getenv("LEADER_ELECTION_NAMESPACE"),
			MetricsBindAddress:      ":8080",
			HealthBindAddress:       ":8081",
			WebhookServerPort:       10250,
			WebhookCertDir:          filepath.Join(os.TempDir(), program),
		},
		heartbeat: heartbeatcmd.Options{ExtensionName: naming.ExtensionName, Namespace: os.Getenv("LEADER_ELECTION_NAMESPACE")},
		providers: providercluster.NewSeedWideClients(program),
	}
	o.controllers = extensionscmd.NewSwitchOptions(
		o.controller("infrastructure", infrastructure.AddToManager),
		o.controller("worker", worker.AddToManager),
		o.controller("controlplane", controlplane.AddToManager),
		o.controller("bastion", bastion.AddToManager),
		o.controller("healthcheck", healthcheck.AddToManager),
		extensionscmd.Switch(heartbeat.ControllerName, heartbeat.AddToManager),
	)
	o.webhooks = webhookcmd.NewAddToManagerOptions(naming.ExtensionName, "", nil, &o.general,
		&webhookcmd.ServerOptions{Namespace: os.Getenv("WEBHOOK_CONFIG_NAMESPACE")},
		webhookcmd.NewSwitchOptions(
			webhookcmd.Switch("controlplane", func(mgr manager.Manager) (*extensionswebhook.Webhook, error) {
				return webhook.ControlPlane(mgr, o.images)
			}),
			webhookcmd.Switch("seedprovider", func(mgr manager.Manager) (*extensionswebhook.Webhook, error) {
				return webhook.SeedProvider(mgr, o.config.ETCD.Storage)
			}),
		))
	// The webhooks' options bring the general ones with them.
	o.all.Register(&o.rest, &o.manager, &o.reconciler, &o.config,
		extensionscmd.PrefixOption("heartbeat-", &o.heartbeat), o.controllers, o.webhooks)
	return o
}

func (o *options) complete() (err error) {
	o.images, err = charts.ImageVector()
	if err := errors.Join(err, o.all.Complete(), o.heartbeat.Validate()); err != nil {
		return err
	}
	o.heartbeat.Completed().Apply(&heartbeat.DefaultAddOptions)
	return nil
}

// controller registers a controller's flags, and returns its switch.
func (o *options) controller(
	name string, add func(context.Context, manager.Manager, controller.Options) error,
) extensionscmd.NameToAddToManagerFunc {
	flags := &extensionscmd.ControllerOptions{MaxConcurrentReconciles: defaultWorkers}
	o.all.Register(extensionscmd.PrefixOption(name+"-", flags))
	return extensionscmd.Switch(name, func(ctx context.Context, mgr manager.Manager) error {
		return add(ctx, mgr, controller.Options{
			Controller:                shares.PerProviderCluster(ctx, mgr.GetClient(), o.providers, flags.Completed().Options()),
			IgnoreOperationAnnotation: o.reconciler.Completed().IgnoreOperationAnnotation,
			ExtensionClasses:          o.general.Completed().ExtensionClasses,
			SelfHostedShootCluster:    o.general.Completed().SelfHostedShootCluster,
			Providers:                 o.providers,
			Images:                    o.images,
			HealthCheck:               ptr.Deref(o.config.HealthCheckConfig, extensionsconfigv1alpha1.HealthCheckConfig{}),
		})
	})
}
