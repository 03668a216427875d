package landscape

import (
	"context"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardenlet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// StartSeed starts a seed with our extension in it.
func (l *Landscape) StartSeed(ctx context.Context, name string) (*gardenlet.Seed, error) {
	seed, err := gardenlet.StartSeed(ctx, l.Runner, name)
	if err != nil {
		return nil, err
	}
	seed.ExtensionMetrics = local.Loopback(l.FreePort())
	seed.Extension, err = l.Runner.Start(name+"-extension", l.Program("gardener-extension-provider-kubevirt"),
		[]string{"--kubeconfig=" + seed.Kubeconfig, "--leader-election=false", "--metrics-bind-address=" + seed.ExtensionMetrics, "--health-bind-address=0"}, nil)
	return seed, err
}
