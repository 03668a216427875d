// The admission component runs beside the garden, and refuses manifests that could not work on KubeVirt.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	extensionscmd "github.com/gardener/gardener/extensions/pkg/controller/cmd"
	webhookcmd "github.com/gardener/gardener/extensions/pkg/webhook/cmd"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	gardenerhealthz "github.com/gardener/gardener/pkg/healthz"
	"github.com/spf13/cobra"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/admission"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/version"
)

const name = "admission-" + naming.Type

type options struct {
	// rest reaches the cluster that this program runs in, which holds its lease and certificates.
	rest     extensionscmd.RESTOptions
	manager  extensionscmd.ManagerOptions
	webhooks *webhookcmd.AddToManagerOptions
}

func main() {
	o := &options{
		manager: extensionscmd.ManagerOptions{
			LeaderElection:          true,
			LeaderElectionID:        extensionscmd.LeaderElectionNameID(name),
			LeaderElectionNamespace: os.Getenv("LEADER_ELECTION_NAMESPACE"),
			MetricsBindAddress:      ":8080",
			HealthBindAddress:       ":8081",
			WebhookServerPort:       10250,
			WebhookCertDir:          filepath.Join(os.TempDir(), name),
		},
		webhooks: webhookcmd.NewAddToManagerOptions(name, "", nil, nil,
			&webhookcmd.ServerOptions{Namespace: os.Getenv("WEBHOOK_CONFIG_NAMESPACE")},
			webhookcmd.NewSwitchOptions(
				webhookcmd.Switch("validator", admission.Validator),
				webhookcmd.Switch("secrets.validator", admission.SecretsValidator),
				webhookcmd.Switch("mutator", admission.Mutator),
			)),
	}
	all := extensionscmd.NewOptionAggregator(&o.rest, &o.manager, o.webhooks)
	command := &cobra.Command{
		Use:          "gardener-extension-" + name,
		Short:        "Refuses Shoots, profiles and credentials that could not work on KubeVirt",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		Version:      version.Get(),
		PreRunE:      func(*cobra.Command, []string) error { return all.Complete() },
		RunE:         func(command *cobra.Command, _ []string) error { return run(command.Context(), o) },
	}
	all.AddFlags(command.Flags())
	if command.ExecuteContext(signals.SetupSignalHandler()) != nil {
		os.Exit(1)
	}
}

func run(ctx context.Context, o *options) error {
	managerOptions, runtimeConfig := o.manager.Completed().Options(), o.rest.Completed().Config
	logf.SetLogger(managerOptions.Logger)

	// gardener-operator sets the variable. Without it, the garden is the cluster that we run in.
	gardenConfig := rest.CopyConfig(runtimeConfig)
	if path := os.Getenv("GARDEN_KUBECONFIG"); path != "" {
		var err error
		if gardenConfig, err = clientcmd.BuildConfigFromFlags("", path); err != nil {
			return fmt.Errorf("GARDEN_KUBECONFIG: %w", err)
		}
	}
	gardenConfig.QPS, gardenConfig.Burst = 100, 130

	managerOptions.Scheme, managerOptions.LeaderElectionConfig = gardenerkubernetes.GardenScheme, runtimeConfig
	managerOptions.Cache.DefaultTransform = cache.TransformStripManagedFields()
	managerOptions.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{
		&corev1.Namespace{}, &admissionregistrationv1.ValidatingWebhookConfiguration{},
		&admissionregistrationv1.MutatingWebhookConfiguration{},
	}}
	mgr, err := manager.New(gardenConfig, managerOptions)
	if err != nil {
		return fmt.Errorf("cannot set up the manager: %w", err)
	}
	runtimeCluster, err := cluster.New(runtimeConfig, func(options *cluster.Options) {
		options.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}}}
	})
	if err != nil {
		return err
	}

	// Asking now makes readiness wait for these caches, rather than the first Shoot.
	_, profilesErr := mgr.GetCache().GetInformer(ctx, &gardencorev1beta1.CloudProfile{})
	_, namespacedErr := mgr.GetCache().GetInformer(ctx, &gardencorev1beta1.NamespacedCloudProfile{})
	_, err = o.webhooks.Completed().AddToManager(ctx, mgr, runtimeCluster)
	if err := errors.Join(profilesErr, namespacedErr, err,
		mgr.Add(runtimeCluster),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("informer-sync", gardenerhealthz.NewCacheSyncHealthz(mgr.GetCache())),
		mgr.AddReadyzCheck("webhook-server", mgr.GetWebhookServer().StartedChecker()),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
