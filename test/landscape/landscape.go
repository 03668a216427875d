// Package landscape runs a whole Gardener landscape as processes on loopback: garden, seed, provider cluster, and an
// API server per shoot. The packages gardenlet and simulated are its two stand-ins; all else is the real program.
package landscape

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/netip"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	gardenerenvtest "github.com/gardener/gardener/test/envtest"
	"golang.org/x/sync/errgroup"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardenlet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/providercluster"
)

// Landscape is a running landscape.
type Landscape struct {
	*local.Runner
	Garden *local.Cluster
	Seed   *gardenlet.Seed
	// One of Provider and External is set.
	Provider  *providercluster.Cluster
	External  *External
	Gardenlet *gardenlet.Gardenlet
	// AdmissionMetrics is where our admission component serves metrics.
	AdmissionMetrics string
}

// Options adjusts a landscape.
type Options struct {
	// Progress, if set, is told what is being started.
	Progress io.Writer
	// Furnish gives the provider cluster the zones, storage classes and shared networks that each Shoot expects.
	// Shared networks without a namespace go into this one.
	Furnish string
	// RealGuests has Gardener's own programs make each VM a node. The landscape's own provider cluster boots them in QEMU.
	RealGuests bool
	// ProviderKubeconfig, if set, is the shoots' credentials for a provider cluster to use in place of the landscape's own.
	ProviderKubeconfig []byte
	// GatewayAddress is where real guests in that cluster reach the ports of the landscape's guests.Gateway.
	GatewayAddress netip.Addr
}

// Start builds the programs and starts a landscape. The caller must Close it.
func Start(ctx context.Context, options Options) (_ *Landscape, err error) {
	progress := cmp.Or(options.Progress, io.Discard)
	if options.RealGuests {
		if err := guests.CheckTools(); err != nil {
			return nil, err
		}
	}
	l := &Landscape{}
	if l.Runner, err = local.NewRunner(ctx); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			l.Close()
		}
	}()

	if options.ProviderKubeconfig != nil {
		if l.External, err = connectExternal(ctx, l.Runner, options.ProviderKubeconfig, progress); err != nil {
			return nil, err
		}
	}
	fmt.Fprintln(progress, "Building the programs")
	if err := l.BuildPrograms(ctx); err != nil {
		return nil, err
	}
	var hypervisor *guests.Hypervisor
	var gateway *guests.Gateway
	if options.RealGuests && l.External != nil {
		gateway, err = guests.StartGateway(ctx, l.Runner, options.GatewayAddress, progress)
	} else if options.RealGuests {
		if hypervisor, err = guests.Start(ctx, l.Runner, progress); err == nil {
			gateway = hypervisor.Gateway
		}
	}
	if err != nil {
		return nil, err
	}

	fmt.Fprintln(progress, "Starting the clusters")
	issuer, err := l.startIssuer()
	if err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.Go(func() error { return l.startGarden(issuer) })
	group.Go(func() (err error) { l.Seed, err = gardenlet.StartSeed(ctx, l.Runner, "seed"); return err })
	if l.External == nil {
		group.Go(func() (err error) {
			l.Provider, err = providercluster.StartWithGuests(ctx, l.Runner, issuer.providerFlags, hypervisor)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	fmt.Fprintln(progress, "Installing the extension")
	if err := l.register(ctx); err != nil {
		return nil, err
	}
	group.Go(func() error { return l.InstallExtension(ctx, l.Seed) })
	group.Go(func() error { return l.installAdmission(ctx) })
	if err := group.Wait(); err != nil {
		return nil, err
	}

	l.Gardenlet = &gardenlet.Gardenlet{Runner: l.Runner, Garden: l.Garden, Seed: l.Seed, Gateway: gateway}
	if l.External != nil {
		l.Gardenlet.Prepare, l.Gardenlet.SimulateKubelets = l.External.remember, l.simulateKubelets
	} else {
		l.Gardenlet.Guests = l.Provider.Simulator
	}
	if l.External == nil && options.Furnish != "" {
		l.Gardenlet.Prepare = func(ctx context.Context, shoot *gardencorev1beta1.Shoot, profile *gardencorev1beta1.CloudProfile) error {
			return l.Provider.Furnish(ctx, shoot, profile, options.Furnish)
		}
	}
	return l, l.Gardenlet.Start()
}

func (l *Landscape) startGarden(issuer issuer) error {
	environment, err := l.Environment("garden", gardenerkubernetes.GardenScheme)
	if err != nil {
		return err
	}
	logFile, err := l.LogFile("gardener-apiserver")
	if err != nil {
		return err
	}
	// As a process of its own, because in this one it would take over the logging.
	program, err := l.Tethered(l.Program("gardener-apiserver"))
	if err != nil {
		return err
	}
	l.Garden, err = l.StartCluster("garden", &gardenerenvtest.GardenerTestEnvironment{
		Environment:         environment,
		UseExistingGardener: new(false),
		GardenerAPIServer: &gardenerenvtest.GardenerAPIServer{
			Path: program, Out: logFile, Err: logFile, SecurePort: l.FreePort(),
			// These want a confirmation before deleting, extensions for networking and operating system, and DNS.
			Args: append(issuer.gardenFlags, "--disable-admission-plugins=DeletionConfirmation,ExtensionValidator,ShootDNS"),
		},
	}, gardenerkubernetes.GardenScheme)
	return err
}
