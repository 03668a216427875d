// The cloud controller manager runs in each shoot's control plane, and looks after its Nodes and load balancers.
package main

import (
	"os"

	"k8s.io/component-base/cli"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller"
)

func main() {
	os.Exit(cli.Run(cloudcontroller.NewCommand()))
}
