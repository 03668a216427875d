package cli

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
)

// maxRenderedVMs is twice the number of nodes that Kubernetes supports.
const maxRenderedVMs = 10_000

func renderCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "render -f FILE...",
		Short: "Print the objects that a Shoot gets in the provider cluster",
		Long: `Prints the objects that each Shoot gets in the provider cluster, without a cluster: each pool at its minimum, but at
least one VM per zone. Machine names and what follows from them are examples, and user data is left out.`,
		Example: "  gardener-kubevirt render -f cloudprofile.yaml -f shoot.yaml --provider-namespace tenant",
		Args:    cobra.NoArgs,
	}
	paths, providerNamespace, output := filesFlag(command, "filename", "f",
		"the manifests"), namespaceFlag(command), outputFlag(command, "yaml")
	command.RunE = func(command *cobra.Command, _ []string) error {
		in, err := readInput(command, *paths)
		if err != nil {
			return err
		}
		shoots, err := in.validShoots(command, providerNamespace.String())
		if err != nil {
			return err
		}
		var list []runtime.Object
		emit := func(object runtime.Object) error {
			if output.isJSON() {
				list = append(list, object)
				return nil
			}
			return printObjects(command.OutOrStdout(), output, object)
		}
		for _, s := range shoots {
			if err := render(s, emit); err != nil {
				return fmt.Errorf("%s: %w", s.object, err)
			}
		}
		return printObjects(command.OutOrStdout(), output, list...)
	}
	return command
}

func render(s *shoot, emit func(runtime.Object) error) error {
	if len(s.resolved.Pools) == 0 {
		return nil
	}
	zones, err := desiredpool.Zones(s.resolved)
	if err != nil {
		return err
	}
	total := 0
	for _, zone := range zones {
		total += int(max(zone.Deployment.Minimum, 1))
	}
	if total > maxRenderedVMs {
		return fmt.Errorf("its pools start with %d VMs, and at most %d are rendered", total, maxRenderedVMs)
	}

	for _, object := range desiredpool.SharedObjects(s.resolved) {
		err = errors.Join(err, emit(object))
	}
	free := ipam.Pools(s.resolved.AllNetworks())
	for _, zone := range zones {
		for i := int32(0); i < max(zone.Deployment.Minimum, 1) && err == nil; i++ {
			machine := desiredmachine.Machine{
				Class: zone.Spec, Namespace: s.resolved.Namespace, Name: fmt.Sprintf("%s-%05d", zone.Deployment.ClassName, i+1),
			}
			err = renderMachine(machine, free, emit)
		}
	}
	return err
}

// renderMachine takes the machine's static addresses out of free.
func renderMachine(machine desiredmachine.Machine, free []ipam.Pool, emit func(runtime.Object) error) error {
	addresses := map[string][]netip.Addr{}
	for i, pool := range free {
		if !slices.ContainsFunc(machine.Class.Networks, func(network v1alpha1.NetworkStatus) bool { return network.Name == pool.Network }) {
			continue
		}
		var address netip.Addr
		if address, free[i] = pool.TakeFirst(); !address.IsValid() {
			return fmt.Errorf("network %s has too few addresses for a VM in every zone", pool.Network)
		}
		addresses[pool.Network] = append(addresses[pool.Network], address)
		if err := emit(machine.AddressClaim(pool.Network, address)); err != nil {
			return err
		}
	}
	secret, err := machine.BootSecret(nil, addresses)
	if err != nil {
		return err
	}
	secret.StringData = map[string]string{}
	for key, content := range secret.Data {
		if key != bootdata.UserDataKey {
			secret.StringData[key] = string(content)
		}
	}
	secret.Data = nil
	vm := machine.VM()
	naming.LabelAddresses(vm, addresses)
	return errors.Join(emit(secret), emit(vm))
}
