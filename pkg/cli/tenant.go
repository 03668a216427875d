package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/tenant"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

func tenantCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tenant NAME -f FILE...",
		Short: "Print what one team needs in the provider cluster",
		Long: `Prints a team's namespace, service account, Role, grants and quota, without a cluster, and the admission policies that
hold the team to what its CloudProfiles offer.`,
		Example: "  gardener-kubevirt tenant team-a -f cloudprofile.yaml --quota requests.memory=2Ti | kubectl apply -f -",
		Args:    oneNamespace,
	}
	flags, output := command.Flags(), outputFlag(command, "yaml")
	paths := flags.StringArrayP("filename", "f", nil, "the CloudProfiles and NamespacedCloudProfiles that the team uses")
	grants := flags.StringSlice("grant", tenant.DefaultGrants, "the optional grants: all, or some of "+strings.Join(tenant.Grants, ", "))
	limits := flags.StringSlice("quota", nil, `limits to lay over those of the default ResourceQuota, or "" for no quota`)
	regions := regionFlag(command, "the regions that the provider cluster serves; needed if a profile has providerConfig.regions")

	command.RunE = func(command *cobra.Command, args []string) error {
		team := tenant.Tenant{Namespace: args[0], Grants: *grants}
		for _, grant := range *grants {
			if grant == "all" {
				team.Grants = tenant.Grants
			} else if !slices.Contains(tenant.Grants, grant) {
				return fmt.Errorf("--grant %q must be all, or one of %s", grant, strings.Join(tenant.Grants, ", "))
			}
		}
		given, err := parseQuota(*limits)
		if err != nil {
			return err
		}
		if team.Profiles, err = readProfiles(command, *paths); err != nil {
			return err
		}
		if team.Regions, err = team.Profiles.Regions(*regions, ""); err != nil {
			return err
		}
		if len(given) > 0 || !flags.Changed("quota") {
			team.Quota = tenant.DefaultQuota(team.Profiles)
			maps.Copy(team.Quota, given)
		}
		if len(team.Profiles) == 0 {
			note(command, "without -f, the policy lets the team import no image and name no storage class; pass its CloudProfile")
		}
		return printTenants(command, output, team)
	}
	command.AddCommand(tenantKubeconfigCommand(), tenantCredentialsCommand(),
		tenantListCommand(), tenantSyncCommand(), tenantRotateCommand(), tenantRemoveCommand())
	return command
}

func readProfiles(command *cobra.Command, paths []string) (tenant.Profiles, error) {
	in, err := readInput(command, paths)
	if err != nil {
		return nil, err
	}
	in.findings = slices.DeleteFunc(in.findings, func(f finding) bool {
		isProjectsClass := strings.HasSuffix(f.Message, validation.ClassNotOffered)
		if isProjectsClass {
			note(command, fmt.Sprintf("%s: %s: %s. The teams with this profile may use it", f.Object, f.Field, f.Message))
		}
		return isProjectsClass
	})
	if err := in.findings.refuse(command); err != nil {
		return nil, err
	}
	profiles := tenant.Profiles{}
	for _, offered := range in.ownProfiles {
		name := offered.object.Name
		if offered.object.Kind != "CloudProfile" {
			name = offered.object.Namespace + "/" + name
		}
		profiles[name] = offered.Profile
	}
	if len(paths) > 0 && len(profiles) == 0 {
		return nil, errors.New("the manifests hold no CloudProfile of provider type " + naming.Type)
	}
	return profiles, nil
}

// printTenants prints nothing unless it can print all.
func printTenants(command *cobra.Command, output *choice, teams ...tenant.Tenant) error {
	var all []runtime.Object
	namespaces := sets.New[string]()
	if slices.ContainsFunc(teams, func(team tenant.Tenant) bool { return !team.KnowsPodRange() }) {
		note(command, "a profile lacks podNetwork.cidr, without which a team decides which pods its nodes and load balancers reach")
	}
	for _, team := range teams {
		objects, err := team.Objects()
		if err != nil {
			return fmt.Errorf("team %s: %w", team.Namespace, err)
		}
		for _, object := range objects {
			if _, isNamespace := object.(*corev1.Namespace); isNamespace {
				if namespaces.Has(object.GetName()) {
					continue
				}
				namespaces.Insert(object.GetName())
			}
			all = append(all, object)
		}
	}
	return printObjects(command.OutOrStdout(), output, all...)
}

func note(command *cobra.Command, text string) {
	fmt.Fprintln(command.ErrOrStderr(), "note:", printable(text))
}

func oneNamespace(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one name; see '%s --help'", command.CommandPath())
	}
	if err := new(namespace).Set(args[0]); err != nil {
		return fmt.Errorf("%q cannot be the name: %w", args[0], err)
	}
	return nil
}

func parseQuota(limits []string) (corev1.ResourceList, error) {
	hard := corev1.ResourceList{}
	for _, limit := range limits {
		name, text, _ := strings.Cut(strings.TrimSpace(limit), "=")
		amount, err := bounded.ParseQuantity(text)
		if err != nil || amount.Sign() < 0 || len(k8svalidation.IsQualifiedName(name)) > 0 {
			return nil, fmt.Errorf("--quota %q must be a resource and an amount, such as requests.memory=512Gi", limit)
		}
		hard[corev1.ResourceName(name)] = amount
	}
	return hard, nil
}
