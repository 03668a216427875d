package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest"
)

// What --fail-on takes.
const (
	failOnRoll     = "roll"
	failOnStop     = "stop"
	failOnRemove   = "remove"
	failOnDataLoss = "data-loss"
)

func planCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan --from FILE... --to FILE...",
		Short: "Say what a change does to each pool's nodes",
		Long: `Says for each pool whether a change keeps, rolls, stops, adds, removes or breaks it, and why, without a cluster.
A profile that only one side has serves both. The exit code is 1 if admission would refuse the change, if it breaks a pool,
or if it does what --fail-on names.`,
		Example: `  kubectl get shoot demo -o yaml | gardener-kubevirt plan --from - --to shoot.yaml --to cloudprofile.yaml
  gardener-kubevirt plan --from old-profile.yaml --to new-profile.yaml -f shoots/ --fail-on roll,data-loss`,
		Args: cobra.NoArgs,
	}
	fromPaths := filesFlag(command, "from", "", "the manifests as they are")
	toPaths := filesFlag(command, "to", "", "the manifests as they will be")
	bothPaths := command.Flags().StringArrayP("filename", "f", nil, "the manifests that stay as they are; can be repeated")
	gates := []string{failOnRoll, failOnStop, failOnRemove, failOnDataLoss}
	failOn := command.Flags().StringSlice("fail-on", nil, "what gives exit code 1: some of "+strings.Join(gates, ", "))
	providerNamespace, output := namespaceFlag(command), outputFlag(command, "text")

	command.RunE = func(command *cobra.Command, _ []string) error {
		if unknown := sets.New(*failOn...).Delete(gates...); len(unknown) > 0 {
			return fmt.Errorf("--fail-on %q must be one of %s", sets.List(unknown)[0], strings.Join(gates, ", "))
		}
		from, to, err := readSides(command, *fromPaths, *toPaths, *bothPaths)
		if err != nil {
			return err
		}
		plans, err := plan(from, to, providerNamespace.String())
		if err := cmp.Or(append(from.findings, to.findings...).refuse(command), err); err != nil {
			return err
		}
		if output.isJSON() {
			err = printJSON(command.OutOrStdout(), struct {
				Pools []poolPlan `json:"pools"`
			}{plans})
		} else {
			err = printTable(command.OutOrStdout(), "SHOOT\tPOOL\tACTION\tWHY", plans,
				func(p poolPlan) []any { return []any{p.Shoot, p.Name, p.Action, p.why()} })
		}
		if err == nil && slices.ContainsFunc(plans, func(p poolPlan) bool {
			return p.Action == actionBroken || slices.Contains(*failOn, strings.ToLower(p.Action)) ||
				len(p.LostDataVolumes) > 0 && slices.Contains(*failOn, failOnDataLoss)
		}) {
			return errFindings
		}
		return err
	}
	return command
}

func readSides(command *cobra.Command, fromPaths, toPaths, bothPaths []string) (from, to *input, err error) {
	var sides [3][]*manifest.Object
	readers := 0
	for i, paths := range [][]string{fromPaths, toPaths, bothPaths} {
		if slices.Contains(paths, "-") {
			readers++
		}
		if readers > 1 {
			return nil, nil, errors.New("only one of --from and --to, or else -f, can read standard input")
		}
		var readErr error
		sides[i], readErr = manifest.Read(paths, command.InOrStdin())
		err = errors.Join(err, readErr)
	}
	if err != nil {
		return nil, nil, err
	}
	return newInput(slices.Concat(sides[0], sides[2])), newInput(slices.Concat(sides[1], sides[2])), nil
}

// plan leaves in the inputs' findings only what stands in the change's way.
func plan(from, to *input, providerNamespace string) ([]poolPlan, error) {
	if len(from.shoots)+len(to.shoots) == 0 {
		return nil, errNoShoot
	}
	fillIn(from.profiles, to.profiles)
	fillIn(to.profiles, from.profiles)
	fillIn(from.bindings, to.bindings)
	fillIn(from.credentials, to.credentials)
	excused := sets.New[finding]()
	for _, old := range from.findings {
		excused.Insert(finding{Object: old.Object, Field: old.Field, Message: old.Message})
	}
	to.findings = slices.DeleteFunc(to.findings, func(f finding) bool {
		return excused.Has(finding{Object: f.Object, Field: f.Field, Message: f.Message})
	})
	from.findings = slices.DeleteFunc(from.findings, func(f finding) bool { return !strings.HasPrefix(f.Object, "Shoot ") })

	unmatched := map[string]*manifest.Object{}
	for _, object := range from.shoots {
		unmatched[object.String()] = object
	}
	plans := []poolPlan{}
	var err error
	compare := func(before, after *manifest.Object) {
		var old, updated *shoot
		if before != nil {
			delete(unmatched, before.String())
			old = from.resolve(before, providerNamespace, nil)
		}
		if after != nil {
			updated = to.resolve(after, providerNamespace, old)
		}
		if updated != nil {
			to.findings.add(after, updated.refusals(old)...)
		}
		if len(from.findings)+len(to.findings) == 0 && err == nil {
			var pools []poolPlan
			pools, err = planShoot(old, updated)
			plans = append(plans, pools...)
		}
	}
	for _, after := range to.shoots {
		before := unmatched[after.String()]
		// A file may leave the namespace to kubectl.
		if only := from.shoots; before == nil && len(only) == 1 && only[0].Name == after.Name && (only[0].Namespace == "" ||
			after.Namespace == "") {
			before = only[0]
		}
		compare(before, after)
	}
	for _, before := range from.shoots {
		if unmatched[before.String()] != nil {
			compare(before, nil)
		}
	}
	return plans, err
}

func fillIn[K comparable, V any](into, from map[K]V) {
	for key, value := range from {
		if _, found := into[key]; !found {
			into[key] = value
		}
	}
}
