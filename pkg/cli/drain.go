package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/fleet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

const (
	drainInterval = 2 * time.Second
	// kubectlRetry is just above the pause after which kubectl drain repeats an eviction.
	kubectlRetry = 6 * time.Second
)

func drainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "drain HOST... [--cancel | --force]",
		Short: "Get the shoots' nodes off hosts, and show how far each has got",
		Long: `Cordons the hosts, evicts the shoots' VMs, and prints a line whenever one of them gets further or waits for something else.
Other pods are left to kubectl drain. If the command is stopped, the drain goes on; only --cancel calls it off.
The exit code is 1 if VMs remain.`,
		Example: `  gardener-kubevirt drain host-17
  gardener-kubevirt drain host-17 --cancel`,
		Args: cobra.MinimumNArgs(1),
	}
	target, output, flags := clusterFlags(command), outputFlag(command, "text"), command.Flags()
	cancel := flags.Bool("cancel", false, "uncordon the hosts and call their drain off, also one that kubectl has started")
	force := flags.Bool("force", false, "let nodes go without a successor, whatever their pools allow")
	timeout := flags.Duration("timeout", 0, "how long to follow the drain (default: until it ends)")
	command.MarkFlagsMutuallyExclusive("cancel", "force")
	command.RunE = func(command *cobra.Command, hosts []string) error {
		api, err := target.connect()
		if err != nil {
			return err
		}
		drain := &fleet.Drain{API: api, Hosts: hosts, Force: *force}
		if err := drain.Cordon(command.Context(), !*cancel); err != nil {
			return err
		}
		if *cancel {
			return cancelDrain(command, drain, output)
		}
		return followDrain(command, drain, output, *timeout)
	}
	return command
}

func followDrain(command *cobra.Command, drain *fleet.Drain, output *choice, timeout time.Duration) error {
	ctx, started := command.Context(), time.Now()
	return wait.PollUntilContextCancel(ctx, drainInterval, true, func(ctx context.Context) (bool, error) {
		news, remaining, err := drain.Step(ctx, time.Now())
		if printErr := printProgress(command.OutOrStdout(), output, news); printErr != nil {
			return false, printErr
		}
		switch {
		case errors.Is(err, fleet.ErrCalledOff):
			fmt.Fprintln(command.ErrOrStderr(), err)
			return false, errFindings
		case errorclass.Of(err) == errorclass.Transient: // a drain lasts for hours
			fmt.Fprintln(command.ErrOrStderr(), "warning:", printable(err.Error()))
		case err != nil, remaining == 0:
			return true, err
		}
		if timeout > 0 && time.Since(started) > timeout {
			fmt.Fprintf(command.ErrOrStderr(), "%d VMs remain, and the drain goes on; make room for them, or pass --force or --cancel\n", remaining)
			return false, errFindings
		}
		return false, nil
	})
}

// cancelDrain looks a second time, as a drain that still runs marks the VMs again.
func cancelDrain(command *cobra.Command, drain *fleet.Drain, output *choice) error {
	outcomes, err := drain.Cancel(command.Context())
	if err := errors.Join(err, printProgress(command.OutOrStdout(), output, outcomes)); err != nil {
		return err
	}
	for range 2 { // an eviction may have been on its way already
		select {
		case <-command.Context().Done():
			return command.Context().Err()
		case <-time.After(kubectlRetry):
		}
		again, err := drain.Cancel(command.Context())
		if err != nil || !slices.ContainsFunc(again, func(p fleet.Progress) bool { return p.State == fleet.StateStays }) {
			return err
		}
	}
	fmt.Fprintln(command.ErrOrStderr(), "something keeps evicting these VMs; stop kubectl drain, and run this again")
	return errFindings
}

// printProgress prints a line for each, which in JSON is an object.
func printProgress(to io.Writer, output *choice, news []fleet.Progress) (err error) {
	for _, p := range news {
		if output.isJSON() {
			err = json.NewEncoder(to).Encode(p)
		} else {
			line := fmt.Sprintf("%s %s/%s %s: %s", p.Host, p.Namespace, p.Name, p.State, p.Reason)
			_, err = fmt.Fprintln(to, printable(strings.TrimSuffix(line, ": ")))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
