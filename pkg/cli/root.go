// Package cli is the command line gardener-kubevirt.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	providerkubevirt "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt"
	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
)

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
		Short: "Shows what Gardener will do with your manifests on KubeVirt, before you apply them",
		Long: `Shows what Gardener will do with your manifests on KubeVirt, before you apply them.

Input is YAML or JSON: CloudProfiles, NamespacedCloudProfiles, Shoots and their credentials. Other kinds are skipped.
The exit code is 0 if all is fine, 1 if there are findings, and 2 for a wrong call or an unreadable file.`,
		Version:       providerkubevirt.Version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(validateCommand(), renderCommand(), planCommand(), checkCommand(), &cobra.Command{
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
		fmt.Fprintln(stderr, "error:", err)
		return ExitUsage
	}
}

// filesFlag adds a required flag that takes manifests.
func filesFlag(command *cobra.Command, name, shorthand, what string) *[]string {
	paths := command.Flags().StringArrayP(name, shorthand, nil, what+": a file, a folder or - for standard input; can be repeated")
	utilruntime.Must(errors.Join(command.MarkFlagRequired(name), command.MarkFlagFilename(name, "yaml", "yml", "json")))
	return paths
}

// choice is the value of a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

const formatJSON = "json"

// outputFlag adds --output, which takes the given default or json.
func outputFlag(command *cobra.Command, defaultFormat string) *choice {
	return choiceFlag(command, "output", "o", "output format", defaultFormat, []string{defaultFormat, formatJSON})
}

func choiceFlag(command *cobra.Command, name, shorthand, usage, defaultValue string, allowed []string) *choice {
	value := &choice{value: defaultValue, allowed: allowed}
	command.Flags().VarP(value, name, shorthand, usage+": "+strings.Join(allowed, " or "))
	utilruntime.Must(command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
	return value
}

func (f *choice) String() string { return f.value }

func (*choice) Type() string { return "string" }

func (f *choice) Set(value string) error {
	if !slices.Contains(f.allowed, value) {
		return fmt.Errorf("must be %s", strings.Join(f.allowed, " or "))
	}
	f.value = value
	return nil
}

func (f *choice) isJSON() bool { return f.value == formatJSON }

// namespace is the value of --provider-namespace.
type namespace string

func namespaceFlag(command *cobra.Command) *namespace {
	value := new(namespace)
	command.Flags().Var(value, "provider-namespace", `the namespace in the provider cluster (default: that of the Shoot's credentials if they are given, else "default")`)
	return value
}

func (n *namespace) String() string { return string(*n) }

func (*namespace) Type() string { return "name" }

func (n *namespace) Set(value string) error {
	if problems := k8svalidation.IsDNS1123Label(value); len(problems) > 0 {
		return errors.New(problems[0])
	}
	*n = namespace(value)
	return nil
}

func printJSON(to io.Writer, value any) error {
	encoder := json.NewEncoder(to)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
