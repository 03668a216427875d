package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/validation"
)

// What can happen to a pool.
const (
	actionKeep   = "Keep"
	actionRoll   = "Roll"
	actionAdd    = "Add"
	actionRemove = "Remove"
)

// poolPlan's JSON form is part of the command's interface.
type poolPlan struct {
	Shoot   string   `json:"shoot"`
	Name    string   `json:"name"`
	Action  string   `json:"action"`
	Reasons []string `json:"reasons"`
}

func planCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan --from FILE... --to FILE...",
		Short: "Say which pools a change replaces",
		Long: `Says for each pool whether a change keeps, rolls, adds or removes its machines, and why, without a cluster.
A profile that only one side has serves both. The exit code is 0 whatever the plan, unless admission would refuse the change.`,
		Example: "  kubectl get shoot demo -o yaml | gardener-kubevirt plan --from - --to shoot.yaml --to cloudprofile.yaml",
		Args:    cobra.NoArgs,
	}
	fromPaths, toPaths := filesFlag(command, "from", "", "the manifests as they are"),
		filesFlag(command, "to", "", "the manifests as they will be")
	providerNamespace, output := namespaceFlag(command), outputFlag(command, "text")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if slices.Contains(*fromPaths, "-") && slices.Contains(*toPaths, "-") {
			return errors.New("only one of --from and --to can read standard input")
		}
		from, fromErr := readInput(command, *fromPaths)
		to, toErr := readInput(command, *toPaths)
		if err := errors.Join(fromErr, toErr); err != nil {
			return err
		}
		plans, err := plan(from, to, providerNamespace.String())
		if err := cmp.Or(append(from.findings, to.findings...).refuse(command), err); err != nil {
			return err
		}

		if output.isJSON() {
			return printJSON(command.OutOrStdout(), struct {
				Pools []poolPlan `json:"pools"`
			}{plans})
		}
		table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "SHOOT\tPOOL\tACTION\tWHY")
		for _, p := range plans {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", p.Shoot, p.Name, p.Action,
				cmp.Or(strings.Join(p.Reasons, "; "), "nothing that replaces machines changes"))
		}
		return table.Flush()
	}
	return command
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

// refusals returns what admission would say to the Shoot as an update of old, or with old nil, as a new one.
func (s *shoot) refusals(old *shoot) field.ErrorList {
	if old == nil {
		return s.errs
	}
	return append(validation.ShootUpdate(s.stored, old.stored, s.profile, s.resolved.Namespace),
		setNodeAgentNames(s.resolved, s.stored)...)
}

// planShoot takes nil for a Shoot that does not exist on one side.
func planShoot(old, updated *shoot) ([]poolPlan, error) {
	var plans []poolPlan
	add := func(s *shoot, pool, action string, reasons ...string) {
		name := strings.TrimPrefix(s.stored.Namespace+"/"+s.stored.Name, "/")
		plans = append(plans, poolPlan{Shoot: name, Name: pool, Action: action, Reasons: append([]string{}, reasons...)})
	}
	for _, name := range updated.poolNames() {
		if !slices.Contains(old.poolNames(), name) {
			add(updated, name, actionAdd, "the pool is new")
			continue
		}
		reasons, err := rollReasons(old, updated, name)
		if err != nil {
			return nil, err
		}
		if len(reasons) > 0 {
			add(updated, name, actionRoll, reasons...)
		} else {
			add(updated, name, actionKeep)
		}
	}
	for _, name := range old.poolNames() {
		if !slices.Contains(updated.poolNames(), name) {
			add(old, name, actionRemove, "the pool is gone")
		}
	}
	return plans, nil
}

func (s *shoot) poolNames() (names []string) {
	if s != nil {
		for _, pool := range s.stored.Spec.Provider.Workers {
			names = append(names, pool.Name)
		}
	}
	return names
}
