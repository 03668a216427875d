package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/fleet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/tenant"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

func machinesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "machines [-A] [--sum]",
		Short:   "List the shoots' nodes in the provider cluster",
		Long:    "Lists each node's project, shoot, pool, host, addresses, size and state, with the reason if it is stuck.\nA team's VMs that are no nodes come last.",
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
		}
		others, err := otherVMsOfTeams(command.Context(), api, machines)
		if err != nil {
			return err
		}
		if output.isJSON() {
			return printJSON(command.OutOrStdout(), struct {
				Machines []fleet.Machine `json:"machines"`
				OtherVMs []fleet.OtherVM `json:"otherVMs,omitempty"`
			}{machines, others})
		}
		for _, vm := range others {
			machines = append(machines, fleet.Machine{
				Identity: fleet.Identity{Namespace: vm.Namespace}, Name: vm.Name, Host: vm.Host, Size: vm.Size, State: vm.State, Reason: vm.Reason,
			})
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

// otherVMsOfTeams leaves out, with -A, the namespaces that are no team's.
func otherVMsOfTeams(ctx context.Context, api *providercluster.Client, machines []fleet.Machine) ([]fleet.OtherVM, error) {
	others, err := fleet.OtherVMs(ctx, api, api.Namespace())
	if err != nil || len(others) == 0 || api.Namespace() != "" {
		return others, err
	}
	roles, err := tenant.Namespaces(ctx, api)
	if err != nil && errorclass.Of(err) != errorclass.Unauthorized { // then the nodes tell of most teams
		return nil, err
	}
	teams := sets.KeySet(roles)
	for _, machine := range machines {
		teams.Insert(machine.Namespace)
	}
	return slices.DeleteFunc(others, func(vm fleet.OtherVM) bool { return !teams.Has(vm.Namespace) }), nil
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
