// Command landscape runs the local landscape for `make demo` and `make dev`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
)

const providerNamespace = "tenant"

func main() {
	profile := flag.String("profile", "example/cloudprofile.yaml", "file with the CloudProfile")
	shoot := flag.String("shoot", "", "file with the Shoots to create")
	stay := flag.Bool("stay", false, "keep running until interrupted")
	realGuests := false
	flag.Func("guests", "simulated (the default), or real to boot the VMs in QEMU", func(value string) error {
		if realGuests = value == "real"; !realGuests && value != "simulated" {
			return errors.New("must be simulated or real")
		}
		return nil
	})
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, *profile, *shoot, *stay, realGuests)
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "Error:", err)
	}
	if err != nil {
		os.Exit(1)
	}
}

func run(ctx context.Context, profileFile, shootFile string, stay, realGuests bool) error {
	for _, file := range []string{profileFile, shootFile} {
		if _, err := os.Stat(file); err != nil && file != "" {
			return err
		}
	}
	l, err := landscape.Start(ctx, landscape.Options{Progress: os.Stdout, Furnish: providerNamespace, RealGuests: realGuests})
	if err != nil {
		return err
	}
	defer func() {
		fmt.Println("\nStopping the landscape")
		l.Close()
	}()

	tenant, err := l.Provider.AddTenant(ctx, providerNamespace)
	if err != nil {
		return err
	}
	d := demo{l, tenant}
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
