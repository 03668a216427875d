// The extension runs in a seed, and reconciles the extension resources of type kubevirt.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	gardenerhealthz "github.com/gardener/gardener/pkg/healthz"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
)

const program = "gardener-extension-" + kubevirt.ExtensionName

func main() {
	options := newOptions()
	command := &cobra.Command{
		Use:          program,
		Short:        "Gives Gardener's shoots KubeVirt VMs as nodes",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE:         func(command *cobra.Command, _ []string) error { return run(command.Context(), options) },
	}
	options.all.AddFlags(command.Flags())
	if command.ExecuteContext(signals.SetupSignalHandler()) != nil {
		os.Exit(1)
	}
}

func run(ctx context.Context, options *options) error {
	if err := options.all.Complete(); err != nil {
		return err
	}
	managerOptions := options.manager.Completed().Options()
	logf.SetLogger(managerOptions.Logger)

	managerOptions.Scheme = runtime.NewScheme()
	schemeBuilder := runtime.NewSchemeBuilder(extensionscontroller.AddToScheme, machinev1alpha1.AddToScheme)
	if err := schemeBuilder.AddToScheme(managerOptions.Scheme); err != nil {
		return err
	}
	// A seed has thousands of Secrets and Deployments, of which few are ours. Classes are read right after they are written.
	managerOptions.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}, &appsv1.Deployment{}, &corev1.Pod{}, &machinev1alpha1.MachineClass{}}}
	managerOptions.Cache.DefaultTransform = cache.TransformStripManagedFields()

	mgr, err := manager.New(options.rest.Completed().Config, managerOptions)
	if err != nil {
		return fmt.Errorf("cannot set up the manager: %w", err)
	}
	if err := errors.Join(
		options.controllers.Completed().AddToManager(ctx, mgr),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("informer-sync", gardenerhealthz.NewCacheSyncHealthz(mgr.GetCache())),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
