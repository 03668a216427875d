package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/fleet"
)

func drainPlanCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "drain-plan HOST...",
		Short: "Say what draining hosts does to the nodes on them",
		Long: `Says for each node on these hosts whether a drain migrates it, replaces it or waits, and why, which data volumes it
loses, and whether another host has room. It changes nothing. The exit code is 1 if a node finds no room.`,
		Example: "  gardener-kubevirt drain-plan host-17 host-18",
		Args:    cobra.MinimumNArgs(1),
	}
	target, output := clusterFlags(command), outputFlag(command, "text")
	command.RunE = func(command *cobra.Command, hosts []string) error {
		api, err := target.connect()
		if err != nil {
			return err
		}
		plan, err := fleet.PlanDrain(command.Context(), api, hosts, time.Now())
		if err != nil {
			return err
		}
		others, err := fleet.OtherVMsOn(command.Context(), api, hosts)
		if err != nil {
			return err
		}
		if output.isJSON() {
			err = printJSON(command.OutOrStdout(), struct {
				Nodes    []fleet.Evacuation `json:"nodes"`
				OtherVMs []fleet.OtherVM    `json:"otherVMs,omitempty"`
			}{plan, others})
		} else {
			rows := slices.Clone(plan)
			for _, vm := range others {
				rows = append(rows, fleet.Evacuation{
					Host: vm.Host, Name: vm.Namespace + "/" + vm.Name, Reason: vm.Reason + ", so its own evictionStrategy decides",
				})
			}
			err = printTable(command.OutOrStdout(), "HOST\tPROJECT\tSHOOT\tPOOL\tNAME\tACTION\tLOSES\tROOM\tWHY", rows,
				func(e fleet.Evacuation) []any {
					room := "yes"
					if e.Action == "" {
						room = ""
					} else if !e.HasRoom {
						room, e.Reason = "no", e.Reason+"; "+e.Obstacle
					}
					return []any{
						e.Host, e.Project, e.Shoot, e.Pool, e.Name, e.Action,
						strings.Join(e.LostDataVolumes, ","), room, e.Reason,
					}
				})
		}
		if err == nil && slices.ContainsFunc(plan, func(e fleet.Evacuation) bool { return !e.HasRoom }) {
			return errFindings
		}
		return err
	}
	return command
}
