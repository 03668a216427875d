package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/tenant"
)

func tenantListCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "list [-f FILE...]",
		Short:   "List the teams of the provider cluster",
		Long:    "Lists each team's shoots, grants, quota and tokens. With its profiles, it also says whether its policy fits them.",
		Example: "  gardener-kubevirt tenant list -f cloudprofile.yaml",
		Args:    cobra.NoArgs,
	}
	target, output := clusterFlags(command), outputFlag(command, "text")
	paths := command.Flags().StringArrayP("filename", "f", nil, "the profiles to compare the policies with")

	command.RunE = func(command *cobra.Command, _ []string) error {
		profiles, err := readProfiles(command, *paths)
		if err != nil {
			return err
		}
		api, err := target.connect()
		if err != nil {
			return err
		}
		teams, err := tenant.List(command.Context(), api, profiles)
		if err != nil {
			return err
		}
		if output.isJSON() {
			return printJSON(command.OutOrStdout(), struct {
				Teams []*tenant.Team `json:"teams"`
			}{teams})
		}
		return printTable(command.OutOrStdout(), "TEAM\tPOLICY\tSHOOTS\tGRANTS\tTOKENS-EXPIRE\tQUOTA", teams, teamCells)
	}
	return command
}

func teamCells(team *tenant.Team) []any {
	var expiries, limits []string
	for _, token := range team.Tokens {
		day, _, _ := strings.Cut(token.Expires, "T")
		expiries = append(expiries, cmp.Or(day, "unknown"))
	}
	for _, name := range slices.Sorted(maps.Keys(team.Quota)) {
		used, hard := team.Used[name], team.Quota[name]
		limits = append(limits, fmt.Sprintf("%s=%s/%s", name, &used, &hard))
	}
	return []any{
		team.Name, team.Policy, strings.Join(team.Shoots, ","), strings.Join(team.Grants, ","), strings.Join(expiries, ","), strings.Join(limits, ","),
	}
}

func tenantSyncCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sync [NAME...] -f FILE...",
		Short: "Print what every team needs after an edit of a profile, or an upgrade",
		Long: `Prints each team's manifests anew, with the profiles, grants and quota that it has. It changes nothing. A team whose
profiles are not all among the files is left out, and the exit code is then 1. With names, it prints only those teams,
and gives them all the profiles in the files and no others.`,
		Example: "  gardener-kubevirt tenant sync -f cloudprofile.yaml | kubectl apply -f -",
	}
	target, output, paths := clusterFlags(command), outputFlag(command, "yaml"), filesFlag(command, "filename", "f", "the profiles")
	named := regionFlag(command, "the regions that the provider cluster serves (default: each team's, or those that list its server)")

	command.RunE = func(command *cobra.Command, names []string) error {
		profiles, err := readProfiles(command, *paths)
		if err != nil {
			return err
		}
		api, err := target.connect()
		if err != nil {
			return err
		}
		teams, err := tenant.Teams(command.Context(), api)
		if err != nil {
			return err
		}
		for _, name := range names {
			if !slices.ContainsFunc(teams, func(team *tenant.Team) bool { return team.Name == name }) {
				return tenant.NoSuchTeam(name)
			}
		}
		teams = slices.DeleteFunc(teams, func(team *tenant.Team) bool { return len(names) > 0 && !slices.Contains(names, team.Name) })
		var all []tenant.Tenant
		for _, team := range teams {
			own := profiles
			if len(names) == 0 {
				if own, err = team.ProfilesAmong(profiles); err != nil {
					note(command, fmt.Sprintf("team %s is left out, as %s", team.Name, err))
					continue
				}
			}
			regions, err := team.RegionsAmong(own, *named, api.Credentials.Server)
			if err != nil {
				return fmt.Errorf("team %s: %w", team.Name, err)
			}
			synced, notes, err := team.Sync(command.Context(), api, own, regions)
			if err != nil {
				return err
			}
			for _, text := range notes {
				note(command, fmt.Sprintf("team %s: %s", team.Name, text))
			}
			all = append(all, synced)
		}
		if err := printTenants(command, output, all...); err != nil || len(all) == len(teams) {
			return err
		}
		return errFindings
	}
	return command
}

func tenantRemoveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "remove NAME [--garden-kubeconfig FILE]",
		Short: "Remove a team that has no shoots and no volumes",
		Long: `Revokes a team's tokens, and deletes its rights, policies and quota. It deletes the namespace unless that holds
anything else. It refuses while the team has shoots, VMs or volumes.`,
		Example: "  gardener-kubevirt tenant remove team-a --garden-kubeconfig garden.kubeconfig",
		Args:    oneNamespace,
	}
	target, gardenPath := clusterFlags(command), gardenFlag(command)

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		removal := tenant.Removal{Say: say(command)}
		if removal.Provider, removal.Cluster, err = target.connectToTeam(args[0]); err != nil {
			return err
		}
		if *gardenPath != "" {
			if removal.Garden, err = connectGarden(*gardenPath); err != nil {
				return err
			}
		}
		return removal.Run(command.Context())
	}
	return command
}
