package cli

import (
	"github.com/spf13/cobra"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/discover"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

func discoverCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "discover",
		Short: "Print a CloudProfile for the provider cluster",
		Long: `Prints a CloudProfile with the provider cluster's regions, zones, storage classes, instancetypes, GPUs, DataSources and
networks. What it has guessed or left out goes to standard error. It changes nothing.`,
		Example: "  gardener-kubevirt discover > cloudprofile.yaml",
		Args:    cobra.NoArgs,
	}
	target, output := clusterFlags(command), outputFlag(command, "yaml")
	name := namespace(naming.Type) // it has the same rules
	command.Flags().Var(&name, "name", "the CloudProfile's name")
	command.RunE = func(command *cobra.Command, _ []string) error {
		api, err := target.connect()
		if err != nil {
			return err
		}
		inventory, err := discover.Take(command.Context(), api)
		if err != nil {
			return err
		}
		profile, notes, err := inventory.Profile(name.String())
		for _, text := range notes {
			note(command, text)
		}
		if err != nil {
			return err
		}
		if output.isJSON() {
			return printJSON(command.OutOrStdout(), profile)
		}
		return printObjects(command.OutOrStdout(), output, profile)
	}
	return command
}
