// Package gardener tests the extension under Gardener's own programs. It takes minutes, and needs root, so only
// `make test-gardener` runs it.
package gardener

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
)

var (
	start      = flag.Bool("start", false, "run the tests, which need root")
	realGuests = flag.Bool("guests", false, "run the test of a real guest, in place of the others")

	land *landscape.Landscape
)

func TestMain(m *testing.M) {
	if flag.Parse(); !*start {
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var err error
	if land, err = landscape.Start(ctx, landscape.Options{
		Progress: os.Stdout, RealGardener: true, Operator: !testing.Short(), RealGuests: *realGuests, GuestImages: []string{"ignition"},
	}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1) //nolint:gocritic // nothing is left to stop
	}
	defer land.Close()
	land.CloseOnInterrupt()
	m.Run()
}

// needsSimulatedGuests starts a test that runs beside the others.
func needsSimulatedGuests(t *testing.T) {
	if *realGuests {
		t.Skip("its guests are simulated")
	}
	t.Parallel()
}

func isSlow(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
}
