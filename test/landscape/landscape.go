// Package landscape runs a whole Gardener landscape as local processes: garden, seed, provider cluster, and an API server
// per shoot. KubeVirt is always simulated; gardenlet and the guests are real or simulated, as the Options say.
package landscape

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	gardenerenvtest "github.com/gardener/gardener/test/envtest"
	"golang.org/x/sync/errgroup"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardener"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardenlet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/sandbox"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/seedcluster"
)

// Landscape is a running landscape.
type Landscape struct {
	*local.Runner
	Garden *local.Cluster
	// One of Provider and External is set.
	Provider *kubevirtcluster.Cluster
	External *External
	// Either Seed and Gardenlet are set, which are the stand-ins, or Gardener.
	Seed      *gardenlet.Seed
	Gardenlet *gardenlet.Gardenlet
	Gardener  *gardener.Gardener
	// Nsenter is the command with which others reach the clusters of a real Gardener.
	Nsenter string
	// Gateway is set if guests are real.
	Gateway *guests.Gateway

	healthCheckPeriod time.Duration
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
	// GuestImages limits the guests.Variants that are built.
	GuestImages []string
	// RealGardener has gardenlet, gardener-controller-manager and gardener-scheduler drive the shoots. Start then runs
	// the calling program again inside the sandbox, and returns only there.
	RealGardener bool
	// Operator also builds what gardener.StartOperator needs.
	Operator bool
	// ProviderKubeconfig, if set, is the shoots' credentials for a provider cluster to use in place of the landscape's own.
	ProviderKubeconfig []byte
	// GatewayAddress is where real guests in that cluster reach the ports of the landscape's guests.Gateway.
	GatewayAddress netip.Addr
	// Release, if set, is an earlier commit whose extension, driver and cloud controller run under the stand-in until Upgrade.
	Release string
	// HealthCheckPeriod is that of the extension under the stand-in. Unset, it is 15 seconds, for tests to wait less.
	HealthCheckPeriod time.Duration
}

// Start builds the programs and starts a landscape. The caller must Close it.
func Start(ctx context.Context, options Options) (_ *Landscape, err error) {
	progress := cmp.Or(options.Progress, io.Discard)
	if options.GuestImages == nil {
		options.GuestImages = guests.Variants
	}
	if err := options.check(); err != nil {
		return nil, err
	}
	l := &Landscape{healthCheckPeriod: cmp.Or(options.HealthCheckPeriod, 15*time.Second)}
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
	if sandbox.Inside() {
		return l, l.startRealGardener(ctx, options, progress)
	}
	if err := l.build(ctx, options, progress); err != nil {
		return nil, err
	}
	if options.RealGardener {
		l.Discard()
		return nil, sandbox.Enter(ctx)
	}
	return l, l.startStandIn(ctx, options, progress)
}

// check names, in one error, all that this machine lacks.
func (o Options) check() error {
	if o.RealGardener && o.ProviderKubeconfig != nil {
		return errors.New("a real Gardener has no route out of its namespaces, so it cannot use another provider cluster")
	}
	tools, remedies := local.Tools{}, []string(nil)
	if o.RealGuests {
		maps.Copy(tools, guests.Tools)
	}
	if o.RealGardener {
		maps.Copy(tools, seedcluster.Tools)
		remedies = sandbox.Remedies()
	}
	if remedies = append(tools.Remedies(), remedies...); len(remedies) > 0 {
		return errors.New("this landscape needs more than it has here:\n  " + strings.Join(remedies, "\n  "))
	}
	return nil
}

// build does all that needs a route out.
func (l *Landscape) build(ctx context.Context, options Options, progress io.Writer) error {
	fmt.Fprintln(progress, "Building the programs")
	if err := l.BuildPrograms(ctx); err != nil {
		return err
	}
	if options.Release != "" {
		release, err := l.BuildRelease(ctx, options.Release)
		if err != nil {
			return err
		}
		l.UseRelease(release)
	}
	if options.RealGardener {
		programs := gardener.Programs
		if options.Operator {
			programs = slices.Concat(programs, gardener.OperatorPrograms)
		}
		_, err := l.Go(ctx, "mod", "download") // for the provider cluster's CRDs
		if err := errors.Join(err, l.BuildGardener(ctx, programs...)); err != nil {
			return err
		}
	}
	if options.RealGuests {
		return guests.Prepare(ctx, l.Runner, options.GuestImages, progress)
	}
	return nil
}

