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
	target, output := clusterFlags(command).withNamespaceFlags(command), outputFlag(command, "text")
	gardenPath := gardenFlag(command)
	utilruntime.Must(command.MarkFlagRequired(gardenFlagName))
	claimNamespaces := flags.StringSlice("claim-namespace", nil, "without -A, also look for claims of addresses there")
	remove := flags.Bool("delete", false, "delete all that is left of the shoots whose UIDs follow, but for their kept volumes")
	timeout := flags.Duration("timeout", 10*time.Minute, "how long to wait for the deletion")
	command.RunE = func(command *cobra.Command, uids []string) error {
		if *remove != (len(uids) > 0) {
			return errors.New("--delete and UIDs go together; without both, the command lists the UIDs")
		}
		api, providerErr := target.connect()
		garden, gardenErr := connectGarden(*gardenPath)
		if err := errors.Join(providerErr, gardenErr); err != nil {
			return err
		}
		orphans, err := fleet.FindOrphans(command.Context(), api, garden, api.Namespace(), *claimNamespaces)
		if err == nil && *remove {
			ctx, cancel := context.WithTimeout(command.Context(), *timeout)
			defer cancel()
			orphans, err = removeOrphans(ctx, api, orphans, uids)
		}
		if err == nil {
			err = printOrphans(command.OutOrStdout(), output, orphans, *remove)
		}
		if err == nil && !*remove && len(orphans) > 0 {
			return errFindings
		}
		return err
	}
	return command
}

// removeOrphans returns the ones that it has removed. It removes none if any UID is not an orphan's.
func removeOrphans(ctx context.Context, api *providercluster.Client, orphans []*fleet.Orphan, uids []string) ([]*fleet.Orphan, error) {
	for _, uid := range uids {
		if !slices.ContainsFunc(orphans, func(orphan *fleet.Orphan) bool { return orphan.ShootUID == uid }) {
			return nil, fmt.Errorf(
				"nothing is deleted, as %q is no orphan's UID: the garden has that Shoot, or nothing is left of it", uid)
		}
	}
	orphans = slices.DeleteFunc(orphans, func(orphan *fleet.Orphan) bool { return !slices.Contains(uids, orphan.ShootUID) })
	var err error
	for _, orphan := range orphans {
		err = errors.Join(err, orphan.Remove(ctx, api))
	}
	return orphans, err
}

func printOrphans(to io.Writer, output *choice, orphans []*fleet.Orphan, areDeleted bool) error {
	if output.isJSON() {
		return printJSON(to, struct {
			Orphans []*fleet.Orphan `json:"orphans"`
			Deleted bool            `json:"deleted"`
		}{orphans, areDeleted})
	}
	header := "UID\tSHOOT\tNAMESPACES\tLEFT"
	if areDeleted {
		header = "UID\tSHOOT\tNAMESPACES\tDELETED"
	}
	return printTable(to, header, orphans, func(orphan *fleet.Orphan) []any {
		namespaces, counts := sets.New[string](), map[string]int{}
		for _, object := range orphan.Objects {
			namespaces.Insert(object.Namespace)
			counts[object.Kind]++
		}
		var kinds []string
		for _, kind := range slices.Sorted(maps.Keys(counts)) {
			kinds = append(kinds, fmt.Sprint(counts[kind], " ", kind))
		}
		return []any{orphan.ShootUID, orphan.TechnicalID, strings.Join(sets.List(namespaces), ","), strings.Join(kinds, ", ")}
	})
}
