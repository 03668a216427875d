// The machine driver runs beside each shoot's machine-controller-manager, and turns its Machines into VMs.
package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/app"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/app/options"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/component-base/cli"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/controller/retry"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/version"
)

const program = "machine-controller-manager-provider-kubevirt"

func main() {
	server := options.NewMCServer()
	command := &cobra.Command{
		Use:          program,
		Short:        "Runs machine-controller-manager's Machines as KubeVirt VMs",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		Version:      version.Get(),
		RunE:         func(command *cobra.Command, _ []string) error { return run(command.Context(), server) },
	}
	server.AddFlags(command.Flags())
	// A freed address or a raised quota is then used within half a minute, not ten.
	exhaustedRetry := command.Flags().Lookup("resource-exhausted-retry")
	server.ResourceExhaustedRetry.Duration, exhaustedRetry.DefValue = retry.Interval, retry.Interval.String()
	os.Exit(cli.Run(command))
}

func run(ctx context.Context, server *options.MCServer) error {
	logf.SetLogger(klog.Background())
	seed, seedErr := restConfig(server, cmp.Or(server.ControlKubeconfig, server.TargetKubeconfig))
	target, targetErr := restConfig(server, server.TargetKubeconfig)
	if err := errors.Join(seedErr, targetErr); err != nil {
		return err
	}
	target.Timeout = time.Minute
	shoot, err := client.New(target, client.Options{})
	if err != nil {
		return err
	}
	supervision := machinedriver.SupervisorOptions{Namespace: server.Namespace, Now: time.Now}
	if server.LeaderElection.LeaderElect {
		// The name under which MCM's library takes its lease.
		if supervision.Identity, err = os.Hostname(); err != nil {
			return err
		}
	}

	// MCM's library serves the default registry.
	prometheus.MustRegister(append(providercluster.Collectors(), machinedriver.Collectors()...)...)
	machines := machinedriver.New(providercluster.NewClients(program), shoot)
	stopped := make(chan error)
	go func() { stopped <- machines.Supervise(ctx, seed, supervision) }()
	go func() { stopped <- app.Run(server, machines) }()
	return <-stopped
}

// restConfig reads a kubeconfig flag as MCM's library does.
func restConfig(server *options.MCServer, path string) (*rest.Config, error) {
	if path == "inClusterConfig" {
		path = ""
	}
	config, err := clientcmd.BuildConfigFromFlags("", path)
	if err != nil {
		return nil, err
	}
	config.QPS, config.Burst = server.KubeAPIQPS, int(server.KubeAPIBurst)
	return config, nil
}
