package pool

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	extensionsworker "github.com/gardener/gardener/extensions/pkg/controller/worker"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// Trait is one aspect of what a pool's VMs are. A change of its value replaces them.
type Trait struct {
	// Name is the trait in words for the shoot's owner.
	Name string
	// Value is empty for a trait that the pool does not have.
	Value string
}

// Traits returns what replaces a pool's machines beside Gardener's own reasons.
// Nothing from the CloudProfile is among them: its owner must not be able to replace another's nodes.
//
// The values for an existing pool must never change, or an upgrade replaces nodes.
func Traits(pool *shootpkg.Pool, networks []v1alpha1.NetworkStatus) ([]Trait, error) {
	var volumes []string
	for _, disk := range pool.Disks[1:] {
		index := slices.IndexFunc(pool.DataVolumes, func(volume extensionsv1alpha1.DataVolume) bool {
			return volume.Name == disk.Name
		})
		volumes = append(volumes,
			fmt.Sprintf("%q %q %d", disk.Name, ptr.Deref(pool.DataVolumes[index].Type, ""), disk.Size.Value()))
	}

	config := normalConfig(pool, networks)
	config.DisablePreAllocatedDataVolumes, config.HostMaintenance, config.Placement, config.NodeTemplate = false, "", nil, nil
	config.Networks = nil // they are among the others, so a network can move between the shoot and a pool
	configJSON, err := json.Marshal(config)
	if err != nil {
		return nil, err
	}

	var meanings []string
	for _, network := range networks {
		meaning, err := json.Marshal(networkMeaning(network))
		if err != nil {
			return nil, err
		}
		meanings = append(meanings, string(meaning))
	}
	slices.Sort(meanings)

	return []Trait{
		{"dataVolumes", strings.Join(volumes, "\n")},
		{"providerConfig", string(configJSON)},
		{"networks", strings.Join(meanings, "\n")},
	}, nil
}

// networkMeaning leaves out the address ranges, written-out defaults, and how addresses are spelt. It also leaves out
// the node network's second family, as Gardener has a shoot's owner decide when a migration to dual-stack replaces the nodes.
func networkMeaning(network v1alpha1.NetworkStatus) v1alpha1.NetworkStatus {
	meaning := shootnetworks.Choice(shootnetworks.WithoutSecondFamily(network))
	if meaning.Binding == v1alpha1.BindingBridge {
		meaning.Binding = ""
	}
	if addressing := meaning.Addressing; addressing != nil {
		if addressing.Type == v1alpha1.AddressingDHCP {
			addressing.Type = ""
		}
		addressing.Ranges, addressing.Subnet, addressing.Gateway = nil,
			normalAddress(addressing.Subnet), normalAddress(addressing.Gateway)
		if second := addressing.IPv6; second != nil {
			addressing.IPv6 = &v1alpha1.IPv6Addressing{Subnet: normalAddress(second.Subnet)}
		}
		for i, server := range addressing.Nameservers {
			addressing.Nameservers[i] = normalAddress(server)
		}
		for i, route := range addressing.Routes {
			addressing.Routes[i] = v1alpha1.Route{To: normalAddress(route.To), Via: normalAddress(route.Via)}
		}
		slices.SortFunc(addressing.Routes, func(a, b v1alpha1.Route) int {
			return cmp.Or(cmp.Compare(a.To, b.To), cmp.Compare(a.Via, b.Via))
		})
		meaning.Addressing = unlessEmpty(addressing)
	}
	return meaning
}

// normalAddress gives an address or a CIDR its canonical spelling; IPv6 has many.
func normalAddress(text string) string {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return prefix.String()
	}
	if address, err := netip.ParseAddr(text); err == nil {
		return address.String()
	}
	return text
}

// Hash ends the names of a pool's MachineClasses. When it changes, the pool rolls.
func Hash(pool *shootpkg.Pool, networks []v1alpha1.NetworkStatus) (string, error) {
	traits, err := Traits(pool, networks)
	if err != nil {
		return "", err
	}
	var data []string
	for _, trait := range traits {
		// Absent traits stay out, so that a new kind of trait does not roll the pools that lack it.
		if trait.Value != "" {
			data = append(data, trait.Name+"="+trait.Value)
		}
	}
	// The Cluster is read only for in-place updates, which validation refuses.
	return extensionsworker.WorkerPoolHash(pool.WorkerPool, nil, data, nil)
}
