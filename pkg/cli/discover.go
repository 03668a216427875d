package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/discover"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

func discoverCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "discover",
		Short: "Print a CloudProfile for the provider cluster",
		Long: `Prints a CloudProfile with the provider cluster's regions, zones, storage classes, instancetypes, GPUs, DataSources and
networks. What it has guessed or left out goes to standard error. It changes nothing. With several contexts, the profile
has a region for each cluster.`,
		Example: "  gardener-kubevirt discover > cloudprofile.yaml",
		Args:    cobra.NoArgs,
	}
	targets, output := severalClusterFlags(command), outputFlag(command, "yaml")
	name := namespace(naming.Type) // it has the same rules
	command.Flags().Var(&name, "name", "the CloudProfile's name")
	command.RunE = func(command *cobra.Command, _ []string) error {
		// A profile that lacks a cluster would take its region away from the shoots there.
		answers, failed, err := askEach(command.Context(), targets, discover.Take)
		if err = cmp.Or(err, failed.err()); err != nil {
			return err
		}
		var found []discover.Cluster
		for _, one := range answers {
			found = append(found, discover.Cluster{Context: one.context, Server: one.api.Credentials.Server, Inventory: one.value})
		}
		profile, notes, err := discover.Profile(name.String(), found...)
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
