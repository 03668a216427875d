package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/fleet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

func orphansCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "orphans --garden-kubeconfig FILE [-A] [--delete UID...]",
		Short: "Find and remove what belongs to no Shoot of a garden",
		Long: `Lists what the provider cluster holds of shoots that a garden does not have; the exit code is 1 if there is any.
Those may be the living shoots of another garden, so --delete removes only the ones whose UIDs you name.`,
		Example: `  gardener-kubevirt orphans -A --garden-kubeconfig garden.kubeconfig
  gardener-kubevirt orphans -A --garden-kubeconfig garden.kubeconfig --delete 3f1c0b52-7a41-4c0e-9d57-0b6f1d2e8a90`,
	}
	flags := command.Flags()
	targets, output := severalClusterFlags(command), outputFlag(command, "text")
	targets.withNamespaceFlags(command)
	gardenPath := gardenFlag(command)
	utilruntime.Must(command.MarkFlagRequired(gardenFlagName))
	claimNamespaces := flags.StringSlice("claim-namespace", nil, "without -A, also look for claims of addresses there")
	remove := flags.Bool("delete", false, "delete all that is left of the shoots whose UIDs follow, but for their kept volumes")
	timeout := flags.Duration("timeout", 10*time.Minute, "how long to wait for the deletion")
	command.RunE = func(command *cobra.Command, uids []string) error {
		if *remove != (len(uids) > 0) {
			return errors.New("--delete and UIDs go together; without both, the command lists the UIDs")
		}
		garden, err := connectGarden(*gardenPath)
		if err != nil {
			return err
		}
		answers, failed, err := askEach(command.Context(), targets, func(ctx context.Context, api *providercluster.Client) ([]*fleet.Orphan, error) {
			return fleet.FindOrphans(ctx, api, garden, api.Namespace(), *claimNamespaces)
		})
		if err == nil && *remove {
			ctx, cancel := context.WithTimeout(command.Context(), *timeout)
			defer cancel()
			err = removeOrphans(ctx, answers, uids)
		}
		if err == nil {
			err = printOrphans(command.OutOrStdout(), output, answers, failed, *remove)
		}
		if err = errors.Join(err, failed.err()); err == nil && !*remove &&
			slices.ContainsFunc(answers, func(found clusterOrphans) bool { return len(found.value) > 0 }) {
			return errFindings
		}
		return err
	}
	return command
}

type clusterOrphans = answer[[]*fleet.Orphan]

// removeOrphans leaves in the answers the ones that it has removed. It removes none if any UID is not an orphan's.
func removeOrphans(ctx context.Context, answers []clusterOrphans, uids []string) (err error) {
	unknown := sets.New(uids...)
	for i, found := range answers {
		answers[i].value = slices.DeleteFunc(found.value, func(orphan *fleet.Orphan) bool { return !slices.Contains(uids, orphan.ShootUID) })
		for _, orphan := range answers[i].value {
			unknown.Delete(orphan.ShootUID)
		}
	}
	if len(unknown) > 0 {
		return fmt.Errorf("nothing is deleted, as %q is no orphan's UID: the garden has that Shoot, or nothing is left of it", sets.List(unknown)[0])
	}
	for _, found := range answers {
		for _, orphan := range found.value {
			err = errors.Join(err, orphan.Remove(ctx, found.api))
		}
	}
	return err
}

func printOrphans(to io.Writer, output *choice, answers []clusterOrphans, failed failures, areDeleted bool) error {
	orphans := together(answers, asIs, func(orphan **fleet.Orphan) *string { return &(*orphan).Context })
	if output.isJSON() {
		return printJSON(to, struct {
			Orphans  []*fleet.Orphan `json:"orphans"`
			Deleted  bool            `json:"deleted"`
			Failures failures        `json:"failures,omitempty"`
		}{orphans, areDeleted, failed})
	}
	header := "UID\tSHOOT\tNAMESPACES\tLEFT"
	if areDeleted {
		header = "UID\tSHOOT\tNAMESPACES\tDELETED"
	}
	return printContextTable(to, answers[0].context != "", header, orphans, func(orphan *fleet.Orphan) []any {
		namespaces, counts := sets.New[string](), map[string]int{}
		for _, object := range orphan.Objects {
			namespaces.Insert(object.Namespace)
			counts[object.Kind]++
		}
		var kinds []string
		for _, kind := range slices.Sorted(maps.Keys(counts)) {
			kinds = append(kinds, fmt.Sprint(counts[kind], " ", kind))
		}
		return []any{orphan.Context, orphan.ShootUID, orphan.TechnicalID, strings.Join(sets.List(namespaces), ","), strings.Join(kinds, ", ")}
	})
}
