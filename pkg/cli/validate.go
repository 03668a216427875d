package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

func validateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "validate -f FILE...",
		Short: "Say what admission would say of every CloudProfile, Shoot and Secret",
		Long: `Says what Gardener's and this provider's admission would say of every CloudProfile, Shoot and Secret, without a cluster.
A Shoot needs its profile among the manifests.`,
		Example: `  gardener-kubevirt validate -f cloudprofile.yaml -f shoots/
  kubectl get cloudprofiles,shoots -o yaml | gardener-kubevirt validate -f - -o json`,
		Args: cobra.NoArgs,
	}
	paths, output := filesFlag(command, "filename", "f", "the manifests"), outputFlag(command, "text")
	command.RunE = func(command *cobra.Command, _ []string) error {
		in, err := readInput(command, *paths)
		if err != nil {
			return err
		}
		var warnings findings
		for _, offered := range in.ownProfiles {
			if !in.findings.concern(offered.object.String()) {
				warnings.addWarnings(offered.object, validation.ProfileWarnings(offered.Profile))
			}
		}
		for _, object := range in.shoots {
			if s := in.admit(object, "", nil); s != nil && s.stored.DeletionTimestamp == nil {
				warnings.addWarnings(object, s.resolved.Warnings)
			}
		}
		if err := in.findings.reportWith(warnings, command.OutOrStdout(), output.isJSON()); err != nil || output.isJSON() {
			return err
		}
		if in.count == 0 {
			fmt.Fprintln(command.OutOrStdout(),
				"Nothing to validate: no CloudProfile, Shoot or credentials of provider type", naming.Type)
		} else {
			fmt.Fprintf(command.OutOrStdout(), "No findings; objects validated: %d\n", in.count)
		}
		return nil
	}
	return command
}
