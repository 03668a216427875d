// Command landscape runs the local landscape for `make demo` and `make dev`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/netip"
	"os"
	"os/signal"
	"syscall"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
)

const providerNamespace = "tenant"

func main() {
	profile := flag.String("profile", "example/cloudprofile.yaml", "file with the CloudProfile")
	shoot := flag.String("shoot", "", "file with the Shoots to create")
	stay := flag.Bool("stay", false, "keep running until interrupted")
	options := landscape.Options{Progress: os.Stdout, Furnish: providerNamespace}
	flag.Func("provider-kubeconfig", "a shoot's credentials for a real provider cluster", func(path string) (err error) {
		options.ProviderKubeconfig, err = os.ReadFile(path)
		return err
	})
	flag.TextVar(&options.GatewayAddress, "gateway-address", netip.Addr{}, "where real guests in that cluster reach the landscape")
	realOrSimulated(&options.RealGuests, "guests", "to boot the VMs in QEMU")
	realOrSimulated(&options.RealGardener, "gardener", "to run gardenlet, and the shoots' control planes as pods")
	flag.Parse()

	// A closed standard output must not end this program before it has cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, *profile, *shoot, *stay, options)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "Error:", err)
	}
	if err != nil {
		os.Exit(1)
	}
}

func realOrSimulated(isReal *bool, name, effect string) {
	flag.Func(name, "simulated (the default), or real "+effect, func(value string) error {
		if *isReal = value == "real"; !*isReal && value != "simulated" {
			return errors.New("must be simulated or real")
		}
		return nil
	})
}

func run(ctx context.Context, profileFile, shootFile string, stay bool, options landscape.Options) error {
	if (options.RealGuests && options.ProviderKubeconfig != nil) != options.GatewayAddress.IsValid() {
		return fmt.Errorf("GUESTS=real with PROVIDER_KUBECONFIG, and only that, needs GATEWAY_ADDRESS: an address that the VMs "+
			"reach, and whose ports %d and %d you forward to this machine's loopback", guests.RegistryPort, guests.FirstAPIServerPort)
	}
	for _, file := range []string{profileFile, shootFile} {
		if _, err := os.Stat(file); err != nil && file != "" {
			return err
		}
	}
	l, err := landscape.Start(ctx, options)
	if err != nil {
		return err
	}
	defer func() {
		fmt.Println("\nStopping the landscape")
		l.Close()
	}()

	d := demo{Landscape: l}
	if l.External != nil {
		d.provider, d.tenant = l.External.Cluster, l.External.Tenant
	} else {
		d.provider = l.Provider.Cluster
		if d.tenant, err = l.Provider.AddTenant(ctx, providerNamespace); err != nil {
			return err
		}
	}
	if err := errors.Join(d.addAccount(ctx, defaultProject, "kubevirt"), d.apply(ctx, profileFile)); err != nil {
		return err
	}
	if shootFile != "" {
		if err := d.createShoots(ctx, shootFile); err != nil {
			return err
		}
	}
	if stay {
		return d.follow(ctx)
	}
	return nil
}
