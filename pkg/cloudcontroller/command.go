// Package cloudcontroller is the cloud controller manager of a shoot: a controller-runtime manager with the flags, Lease and
// port of Kubernetes' own. It does not use k8s.io/cloud-provider's controllers, which poll, and so miss most changes.
package cloudcontroller

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientfeatures "k8s.io/client-go/features"
	"k8s.io/client-go/tools/clientcmd"
	logsapi "k8s.io/component-base/logs/api/v1"
	"k8s.io/klog/v2"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/cloudmanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/loadbalancer"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/node"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/volumeaffinity"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/volumepolicy"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/version"
)

// leaseName is that of Kubernetes' cloud controller manager, so that two versions never lead at once.
const leaseName = "cloud-controller-manager"

// NewCommand returns the program's command.
func NewCommand() *cobra.Command {
	options := newOptions()
	command := &cobra.Command{
		Use:          naming.CloudControllerProgram,
		Short:        "Runs a shoot's Nodes and load balancers on KubeVirt",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		Version:      version.Get(),
		RunE:         func(*cobra.Command, []string) error { return run(signals.SetupSignalHandler(), options) },
	}
	options.addFlags(command.Flags())
	return command
}

func run(ctx context.Context, options *options) error {
	gates, err := options.featureGates()
	if err = cmp.Or(err, logsapi.ValidateAndApply(options.logging, gates)); err != nil {
		return err
	}
	clientfeatures.ReplaceFeatureGates(gates.ForClients())
	logf.SetLogger(klog.Background())
	ctrlmetrics.Registry.MustRegister(providercluster.Collectors()...)

	config, err := options.readCloudConfig()
	if err != nil {
		return err
	}
	shoot, err := clientcmd.BuildConfigFromFlags("", options.kubeconfig)
	if err != nil {
		return fmt.Errorf("--kubeconfig: %w", err)
	}
	shoot.QPS, shoot.Burst = options.qps, options.burst
	scope, err := providercluster.NewClients(naming.CloudControllerProgram).
		MountedScope(config.Kubeconfig, config.Namespace, config.Owner)
	if err != nil {
		return err
	}
	server, err := options.serverOptions()
	if err != nil {
		return err
	}
	mgr, err := cloudmanager.New(ctx, shoot, config, scope.ClaimingIn(config.ClaimNamespaces...), manager.Options{
		Metrics:                       server,
		LeaderElection:                options.leaderElect,
		LeaderElectionID:              leaseName,
		LeaderElectionNamespace:       metav1.NamespaceSystem,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return err
	}
	if err := errors.Join(node.AddToManager(mgr), volumeaffinity.AddToManager(ctx, mgr), volumepolicy.AddToManager(mgr),
		loadbalancer.AddToManager(mgr, options.serviceWorkers)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}
