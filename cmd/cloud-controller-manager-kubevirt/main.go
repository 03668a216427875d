// The cloud controller manager runs in each shoot's control plane, and looks after its Nodes and load balancers.
package main

import (
	"fmt"
	"os"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/component-base/cli"
	_ "k8s.io/component-base/metrics/prometheus/clientgo" // the metrics of the shoot's client

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/version"
)

func main() {
	command, err := cloudcontroller.NewCommand(wait.NeverStop)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	command.Version = version.Get()
	os.Exit(cli.Run(command))
}
