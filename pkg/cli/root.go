// Package cli is the command line gardener-kubevirt.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/quietstart"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/version"
)

func init() {
	quietstart.End()
}

const program = "gardener-kubevirt"

// The exit codes.
const (
	ExitFine     = 0
	ExitFindings = 1
	ExitUsage    = 2
)

// errFindings ends a command that has printed its findings.
var errFindings = errors.New("there are findings")

// Run runs the command line, and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   program,
		Short: "Tries Gardener's manifests for KubeVirt before you apply them, and looks after a provider cluster",
		Long: `Tries Gardener's manifests for KubeVirt before you apply them, and looks after a provider cluster.

Input is YAML or JSON: CloudProfiles, NamespacedCloudProfiles, Shoots and their credentials. Other kinds are skipped.
The exit code is 0 if all is fine, 1 if there are findings, and 2 for a wrong call or any other failure.`,
		Version:       version.Get(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(validateCommand(), renderCommand(), planCommand(), checkCommand(), probeCommand())
	root.AddCommand(discoverCommand(), tenantCommand(), machinesCommand(), volumesCommand())
	root.AddCommand(drainPlanCommand(), drainCommand(), orphansCommand(), &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(command *cobra.Command, _ []string) { fmt.Fprintln(command.OutOrStdout(), program, root.Version) },
	})
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, command.CommandPath())
	})
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return ExitFine
	case errors.Is(err, errFindings):
		return ExitFindings
	default:
		fmt.Fprintln(stderr, "error:", printable(bounded.Text(err.Error(), bounded.MaxMessageBytes)))
		return ExitUsage
	}
}

func printJSON(to io.Writer, value any) error {
	encoder := json.NewEncoder(to)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
