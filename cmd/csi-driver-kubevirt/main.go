// The CSI driver gives a shoot persistent volumes. Its controller runs in the shoot's control plane, and its plugin on each node.
package main

import (
	"os"

	"k8s.io/component-base/cli"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi"
)

func main() {
	os.Exit(cli.Run(csi.NewCommand()))
}
