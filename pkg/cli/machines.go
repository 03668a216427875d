package cli

import (
	"context"
	"errors"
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
	targets, output := severalClusterFlags(command), outputFlag(command, "text")
	targets.withNamespaceFlags(command)
	sum := command.Flags().Bool("sum", false, "add them up per shoot, with its volumes and load balancers")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *sum {
			return printSums(command, targets, output)
		}
		return printMachines(command, targets, output)
	}
	return command
}

// clusterVMs is what the command prints as JSON.
type clusterVMs struct {
	Machines []fleet.Machine `json:"machines"`
	OtherVMs []fleet.OtherVM `json:"otherVMs,omitempty"`
	Failures failures        `json:"failures,omitempty"`
}

func printMachines(command *cobra.Command, targets *clusters, output *choice) error {
	answers, failed, err := askEach(command.Context(), targets, func(ctx context.Context, api *providercluster.Client) (vms clusterVMs, err error) {
		if vms.Machines, err = fleet.Machines(ctx, api, api.Namespace(), time.Now()); err == nil {
			vms.OtherVMs, err = otherVMsOfTeams(ctx, api, vms.Machines)
		}
		return vms, err
	})
	if err != nil {
		return err
	}
	machines := together(answers, func(vms clusterVMs) []fleet.Machine { return vms.Machines }, func(m *fleet.Machine) *string { return &m.Context })
	others := together(answers, func(vms clusterVMs) []fleet.OtherVM { return vms.OtherVMs }, func(vm *fleet.OtherVM) *string { return &vm.Context })
	if output.isJSON() {
		return errors.Join(printJSON(command.OutOrStdout(), clusterVMs{machines, others, failed}), failed.err())
	}
	for _, vm := range others {
		machines = append(machines, fleet.Machine{
			Identity: fleet.Identity{Context: vm.Context, Namespace: vm.Namespace},
			Name:     vm.Name, Host: vm.Host, Size: vm.Size, State: vm.State, Reason: vm.Reason,
		})
	}
	return errors.Join(printContextTable(command.OutOrStdout(), answers[0].context != "",
		"NAMESPACE\tPROJECT\tSHOOT\tPOOL\tNAME\tHOST\tADDRESSES\tCPUS\tMEMORY\tGPUS\tSTATE\tWHY", machines, machineCells), failed.err())
}

func machineCells(m fleet.Machine) []any {
	var addresses []string
	for _, address := range m.Addresses {
		addresses = append(addresses, address.String())
	}
	return []any{
		m.Context, m.Namespace, m.Project, m.Shoot, m.Pool, m.Name, m.Host, strings.Join(addresses, ","),
		m.CPUs, &m.Memory, m.GPUs, m.State, m.Reason,
	}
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

func printSums(command *cobra.Command, targets *clusters, output *choice) error {
	answers, failed, err := askEach(command.Context(), targets, func(ctx context.Context, api *providercluster.Client) ([]*fleet.Sum, error) {
		machines, err := fleet.Machines(ctx, api, api.Namespace(), time.Now())
		if err != nil {
			return nil, err
		}
		return fleet.Sums(ctx, api, api.Namespace(), machines)
	})
	if err != nil {
		return err
	}
	sums := together(answers, asIs, func(sum **fleet.Sum) *string { return &(*sum).Context })
	if output.isJSON() {
		return errors.Join(printJSON(command.OutOrStdout(), struct {
			Shoots   []*fleet.Sum `json:"shoots"`
			Failures failures     `json:"failures,omitempty"`
		}{sums, failed}), failed.err())
	}
	return errors.Join(printContextTable(command.OutOrStdout(), answers[0].context != "",
		"NAMESPACE\tPROJECT\tSHOOT\tNODES\tCPUS\tMEMORY\tGPUS\tVOLUMES\tSTORAGE\tLOAD-BALANCERS",
		sums, func(s *fleet.Sum) []any {
			return []any{
				s.Context, s.Namespace, s.Project, s.Shoot, s.Nodes, s.CPUs, &s.Memory, s.GPUs, s.Volumes, &s.Storage, s.LoadBalancers,
			}
		}), failed.err())
}
