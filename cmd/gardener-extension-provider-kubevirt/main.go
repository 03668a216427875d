// The extension runs in a seed, and reconciles the extension resources of type kubevirt.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	"github.com/gardener/gardener/extensions/pkg/util"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	gardenerhealthz "github.com/gardener/gardener/pkg/healthz"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/spf13/cobra"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	vpav1 "k8s.io/autoscaler/vertical-pod-autoscaler/pkg/apis/autoscaling.k8s.io/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/worker"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/version"
)

const program = "gardener-extension-" + naming.ExtensionName

func main() {
	options := newOptions()
	command := &cobra.Command{
		Use:          program,
		Short:        "Gives Gardener's shoots KubeVirt VMs as nodes",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		Version:      version.Get(),
		RunE:         func(command *cobra.Command, _ []string) error { return run(command.Context(), options) },
	}
	options.all.AddFlags(command.Flags())
	if command.ExecuteContext(signals.SetupSignalHandler()) != nil {
		os.Exit(1)
	}
}

func run(ctx context.Context, options *options) error {
	if err := options.complete(); err != nil {
		return err
	}
	managerOptions := options.manager.Completed().Options()
	logf.SetLogger(managerOptions.Logger)

	managerOptions.Scheme = runtime.NewScheme()
	schemeBuilder := runtime.NewSchemeBuilder(extensionscontroller.AddToScheme,
		machinev1alpha1.AddToScheme, vpav1.AddToScheme, druidv1alpha1.AddToScheme)
	if err := schemeBuilder.AddToScheme(managerOptions.Scheme); err != nil {
		return err
	}
	// Of these kinds a seed has thousands, of which few are ours; or we may not watch them; or read them right after writing.
	managerOptions.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{
		&corev1.Secret{}, &appsv1.Deployment{}, &corev1.Pod{}, &resourcesv1alpha1.ManagedResource{},
		&corev1.Namespace{}, &coordinationv1.Lease{}, &admissionregistrationv1.MutatingWebhookConfiguration{},
		&machinev1alpha1.MachineClass{},
	}}
	managerOptions.Cache.DefaultTransform = controller.CacheTransform()

	metrics.Registry.MustRegister(append(providercluster.Collectors(), worker.Collectors()...)...)

	seed := options.rest.Completed().Config
	util.ApplyClientConnectionConfigurationToRESTConfig(options.config.ClientConnection, seed)
	mgr, err := manager.New(seed, managerOptions)
	if err != nil {
		return fmt.Errorf("cannot set up the manager: %w", err)
	}
	_, err = options.webhooks.Completed().AddToManager(ctx, mgr, nil)
	if err := errors.Join(
		err,
		mgr.AddReadyzCheck("webhook-server", mgr.GetWebhookServer().StartedChecker()),
		options.controllers.Completed().AddToManager(ctx, mgr),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("informer-sync", gardenerhealthz.NewCacheSyncHealthz(mgr.GetCache())),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