// startGuests returns nil unless the landscape's own provider cluster boots real guests.
func (l *Landscape) startGuests(ctx context.Context, options Options, progress io.Writer) (hypervisor *guests.Hypervisor, err error) {
	if options.RealGuests && l.External != nil {
		l.Gateway, err = guests.StartGateway(ctx, l.Runner, options.GatewayAddress, progress)
	} else if options.RealGuests {
		if hypervisor, err = guests.Start(ctx, l.Runner, options.GuestImages, progress); err == nil {
			l.Gateway = hypervisor.Gateway
		}
	}
	return hypervisor, err
}

func (l *Landscape) startClusters(ctx context.Context, options Options, provider kubevirtcluster.Options, progress io.Writer) error {
	fmt.Fprintln(progress, "Starting the clusters")
	issuer, err := l.startIssuer()
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() error { return l.startGarden(options, issuer) })
	if !options.RealGardener {
		group.Go(func() (err error) { l.Seed, err = gardenlet.StartSeed(ctx, l.Runner, "seed"); return err })
	}
	if l.External == nil {
		provider.APIServerFlags = issuer.providerFlags
		group.Go(func() (err error) { l.Provider, err = kubevirtcluster.Start(ctx, l.Runner, provider); return err })
	}
	return group.Wait()
}

func (l *Landscape) startStandIn(ctx context.Context, options Options, progress io.Writer) error {
	hypervisor, err := l.startGuests(ctx, options, progress)
	if err != nil {
		return err
	}
	if err := l.startClusters(ctx, options, kubevirtcluster.Options{Hypervisor: hypervisor}, progress); err != nil {
		return err
	}

	fmt.Fprintln(progress, "Installing the extension")
	if err := l.register(ctx); err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() error { return l.InstallExtension(ctx, l.Seed) })
	group.Go(func() error { return l.installAdmission(ctx, l.Seed.Cluster) })
	if err := group.Wait(); err != nil {
		return err
	}

	l.Gardenlet = &gardenlet.Gardenlet{Runner: l.Runner, Garden: l.Garden, Seed: l.Seed, Gateway: l.Gateway}
	if l.External != nil {
		l.Gardenlet.Prepare, l.Gardenlet.SimulateKubelets = l.External.remember, l.simulateKubelets
		l.Gardenlet.TakesAllShoots = true // that profile is written for other seeds
	} else {
		l.Gardenlet.Guests = l.Provider.Simulator
	}
	if l.External == nil && options.Furnish != "" {
		l.Gardenlet.Prepare = func(ctx context.Context, shoot *gardencorev1beta1.Shoot, profile *gardencorev1beta1.CloudProfile) error {
			return l.Provider.Furnish(ctx, shoot, profile, options.Furnish)
		}
	}
	return l.Gardenlet.Start()
}

func (l *Landscape) startGarden(options Options, issuer issuer) error {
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
	args := issuer.gardenFlags
	if options.RealGardener {
		environment.ControlPlane.APIServer.Configure().Set("enable-garbage-collector", "true")
	} else {
		// These want a confirmation before deleting, extensions for networking and operating system, and DNS.
		args = append(args, "--disable-admission-plugins=DeletionConfirmation,ExtensionValidator,ShootDNS")
	}
	l.Garden, err = l.StartCluster("garden", &gardenerenvtest.GardenerTestEnvironment{
		Environment:         environment,
		UseExistingGardener: new(false),
		GardenerAPIServer: &gardenerenvtest.GardenerAPIServer{
			Path: program, Out: logFile, Err: logFile, SecurePort: l.FreePort(), Args: args,
		},
	}, gardenerkubernetes.GardenScheme)
	return err
}
