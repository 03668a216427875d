package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/preflight"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

// severities are ordered from the heaviest.
var severities = []string{string(preflight.Error), string(preflight.Warning), string(preflight.Unchecked)}

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check -f FILE... --kubeconfig FILE",
		Short: "Ask the provider cluster whether a Shoot would come up",
		Long: `Asks the provider cluster, with the shoot's credentials and changing nothing, whether each Shoot would come up there.
An error means that it would not, and a warning that something in it would not work. What the credentials may not read
is reported as unchecked.`,
		Example: `  gardener-kubevirt check -f cloudprofile.yaml -f shoot.yaml --kubeconfig provider.kubeconfig
  gardener-kubevirt check -f manifests/ --kubeconfig provider.kubeconfig --fail-on error -o json`,
		Args: cobra.NoArgs,
	}
	paths, output := filesFlag(command, "filename", "f", "the manifests"), outputFlag(command, "text")
	kubeconfig := command.Flags().String("kubeconfig", "",
		"the shoot's kubeconfig for the provider cluster (default: its credentials among the manifests)")
	failOn := choiceFlag(command, "fail-on", "", "the lightest finding that gives exit code 1",
		string(preflight.Unchecked), severities)

	command.RunE = func(command *cobra.Command, _ []string) error {
		given, err := readKubeconfig(*kubeconfig)
		if err != nil {
			return err
		}
		in, err := readInput(command, *paths)
		if err != nil {
			return err
		}
		shoots, err := in.validShoots(command, given.Namespace)
		if err != nil {
			return err
		}
		found, err := check(command.Context(), shoots, given)
		if err != nil {
			return err
		}
		if err := found.report(command.OutOrStdout(), output.isJSON()); !errors.Is(err, errFindings) {
			if err == nil && !output.isJSON() {
				fmt.Fprintf(command.OutOrStdout(), "No findings; Shoots checked: %d\n", len(shoots))
			}
			return err
		}
		failing := severities[:slices.Index(severities, failOn.value)+1]
		if slices.ContainsFunc(found, func(f finding) bool { return slices.Contains(failing, f.Severity) }) {
			return errFindings
		}
		return nil
	}
	return command
}

func readKubeconfig(path string) (credentials.Credentials, error) {
	if path == "" {
		return credentials.Credentials{}, nil
	}
	file, err := os.Open(path) //nolint:gosec // the user's own choice
	if err != nil {
		return credentials.Credentials{}, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, corev1.MaxSecretSize+1))
	if err != nil {
		return credentials.Credentials{}, err
	}
	creds, errs := credentials.ParseKubeconfig(data, field.NewPath("kubeconfig"))
	if len(errs) > 0 {
		return creds, fmt.Errorf("%s could not be a shoot's credentials: %w", path, errorclass.Invalid(errs))
	}
	return creds, nil
}

func check(ctx context.Context, shoots []*shoot, given credentials.Credentials) (findings, error) {
	var found findings
	providers := provider.NewClusterWideClients(program)
	for _, s := range shoots {
		if len(s.resolved.Pools) == 0 {
			continue
		}
		creds := cmp.Or(given, s.credentials)
		if creds.Server == "" || creds.ShortLived {
			return nil, fmt.Errorf("%s has no kubeconfig among the manifests; pass --kubeconfig", s.object)
		}
		api, err := providers.For(creds)
		if err != nil {
			return nil, err
		}
		results, err := preflight.Check(ctx, api, preflight.Subject{Shoot: s.stored, Resolved: s.resolved, Profile: s.profile})
		if err != nil {
			results = append(results, preflight.Finding{
				Severity: preflight.Error, Check: "access", Field: field.NewPath("spec", "credentialsBindingName"),
				Message: err.Error(), Remedy: "then check again, as nothing further was checked",
			})
		}
		for _, result := range results {
			one := newFinding(s.object, result.Field.String(), result.Message)
			one.Severity, one.Check, one.Remedy = string(result.Severity), result.Check, result.Remedy
			found = append(found, one)
		}
	}
	return found, nil
}
