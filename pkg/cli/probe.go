package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/probe"
)

// probeRemovalWait covers a slow storage system. A probe's guest is not waited for.
const probeRemovalWait = 5 * time.Minute

func probeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "probe -f FILE... (--provider-namespace NAME | --kubeconfig FILE) [--url URL]",
		Short: "Boot a throw-away VM for each pool, and say how far it gets",
		Long: `Boots one VM for each pool of each Shoot, with that pool's image, disks and networks and the team's rights.
It reports each step with its time, and for the first that fails the cause and the remedy. It then removes all that it has
made, also after Ctrl-C. A shoot that already runs is not touched.`,
		Example: "  gardener-kubevirt probe -f cloudprofile.yaml -f shoot.yaml --kubeconfig provider.kubeconfig " +
			"--url https://registry.example.com",
		Args: cobra.NoArgs,
	}
	var options probe.Options
	flags := command.Flags()
	paths, output := filesFlag(command, "filename", "f", "the manifests"), outputFlag(command, "text")
	target := accessFlags(command)
	flags.StringArrayVar(&options.Pools, "pool", nil, "a pool to try; can be repeated (default: all)")
	flags.Func("url", "an http or https `URL` that nodes must reach, such as a registry's", func(text string) (err error) {
		options.URL, err = parseProbeURL(text)
		return err
	})
	flags.DurationVar(&options.StepTimeout, "timeout", 20*time.Minute, "how long each step up to the boot may take")
	flags.DurationVar(&options.GuestTimeout, "guest-timeout", 5*time.Minute, "how long a running guest may take to report")

	command.RunE = func(command *cobra.Command, _ []string) error {
		if min(options.StepTimeout, options.GuestTimeout) <= 0 {
			return errors.New("--timeout and --guest-timeout must be above zero")
		}
		providerNamespace, err := target.open(command.Context())
		if err != nil {
			return err
		}
		in, err := readInput(command, *paths)
		if err != nil {
			return err
		}
		shoots, err := in.validShoots(command, providerNamespace)
		if err != nil {
			return err
		}
		if shoots, err = shootsWithPools(shoots, options.Pools); err != nil {
			return err
		}

		// The first signal starts the removal. A second one ends the program.
		ctx, stop := signal.NotifyContext(logr.NewContext(command.Context(), logr.Discard()),
			os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		context.AfterFunc(ctx, stop)
		signal.Ignore(syscall.SIGPIPE)

		probed := []probedPool{}
		for i := 0; i < len(shoots) && err == nil; i++ {
			var ofShoot []probedPool
			ofShoot, err = probeShoot(ctx, command.ErrOrStderr(), shoots[i], target, options)
			probed = append(probed, ofShoot...)
		}
		if err = errors.Join(err, printProbed(command.OutOrStdout(), output, probed)); err == nil &&
			slices.ContainsFunc(probed, func(pool probedPool) bool { return !pool.HasPassed() }) {
			return errFindings
		}
		return err
	}
	return command
}

func parseProbeURL(text string) (*url.URL, error) {
	target, err := url.Parse(text)
	switch {
	case err != nil || target.Hostname() == "" || target.Scheme != "http" && target.Scheme != "https":
		return nil, errors.New("must be an http or https URL with a host")
	case target.User != nil:
		return nil, errors.New("must hold no credentials; any answer of the server will do")
	}
	return target, nil
}

// shootsWithPools keeps the Shoots that have any of the pools, or with none named, any at all.
func shootsWithPools(shoots []*shoot, pools []string) ([]*shoot, error) {
	has := func(s *shoot, names ...string) bool {
		return slices.ContainsFunc(s.stored.Spec.Provider.Workers, func(pool gardencorev1beta1.Worker) bool {
			return len(names) == 0 || slices.Contains(names, pool.Name)
		})
	}
	for _, name := range pools {
		if !slices.ContainsFunc(shoots, func(s *shoot) bool { return has(s, name) }) {
			return nil, fmt.Errorf("--pool: no Shoot has a pool %q", name)
		}
	}
	if shoots = slices.DeleteFunc(shoots, func(s *shoot) bool { return !has(s, pools...) }); len(shoots) == 0 {
		return nil, errors.New("no Shoot has a worker pool, so there is nothing to boot")
	}
	return shoots, nil
}

type probedPool struct {
	Shoot string `json:"shoot"`
	probe.Result
}

func probeShoot(
	ctx context.Context, progress io.Writer, s *shoot, target *access, options probe.Options,
) (probed []probedPool, _ error) {
	reached, err := target.to(s.object, s.credentials)
	if err != nil {
		return nil, err
	}
	api := reached.Team()
	// Credentials that do not work can have made nothing, which is better said now than by a removal that fails.
	if _, err := api.Location(ctx); err != nil {
		return nil, err
	}
	var mutex sync.Mutex
	options.Progress = func(pool string, step probe.Step) {
		mutex.Lock()
		defer mutex.Unlock()
		fmt.Fprintf(progress, "%s: %s: %s\n", pool, step.Name, step.Outcome)
	}
	run, err := probe.New(api, s.stored, s.profile, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.object, err)
	}
	owner := run.Owner()
	fmt.Fprintf(progress, "Probing %s as %s, with the UID %s\n", s.stored.Name, owner.TechnicalID, owner.ShootUID)
	for _, result := range run.Run(ctx) {
		probed = append(probed, probedPool{s.stored.Name, result})
	}

	fmt.Fprintln(progress, "Removing", owner.TechnicalID)
	removal, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeRemovalWait)
	defer cancel()
	if err := run.Remove(removal); err != nil {
		return probed, fmt.Errorf("%w; `%s orphans --delete %s` removes what is left", err, program, owner.ShootUID)
	} else if ctx.Err() != nil {
		return probed, errors.New("interrupted; all that the probe had made is removed")
	}
	return probed, nil
}

func printProbed(to io.Writer, output *choice, probed []probedPool) (err error) {
	if output.isJSON() {
		return printJSON(to, struct {
			Pools []probedPool `json:"pools"`
		}{probed})
	}
	for _, pool := range probed {
		fmt.Fprintf(to, "\nShoot %s, pool %s, zone %s\n", pool.Shoot, pool.Pool, printable(pool.Zone))
		err = errors.Join(err, printTable(to, "STEP\tOUTCOME\tTIME\tMESSAGE", pool.Steps, func(step probe.Step) []any {
			var took string
			if step.Outcome == probe.Passed || step.Outcome == probe.Failed {
				took = fmt.Sprintf("%.1fs", step.Seconds)
			}
			return []any{step.Name, step.Outcome, took, step.Message}
		}))
	}
	return err
}
