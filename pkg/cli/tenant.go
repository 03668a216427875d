package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/tenant"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

func tenantCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tenant NAME",
		Short: "Print what one team needs in the provider cluster",
		Long: `Prints a team's namespace, service account, Role, grants and quota, without a cluster. With a CloudProfile, it adds the
grants for that profile's claim namespaces and DataSources.`,
		Example: "  gardener-kubevirt tenant team-a -f cloudprofile.yaml --quota requests.memory=2Ti | kubectl apply -f -",
		Args:    oneNamespace,
	}
	flags, output := command.Flags(), outputFlag(command, "yaml")
	paths := flags.StringArrayP("filename", "f", nil, "the CloudProfiles that the team uses")
	grants := flags.StringSlice("grant",
		slices.DeleteFunc(slices.Clone(tenant.Grants), func(g string) bool { return g == "check" }),
		"the optional grants: all, or some of "+strings.Join(tenant.Grants, ", "))
	limits := flags.StringSlice("quota", []string{"requests.memory=1Ti", "requests.storage=10Ti", "services.loadbalancers=20"},
		`the ResourceQuota's limits, or "" for none`)
	command.RunE = func(command *cobra.Command, args []string) error {
		team := tenant.Tenant{Namespace: args[0], Grants: *grants}
		for _, grant := range *grants {
			if grant == "all" {
				team.Grants = tenant.Grants
			} else if !slices.Contains(tenant.Grants, grant) {
				return fmt.Errorf("--grant %q must be all, or one of %s", grant, strings.Join(tenant.Grants, ", "))
			}
		}
		var err error
		if team.Quota, err = parseQuota(*limits); err != nil {
			return err
		}
		in, err := readInput(command, *paths)
		if err != nil {
			return err
		}
		if err := in.findings.refuse(command); err != nil {
			return err
		}
		for _, offered := range in.ownProfiles {
			team.Profiles = append(team.Profiles, offered.Profile)
		}
		if len(*paths) > 0 && len(team.Profiles) == 0 {
			return errors.New("the manifests hold no CloudProfile of provider type " + naming.Type)
		}
		return printObjects(command.OutOrStdout(), output, team.Objects()...)
	}
	command.AddCommand(tenantKubeconfigCommand(), tenantCredentialsCommand())
	return command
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

func tenantKubeconfigCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "kubeconfig NAME",
		Short: "Issue a team's credentials, which can be revoked alone",
		Long: `Prints a kubeconfig with a new token of a team's service account. The token is bound to a new, empty Secret in the
team's namespace, whose name the kubeconfig's user has. Deleting that Secret revokes this token and no other.`,
		Example: "  gardener-kubevirt tenant kubeconfig team-a > team-a.kubeconfig",
		Args:    oneNamespace,
	}
	target := clusterFlags(command)
	validity := command.Flags().Duration("duration", 365*24*time.Hour, "how long the token lasts; the API server may grant less")
	server := command.Flags().String("server", "",
		"the API server's URL as the seeds reach it (default: that in your kubeconfig)")
	command.RunE = func(command *cobra.Command, args []string) error {
		if *validity < 10*time.Minute {
			return errors.New("--duration must be at least 10m")
		}
		config, _, err := target.restConfig()
		if err == nil {
			err = rest.LoadTLSFiles(config)
		}
		if err != nil {
			return err
		}
		creds := credentials.Credentials{
			Server: cmp.Or(*server, config.Host), TLSServerName: config.ServerName, CA: string(config.CAData),
			Namespace: args[0], Token: "unissued",
		}
		if err := checkAdmissible(creds); err != nil || config.Insecure {
			return cmp.Or(err, errors.New("your kubeconfig does not verify the server, so it has no CA to pass on"))
		}
		api, err := providercluster.NewOperatorClient(program, config, args[0])
		if err != nil {
			return err
		}
		anchor := tenant.TokenAnchor(args[0])
		issued, err := api.IssueToken(command.Context(), tenant.Account, anchor, *validity)
		if err != nil {
			return err
		}
		creds.Token = issued.Token
		kubeconfig, err := creds.Kubeconfig(anchor.Name, "")
		if err == nil {
			fmt.Fprintf(command.ErrOrStderr(), "The token expires at %s. To revoke it: kubectl -n %s delete secret %s\n",
				issued.ExpirationTimestamp.UTC().Format(time.RFC3339), anchor.Namespace, anchor.Name)
			_, err = command.OutOrStdout().Write(kubeconfig)
		}
		return err
	}
	return command
}

// checkAdmissible returns what admission would say to a Secret with these credentials.
func checkAdmissible(creds credentials.Credentials) error {
	kubeconfig, err := creds.Kubeconfig("unissued", "")
	if err != nil {
		return err
	}
	_, errs := credentials.ParseKubeconfig(kubeconfig, field.NewPath(naming.KubeconfigKey))
	return errorclass.Invalid(errs)
}

func tenantCredentialsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "credentials NAME --kubeconfig FILE",
		Short:   "Print the Secret and the CredentialsBinding that give a project a team's kubeconfig",
		Example: "  gardener-kubevirt tenant credentials kubevirt --kubeconfig team-a.kubeconfig | kubectl -n garden-dev apply -f -",
		Args:    oneNamespace,
	}
	path, output := command.Flags().String("kubeconfig", "", "the team's kubeconfig"), outputFlag(command, "yaml")
	utilruntime.Must(command.MarkFlagRequired("kubeconfig"))
	command.RunE = func(command *cobra.Command, args []string) error {
		kubeconfig, _, err := readKubeconfigFile(*path)
		if err != nil {
			return err
		}
		return printObjects(command.OutOrStdout(), output, tenant.Credentials(args[0], kubeconfig)...)
	}
	return command
}
