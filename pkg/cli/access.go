package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/tenant"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/preflight"
)

// access holds the flags by which check and probe reach the provider cluster: with a shoot's credentials or, for a named
// namespace, with the operator's own kubeconfig.
type access struct {
	*cluster
	providers *providercluster.Clients
	// given are the credentials in --kubeconfig. operator is nil without --provider-namespace.
	given    credentials.Credentials
	operator *preflight.Access
}

func accessFlags(command *cobra.Command) *access {
	a := &access{cluster: clusterFlags(command), providers: providercluster.NewClusterWideClients(program)}
	command.Flags().Lookup("kubeconfig").Usage = "the shoot's kubeconfig for the provider cluster (default: its credentials among " +
		"the manifests); with --provider-namespace, your own (default: as kubectl)"
	command.Flags().VarP(&a.namespace, "provider-namespace", "n", "the namespace of the team to act as, with your own kubeconfig")
	return a
}

// open returns the provider namespace, if the flags name one.
func (a *access) open(ctx context.Context) (_ string, err error) {
	if a.namespace == "" {
		if a.overrides.CurrentContext != "" {
			return "", errors.New("--context goes with --provider-namespace; a shoot's kubeconfig has one context")
		}
		if a.rules.ExplicitPath != "" {
			_, a.given, err = readKubeconfigFile(a.rules.ExplicitPath)
		}
		return a.given.Namespace, err
	}
	operator, err := a.connect()
	if err != nil {
		return "", err
	}
	team, err := tenant.Impersonate(ctx, operator)
	a.operator = new(preflight.AsOperator(operator, team))
	return a.namespace.String(), err
}

// to goes by the flags or, without them, by the credentials that the manifests hold for the object.
func (a *access) to(object *manifest.Object, own credentials.Credentials) (preflight.Access, error) {
	if a.operator != nil {
		return *a.operator, nil
	}
	creds := cmp.Or(a.given, own)
	if creds.Server == "" || creds.ShortLived {
		return preflight.Access{}, fmt.Errorf("%s has no kubeconfig among the manifests; pass --kubeconfig, or --provider-namespace", object)
	}
	team, err := a.providers.For(creds)
	return preflight.AsTeam(team), err
}

// readKubeconfigFile refuses a file that could not be a shoot's credentials.
func readKubeconfigFile(path string) (data []byte, creds credentials.Credentials, _ error) {
	file, err := os.Open(path) //nolint:gosec // the user's own choice
	if err != nil {
		return nil, creds, err
	}
	defer func() { _ = file.Close() }()
	if data, err = io.ReadAll(io.LimitReader(file, corev1.MaxSecretSize+1)); err != nil {
		return nil, creds, err
	}
	creds, errs := credentials.ParseKubeconfig(data, field.NewPath("kubeconfig"))
	if len(errs) > 0 {
		return nil, creds, fmt.Errorf("%s could not be a shoot's credentials: %w", path, errorclass.Invalid(errs))
	}
	return data, creds, nil
}
