package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/tenant"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/preflight"
)

// severities are ordered from the heaviest.
var severities = []string{string(preflight.Error), string(preflight.Warning), string(preflight.Unchecked)}

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check -f FILE... (--provider-namespace NAME | --kubeconfig FILE)",
		Short: "Ask the provider cluster whether a Shoot would come up",
		Long: `Asks the provider cluster, changing nothing, whether each Shoot would come up there. An error means that it would
not, and a warning that something in it would not work. With a shoot's credentials, what those may not read is reported as
unchecked. Without a Shoot, it asks whether all that each profile offers is there.`,
		Example: `  gardener-kubevirt check -f cloudprofile.yaml -f shoot.yaml --provider-namespace team-a
  gardener-kubevirt check -f manifests/ --kubeconfig team-a.kubeconfig --fail-on error -o json`,
		Args: cobra.NoArgs,
	}
	paths, output := filesFlag(command, "filename", "f", "the manifests"), outputFlag(command, "text")
	target := accessFlags(command)
	named := regionFlag(command, "without a Shoot, the profile's regions that this cluster serves (default: those that list its server)")
	failOn := choiceFlag(command, "fail-on", "", "the lightest finding that gives exit code 1",
		string(preflight.Unchecked), severities)

	command.RunE = func(command *cobra.Command, _ []string) error {
		providerNamespace, err := target.open(command.Context())
		if err != nil {
			return err
		}
		in, err := readInput(command, *paths)
		if err != nil {
			return err
		}
		var found findings
		shoots, err := in.validShoots(command, providerNamespace)
		checked := fmt.Sprint("Shoots checked: ", len(shoots))
		if errors.Is(err, errNoShoot) && len(in.ownProfiles) > 0 {
			checked = fmt.Sprint("profiles checked: ", len(in.ownProfiles))
			found, err = checkProfiles(command.Context(), in.ownProfiles, target, *named)
		} else if err == nil {
			found, err = check(command.Context(), shoots, target)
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

func check(ctx context.Context, shoots []*shoot, target *access) (findings, error) {
	var found findings
	for _, s := range shoots {
		if len(s.resolved.Pools) == 0 {
			continue
		}
		api, err := target.to(s.object, s.credentials)
		if err != nil {
			return nil, err
		}
		results, err := preflight.Check(ctx, api, preflight.Subject{
			Shoot: s.stored, Resolved: s.resolved, HasUID: s.stored.Status.UID != placeholderUID,
		})
		found.addResults(s.object, results, err, field.NewPath("spec", "credentialsBindingName"))
	}
	return found, nil
}

func checkProfiles(ctx context.Context, profiles []profile, target *access, named []string) (found findings, _ error) {
	for _, offered := range profiles {
		api, err := target.to(offered.object, credentials.Credentials{})
		if err != nil {
			return nil, err
		}
		regions, err := tenant.Profiles{offered.object.Name: offered.Profile}.Regions(named, api.Team().Credentials.Server)
		if err != nil {
			return nil, err
		}
		if len(regions) == 0 {
			regions = []string{""}
		}
		for _, region := range regions {
			results, err := preflight.CheckProfile(ctx, api, offered.Profile, region)
			found.addResults(offered.object, results, err, field.NewPath("spec"))
		}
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
