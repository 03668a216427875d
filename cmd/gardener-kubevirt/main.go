// The command line shows what Gardener will do with manifests on KubeVirt, before they are applied.
package main

import (
	"context"
	"os"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
