// The machine driver runs beside each shoot's machine-controller-manager, and turns its Machines into VMs.
package main

import (
	"os"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/app"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/app/options"
	"github.com/spf13/cobra"
	"k8s.io/component-base/cli"
	"k8s.io/klog/v2"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/driver"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

const program = "machine-controller-manager-provider-kubevirt"

func main() {
	server := options.NewMCServer()
	command := &cobra.Command{
		Use:          program,
		Short:        "Runs machine-controller-manager's Machines as KubeVirt VMs",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(*cobra.Command, []string) error {
			logf.SetLogger(klog.Background())
			return app.Run(server, driver.New(provider.NewClients(program)))
		},
	}
	server.AddFlags(command.Flags())
	os.Exit(cli.Run(command))
}
