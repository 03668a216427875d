package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/tenant"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// minValidity is the least that Kubernetes gives a token.
const minValidity = 10 * time.Minute

var errShortValidity = errors.New("--duration must be at least 10m")

func validityFlag(command *cobra.Command) *time.Duration {
	return command.Flags().Duration("duration", 365*24*time.Hour, "how long the token lasts; the API server may grant less")
}

// connectToTeam returns the operator's client for a team's namespace, and what a kubeconfig of that team says of the cluster.
func (c *cluster) connectToTeam(team string) (*providercluster.Client, credentials.Credentials, error) {
	config, _, err := c.restConfig()
	if err == nil {
		err = rest.LoadTLSFiles(config)
	}
	if err != nil {
		return nil, credentials.Credentials{}, err
	}
	api, err := providercluster.NewOperatorClient(program, config, team)
	return api, credentials.Credentials{Server: config.Host, TLSServerName: config.ServerName, CA: string(config.CAData), Namespace: team}, err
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
	target, validity := clusterFlags(command), validityFlag(command)
	server := command.Flags().String("server", "",
		"the API server's URL as the seeds reach it (default: that in your kubeconfig)")

	command.RunE = func(command *cobra.Command, args []string) error {
		if *validity < minValidity {
			return errShortValidity
		}
		if config, _, err := target.restConfig(); err != nil || config.Insecure {
			return cmp.Or(err, errors.New("your kubeconfig does not verify the server, so it has no CA to pass on"))
		}
		api, creds, err := target.connectToTeam(args[0])
		if err != nil {
			return err
		}
		creds.Server, creds.Token = cmp.Or(*server, creds.Server), "unissued"
		if err := checkAdmissible(creds); err != nil {
			return err
		}
		var token tenant.Token
		if token, creds.Token, err = tenant.Issue(command.Context(), api, *validity); err != nil {
			return err
		}
		kubeconfig, err := creds.Kubeconfig(token.Name, "")
		if err == nil {
			fmt.Fprintf(command.ErrOrStderr(), "The token expires at %s. To revoke it: kubectl -n %s delete secret %s\n",
				token.Expires, args[0], token.Name)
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
		Use:   "credentials NAME --kubeconfig FILE",
		Short: "Print the Secret and the CredentialsBinding that give a project a team's kubeconfig",
		Long: `Prints the CredentialsBinding NAME and its Secret. With --secret-namespace, the Secret lies where the project's members
cannot read it, under the name TEAM.NAME.`,
		Example: "  gardener-kubevirt tenant credentials kubevirt --kubeconfig team-a.kubeconfig -n garden-dev --secret-namespace garden | kubectl apply -f -",
		Args:    oneNamespace,
	}
	path, output := command.Flags().String("kubeconfig", "", "the team's kubeconfig"), outputFlag(command, "yaml")
	utilruntime.Must(command.MarkFlagRequired("kubeconfig"))
	var project, secretNamespace namespace
	command.Flags().VarP(&project, "namespace", "n", "the project's namespace (default: the one that it is applied to)")
	command.Flags().Var(&secretNamespace, "secret-namespace", "the Secret's namespace (default: the project's)")

	command.RunE = func(command *cobra.Command, args []string) error {
		kubeconfig, creds, err := readKubeconfigFile(*path)
		if err != nil {
			return err
		}
		binding := client.ObjectKey{Namespace: project.String(), Name: args[0]}
		secret := binding
		if secretNamespace != "" { // which holds other teams' Secrets too
			secret = client.ObjectKey{Namespace: secretNamespace.String(), Name: creds.Namespace + "." + binding.Name}
		}
		return printObjects(command.OutOrStdout(), output, tenant.Credentials(binding, secret, kubeconfig)...)
	}
	return command
}

func tenantRotateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rotate NAME --garden-kubeconfig FILE",
		Short: "Give a team's shoots a new token, and revoke the old one",
		Long: `Issues a token, puts it into the team's Secret in the garden, has each shoot that uses it reconciled, failed and
hibernated ones too, and only then revokes the old token. After a failure, run it again.`,
		Example: "  gardener-kubevirt tenant rotate team-a --garden-kubeconfig garden.kubeconfig",
		Args:    oneNamespace,
	}
	rotation, flags := tenant.Rotation{Say: say(command)}, command.Flags()
	target, validity, gardenPath := clusterFlags(command), validityFlag(command), gardenFlag(command)
	utilruntime.Must(command.MarkFlagRequired(gardenFlagName))
	flags.Func("secret", "a Secret of the garden that gets the token, as `namespace/name`; can be repeated (default: the one that the team's shoots use)",
		func(text string) error {
			var key objectKey
			err := key.Set(text)
			rotation.Secrets = append(rotation.Secrets, client.ObjectKey(key))
			return err
		})
	flags.DurationVar(&rotation.Timeout, "timeout", time.Hour, "how long to wait for the shoots")
	flags.BoolVar(&rotation.Force, "force", false, "revoke the old token also if a shoot fails or takes too long")

	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if rotation.Validity = *validity; rotation.Validity < minValidity {
			return errShortValidity
		}
		if rotation.Provider, rotation.Cluster, err = target.connectToTeam(args[0]); err != nil {
			return err
		}
		if rotation.Garden, err = connectGarden(*gardenPath); err != nil {
			return err
		}
		return rotation.Run(command.Context())
	}
	return command
}

// say returns a function that prints a step of a long command.
func say(command *cobra.Command) func(string) {
	return func(text string) {
		fmt.Fprintln(command.OutOrStdout(), printable(bounded.Text(text, bounded.MaxMessageBytes)))
	}
}
