// Package cloudcontroller is the cloud controller manager of a shoot. Kubernetes' library gives it flags, leader election,
// health and metrics. The controllers are its own, as the library's poll the cloud, and miss most changes there.
package cloudcontroller

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	cloudprovider "k8s.io/cloud-provider"
	"k8s.io/cloud-provider/app"
	appconfig "k8s.io/cloud-provider/app/config"
	"k8s.io/cloud-provider/options"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/metrics/legacyregistry"
	controllermanagerapp "k8s.io/controller-manager/app"
	managedcontroller "k8s.io/controller-manager/controller"
	"k8s.io/klog/v2"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/cloudmanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/loadbalancer"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/node"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/volumeaffinity"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// NewCommand returns the program's command. It runs until stop is closed.
func NewCommand(stop <-chan struct{}) (*cobra.Command, error) {
	flags, err := options.NewCloudControllerManagerOptions()
	if err != nil {
		return nil, err
	}
	flags.Webhook, flags.WebhookServing = nil, nil // it has no webhooks, and would listen for them
	command := app.NewCloudControllerManagerCommand(flags,
		func(*appconfig.CompletedConfig) cloudprovider.Interface { return cloud{} },
		map[string]app.ControllerInitFuncConstructor{naming.Type: {Constructor: controllers}},
		nil, cliflag.NamedFlagSets{}, stop)
	command.Use, command.Long = naming.CloudControllerProgram, "Runs a shoot's Nodes and load balancers on KubeVirt."
	// The library's flag would print the version of Kubernetes. Cobra answers to a plain one.
	plain := pflag.NewFlagSet("", pflag.ContinueOnError)
	plain.Bool("version", false, "print the version")
	*command.Flags().Lookup("version") = *plain.Lookup("version")
	gates := command.Flags().Lookup("feature-gates")
	gates.Value = knownGates{gates.Value}
	return command, nil
}

// knownGates passes over the feature gates that a Shoot has stored, and that Kubernetes has since dropped or locked.
type knownGates struct {
	pflag.Value
}

func (g knownGates) Set(settings string) error {
	for setting := range strings.SplitSeq(settings, ",") {
		if err := utilfeature.DefaultMutableFeatureGate.DeepCopy().Set(setting); err != nil {
			klog.InfoS("Ignoring a feature gate", "gate", setting, "reason", err)
		} else if err := g.Value.Set(setting); err != nil {
			return err
		}
	}
	return nil
}

// controllers returns what the library calls once this process leads.
func controllers(_ app.ControllerInitContext, settings *appconfig.CompletedConfig, _ cloudprovider.Interface) app.InitFunc {
	return func(ctx context.Context, _ controllermanagerapp.ControllerContext) (managedcontroller.Interface, bool, error) {
		logf.SetLogger(klog.Background())
		legacyregistry.RawMustRegister(providercluster.Collectors()...)
		config, err := readConfig(settings.ComponentConfig.KubeCloudShared.CloudProvider.CloudConfigFile)
		if err != nil {
			return nil, false, err
		}
		scope, err := providercluster.NewClients(naming.CloudControllerProgram).MountedScope(config.Kubeconfig,
			config.Namespace, config.Owner)
		if err != nil {
			return nil, false, err
		}
		mgr, err := cloudmanager.New(ctx, settings.Kubeconfig, config,
			scope.ClaimingIn(config.ClaimNamespaces...), settings.EventRecorder)
		if err != nil {
			return nil, false, err
		}
		if err := errors.Join(node.AddToManager(mgr), volumeaffinity.AddToManager(ctx, mgr),
			loadbalancer.AddToManager(mgr, int(settings.ComponentConfig.ServiceController.ConcurrentServiceSyncs))); err != nil {
			return nil, false, err
		}
		go func() {
			if err := mgr.Start(ctx); err != nil {
				klog.ErrorS(err, "The controllers have stopped")
				klog.FlushAndExit(klog.ExitFlushTimeout, 1)
			}
		}()
		return nil, true, nil
	}
}

func readConfig(path string) (config cloudconfig.Config, err error) {
	text, err := os.ReadFile(path) //nolint:gosec // the program's own flag names it
	if err == nil {
		err = yaml.UnmarshalStrict(text, &config)
	}
	if err != nil {
		return config, fmt.Errorf("--cloud-config: %w", err)
	}
	return config, nil
}
