package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/plan"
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
		Long: `Says for each pool whether a change keeps, rolls, rebalances, stops, adds, removes or breaks it, and why, without
a cluster. That includes what maintenance and a hibernation schedule will do because of the change.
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
		plans, err := planChange(from, to, providerNamespace.String())
		onBothSides := sets.New(from.findings...) // in a file of -f
		if err := cmp.Or(append(from.findings, slices.DeleteFunc(to.findings, onBothSides.Has)...).refuse(command),
			err); err != nil {
			return err
		}
		if output.isJSON() {
			err = printJSON(command.OutOrStdout(), struct {
				Pools []plan.Pool `json:"pools"`
			}{plans})
		} else {
			err = printTable(command.OutOrStdout(), "SHOOT\tPOOL\tACTION\tWHY", plans,
				func(p plan.Pool) []any { return []any{p.Shoot, p.Name, p.Action, p.Why()} })
		}
		if err == nil && slices.ContainsFunc(plans, func(p plan.Pool) bool {
			return p.Action == plan.ActionBroken || slices.Contains(*failOn, strings.ToLower(p.Action)) ||
				p.Rolls() && slices.Contains(*failOn, failOnRoll) || p.StopsLater && slices.Contains(*failOn, failOnStop) ||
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
		sides[i], readErr = readManifests(command, paths)
		err = errors.Join(err, readErr)
	}
	if err != nil {
		return nil, nil, err
	}
	before, after := slices.Concat(sides[0], sides[2]), slices.Concat(sides[1], sides[2])
	borrowed := profilesOnlyIn(after, before)
	from, to = newInput(slices.Concat(before, borrowed)), newInput(slices.Concat(after, profilesOnlyIn(before, after)))
	// A fault in a profile that is new is no old one.
	from.findings = slices.DeleteFunc(from.findings, func(f finding) bool {
		return slices.ContainsFunc(borrowed, func(object *manifest.Object) bool { return object.String() == f.Object })
	})
	return from, to, nil
}

// profilesOnlyIn returns manifests, so that the other side merges a NamespacedCloudProfile with its own parent.
func profilesOnlyIn(side, other []*manifest.Object) []*manifest.Object {
	known := sets.New[string]()
	for _, object := range other {
		known.Insert(object.String())
	}
	return slices.DeleteFunc(slices.Clone(side), func(object *manifest.Object) bool {
		return !strings.HasSuffix(object.Kind, "CloudProfile") || known.Has(object.String())
	})
}

// planChange leaves in the inputs' findings only what stands in the change's way.
func planChange(from, to *input, providerNamespace string) ([]plan.Pool, error) {
	if len(from.shoots)+len(to.shoots) == 0 {
		return nil, errNoShoot
	}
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
	plans := []plan.Pool{}
	var err error
	compare := func(before, after *manifest.Object) {
		var old, updated *shoot
		if before != nil {
			delete(unmatched, before.String())
			old = from.resolve(before, providerNamespace, nil)
		}
		if after != nil {
			updated = to.admit(after, providerNamespace, old)
		}
		if old != nil && updated != nil && v1beta1helper.IsWorkerless(updated.stored) { // it has no pool to call broken
			for _, fault := range plan.DroppedVersions(old.side(), updated.side(), gardencorev1beta1.Worker{}) {
				to.findings.add(after, field.Forbidden(field.NewPath("spec", "kubernetes", "version"), fault))
			}
		}
		if len(from.findings)+len(to.findings) == 0 && err == nil {
			var pools []plan.Pool
			pools, err = plan.Pools(old.side(), updated.side())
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

// side returns nil for a Shoot that does not exist.
func (s *shoot) side() *plan.Shoot {
	if s == nil {
		return nil
	}
	return &plan.Shoot{File: s.object.File(), Stored: s.stored, Profile: s.profile, Resolved: s.resolved, Errs: s.errs}
}

func fillIn[K comparable, V any](into, from map[K]V) {
	for key, value := range from {
		if _, found := into[key]; !found {
			into[key] = value
		}
	}
}
