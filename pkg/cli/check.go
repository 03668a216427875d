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

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/preflight"
)

// severities are ordered from the heaviest.
var severities = []string{string(preflight.Error), string(preflight.Warning), string(preflight.Unchecked)}

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check -f FILE... --kubeconfig FILE",
		Short: "Ask the provider cluster whether a Shoot would come up",
		Long: `Asks the provider cluster, with the shoot's credentials and changing nothing, whether each Shoot would come up there.
An error means that it would not, and a warning that something in it would not work. What the credentials may not read
is reported as unchecked. Without a Shoot, it asks whether all that each profile offers is there.`,
		Example: `  gardener-kubevirt check -f cloudprofile.yaml -f shoot.yaml --kubeconfig provider.kubeconfig
  gardener-kubevirt check -f manifests/ --kubeconfig provider.kubeconfig --fail-on error -o json`,
		Args: cobra.NoArgs,
	}
	paths, output := filesFlag(command, "filename", "f", "the manifests"), outputFlag(command, "text")
	kubeconfig := credentialsFlag(command)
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
		var found findings
		shoots, err := in.validShoots(command, given.Namespace)
		checked := fmt.Sprint("Shoots checked: ", len(shoots))
		if errors.Is(err, errNoShoot) && len(in.ownProfiles) > 0 {
			checked = fmt.Sprint("profiles checked: ", len(in.ownProfiles))
			found, err = checkProfiles(command.Context(), in.ownProfiles, given)
		} else if err == nil {
			found, err = check(command.Context(), shoots, given)
		}
		if err != nil {
			return err
		}
		isNote := func(f finding) bool { return f.Severity == string(preflight.Note) }
		notes := slices.DeleteFunc(slices.Clone(found), func(f finding) bool { return !isNote(f) })
		found = slices.DeleteFunc(found, isNote)
		if err := found.reportWith(notes, command.OutOrStdout(), output.isJSON()); !errors.Is(err, errFindings) {
			if err == nil && !output.isJSON() {
				fmt.Fprintln(command.OutOrStdout(), "No findings;", checked)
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

func credentialsFlag(command *cobra.Command) *string {
	return command.Flags().String("kubeconfig", "",
		"the shoot's kubeconfig for the provider cluster (default: its credentials among the manifests)")
}

// connect uses the given credentials or, if they are zero, the shoot's own.
func (s *shoot) connect(providers *providercluster.Clients, given credentials.Credentials) (*providercluster.Client, error) {
	creds := cmp.Or(given, s.credentials)
	if creds.Server == "" || creds.ShortLived {
		return nil, fmt.Errorf("%s has no kubeconfig among the manifests; pass --kubeconfig", s.object)
	}
	return providers.For(creds)
}

func readKubeconfig(path string) (creds credentials.Credentials, err error) {
	if path != "" {
		_, creds, err = readKubeconfigFile(path)
	}
	return creds, err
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

func check(ctx context.Context, shoots []*shoot, given credentials.Credentials) (findings, error) {
	var found findings
	providers := providercluster.NewClusterWideClients(program)
	for _, s := range shoots {
		if len(s.resolved.Pools) == 0 {
			continue
		}
		api, err := s.connect(providers, given)
		if err != nil {
			return nil, err
		}
		results, err := preflight.Check(ctx, api, preflight.Subject{
			Shoot: s.stored, Resolved: s.resolved, Profile: s.profile, HasUID: s.stored.Status.UID != placeholderUID,
		})
		found.addResults(s.object, results, err, field.NewPath("spec", "credentialsBindingName"))
	}
	return found, nil
}

func checkProfiles(ctx context.Context, profiles []profile, creds credentials.Credentials) (found findings, _ error) {
	if creds.Server == "" {
		return nil, errors.New("pass --kubeconfig to check a profile")
	}
	api, err := providercluster.NewClusterWideClients(program).For(creds)
	if err != nil {
		return nil, err
	}
	for _, offered := range profiles {
		results, err := preflight.CheckProfile(ctx, api, offered.Profile)
		found.addResults(offered.object, results, err, field.NewPath("spec"))
	}
	return found, nil
}

// addResults adds a check's findings, and at the given path the error that has ended it, if any.
func (f *findings) addResults(object *manifest.Object, results []preflight.Finding, err error, path *field.Path) {
	if err != nil {
		results = append(results, preflight.Finding{
			Severity: preflight.Error, Check: "access", Field: path,
			Message: err.Error(), Remedy: "then check again, as nothing further was checked",
		})
	}
	for _, result := range results {
		one := newFinding(object, result.Field.String(), result.Message)
		one.Severity, one.Check, one.Remedy = string(result.Severity), result.Check, result.Remedy
		*f = append(*f, one)
	}
}
