package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/fleet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

func machinesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "machines [-A] [--sum]",
		Short:   "List the shoots' nodes in the provider cluster",
		Long:    "Lists each node's project, shoot, pool, host, addresses, size and state, with the reason if it is stuck.",
		Example: "  gardener-kubevirt machines -A --sum",
		Args:    cobra.NoArgs,
	}
	target, output := clusterFlags(command).withNamespaceFlags(command), outputFlag(command, "text")
	sum := command.Flags().Bool("sum", false, "add them up per shoot, with its volumes and load balancers")
	command.RunE = func(command *cobra.Command, _ []string) error {
		api, err := target.connect()
		if err != nil {
			return err
		}
		machines, err := fleet.Machines(command.Context(), api, api.Namespace(), time.Now())
		switch {
		case err != nil:
			return err
		case *sum:
			return printSums(command, api, machines, output)
		case output.isJSON():
			return printJSON(command.OutOrStdout(), struct {
				Machines []fleet.Machine `json:"machines"`
			}{machines})
		}
		return printTable(command.OutOrStdout(),
			"NAMESPACE\tPROJECT\tSHOOT\tPOOL\tNAME\tHOST\tADDRESSES\tCPUS\tMEMORY\tGPUS\tSTATE\tWHY",
			machines, func(m fleet.Machine) []any {
				var addresses []string
				for _, address := range m.Addresses {
					addresses = append(addresses, address.String())
				}
				return []any{
					m.Namespace, m.Project, m.Shoot, m.Pool, m.Name, m.Host, strings.Join(addresses, ","),
					m.CPUs, &m.Memory, m.GPUs, m.State, m.Reason,
				}
			})
	}
	return command
}

func printSums(command *cobra.Command, api *providercluster.Client, machines []fleet.Machine, output *choice) error {
	sums, err := fleet.Sums(command.Context(), api, api.Namespace(), machines)
	if err != nil {
		return err
	}
	if output.isJSON() {
		return printJSON(command.OutOrStdout(), struct {
			Shoots []*fleet.Sum `json:"shoots"`
		}{sums})
	}
	return printTable(command.OutOrStdout(),
		"NAMESPACE\tPROJECT\tSHOOT\tNODES\tCPUS\tMEMORY\tGPUS\tVOLUMES\tSTORAGE\tLOAD-BALANCERS",
		sums, func(s *fleet.Sum) []any {
			return []any{
				s.Namespace, s.Project, s.Shoot, s.Nodes, s.CPUs, &s.Memory, s.GPUs, s.Volumes, &s.Storage, s.LoadBalancers,
			}
		})
}
