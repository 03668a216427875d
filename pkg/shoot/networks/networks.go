// Package networks reads a shoot's networks from its InfrastructureConfig and its CloudProfile.
package networks

import (
	"cmp"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/cni"
)

// SharedNetworkRef returns a shared network as namespace/name. Multus looks for a bare name in the wrong namespace.
func SharedNetworkRef(network v1alpha1.SharedNetwork, providerNamespace string) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(network.Namespace, providerNamespace), Name: network.Name}
}

// Networks returns a shoot's Multus networks, sorted by name, as their order in the Shoot means nothing.
// One that is not among the offered ones has no Name.
func Networks(
	config *v1alpha1.InfrastructureConfig, offered []v1alpha1.ProfileNetwork, owner v1alpha1.Owner, providerNamespace string,
) []v1alpha1.NetworkStatus {
	var networks []v1alpha1.NetworkStatus
	for _, picked := range config.Networks.ProfileNetworks {
		networks = append(networks, Pick(picked, offered, providerNamespace))
	}
	for _, network := range config.Networks.SharedNetworks {
		networks = append(networks,
			v1alpha1.NetworkStatus{Name: SharedNetworkRef(network, providerNamespace).String(), Attachment: network.Attachment})
	}
	for _, network := range config.Networks.TenantNetworks {
		networks = append(networks, v1alpha1.NetworkStatus{
			AddressesMove: cni.AddressesMove(network.Config),
			Name:          providerNamespace + "/" + naming.TenantNetworkName(owner, network.Name),
			SHA:           cni.Digest(network.Config),
			Attachment:    network.Attachment,
		})
	}
	SortNetworks(networks)
	return networks
}

// SortNetworks sorts networks by name.
func SortNetworks(networks []v1alpha1.NetworkStatus) {
	slices.SortStableFunc(networks, func(a, b v1alpha1.NetworkStatus) int { return cmp.Compare(a.Name, b.Name) })
}

// Pick returns an offered network as a shoot uses it. It has no Name if it is not offered.
func Pick(
	picked v1alpha1.ProfileNetworkReference, offered []v1alpha1.ProfileNetwork, providerNamespace string,
) v1alpha1.NetworkStatus {
	status := v1alpha1.NetworkStatus{ProfileNetwork: picked.Name, Attachment: v1alpha1.Attachment{Default: picked.Default}}
	if index := slices.IndexFunc(offered, func(n v1alpha1.ProfileNetwork) bool { return n.Name == picked.Name }); index >= 0 {
		network := offered[index]
		status.Name = cmp.Or(network.Definition.Namespace, providerNamespace) + "/" + network.Definition.Name
		status.Binding, status.BindingPlugin, status.Addressing = network.Binding, network.BindingPlugin, network.Addressing
		status.ClaimNamespace = network.ClaimNamespace
	}
	return status
}

// Choice returns what the Shoot says of a network. The rest is found out, or is the CloudProfile's.
func Choice(network v1alpha1.NetworkStatus) v1alpha1.NetworkStatus {
	if network.ProfileNetwork != "" {
		return v1alpha1.NetworkStatus{
			ProfileNetwork: network.ProfileNetwork, Attachment: v1alpha1.Attachment{Default: network.Default},
		}
	}
	return v1alpha1.NetworkStatus{Name: network.Name, SHA: network.SHA, Attachment: *network.Attachment.DeepCopy()}
}

// GuestAddressing returns what a guest sets on a network. An offered network's gateway and DNS are for its use as node network.
func GuestAddressing(network v1alpha1.NetworkStatus) v1alpha1.Addressing {
	addressing := network.EffectiveAddressing()
	if network.ProfileNetwork != "" && !network.Default {
		addressing.Gateway, addressing.Nameservers, addressing.SearchDomains = "", nil, nil
		if second := addressing.IPv6; second != nil {
			addressing.IPv6 = &v1alpha1.IPv6Addressing{Subnet: second.Subnet, Ranges: second.Ranges}
		}
		addressing.Routes = slices.DeleteFunc(slices.Clone(addressing.Routes), func(route v1alpha1.Route) bool {
			return strings.HasSuffix(route.To, "/0")
		})
	}
	return addressing
}

// Definition returns the name of a network's NetworkAttachmentDefinition.
func Definition(network v1alpha1.NetworkStatus) types.NamespacedName {
	namespace, name, _ := strings.Cut(network.Name, "/")
	return types.NamespacedName{Namespace: namespace, Name: name}
}

// IsTenantNetwork tells a tenant network from a shared one, whose configuration is not ours to hash.
func IsTenantNetwork(network v1alpha1.NetworkStatus) bool {
	return network.SHA != ""
}

// IsSecondaryDHCP reports whether a guest asks for an address on a network whose routes and name servers it must ignore.
func IsSecondaryDHCP(network v1alpha1.NetworkStatus) bool {
	return !network.Default && network.EffectiveAddressing().Type == v1alpha1.AddressingDHCP
}

// Attached is a network of an InfrastructureConfig, of any kind, with its place in the Shoot.
type Attached struct {
	v1alpha1.Attachment
	Path *field.Path
}

// InfrastructurePath is where a Shoot has its InfrastructureConfig.
func InfrastructurePath() *field.Path {
	return field.NewPath("spec", "provider", "infrastructureConfig")
}

// Attachments returns the shared networks, then the tenant networks.
func Attachments(config *v1alpha1.InfrastructureConfig) []Attached {
	var all []Attached
	for i, network := range config.Networks.SharedNetworks {
		all = append(all, Attached{network.Attachment, InfrastructurePath().Child("networks", "sharedNetworks").Index(i)})
	}
	for i, network := range config.Networks.TenantNetworks {
		all = append(all, Attached{network.Attachment, InfrastructurePath().Child("networks", "tenantNetworks").Index(i)})
	}
	return all
}

// PathOf returns the place of an offered or shared network in the Shoot.
func PathOf(
	network v1alpha1.NetworkStatus, config *v1alpha1.InfrastructureConfig, workers []gardencorev1beta1.Worker, providerNamespace string,
) *field.Path {
	if network.ForPools {
		return pathInPools(network.ProfileNetwork, workers)
	}
	path := InfrastructurePath().Child("networks")
	if network.ProfileNetwork != "" {
		return path.Child("profileNetworks").Index(slices.IndexFunc(config.Networks.ProfileNetworks,
			func(picked v1alpha1.ProfileNetworkReference) bool { return picked.Name == network.ProfileNetwork }))
	}
	return path.Child("sharedNetworks").Index(slices.IndexFunc(config.Networks.SharedNetworks,
		func(shared v1alpha1.SharedNetwork) bool {
			return SharedNetworkRef(shared, providerNamespace) == Definition(network)
		}))
}

// NodeNetwork returns the network that replaces the provider's pod network, or nil.
func NodeNetwork(networks []v1alpha1.NetworkStatus) *v1alpha1.NetworkStatus {
	if index := slices.IndexFunc(networks, func(network v1alpha1.NetworkStatus) bool { return network.Default }); index >= 0 {
		return &networks[index]
	}
	return nil
}

// NodeAttachment is NodeNetwork for a config that has not been validated.
func NodeAttachment(config *v1alpha1.InfrastructureConfig, offered []v1alpha1.ProfileNetwork) *v1alpha1.Attachment {
	for _, picked := range config.Networks.ProfileNetworks {
		if picked.Default {
			return new(Pick(picked, offered, "").Attachment)
		}
	}
	for _, network := range Attachments(config) {
		if network.Default {
			return &network.Attachment
		}
	}
	return nil
}

// DefaultDNSPolicy returns the policy of a pool that sets none. Off the pod network, the provider's cluster DNS is out of reach.
func DefaultDNSPolicy(networks []v1alpha1.NetworkStatus) corev1.DNSPolicy {
	if NodeNetwork(networks) != nil {
		return corev1.DNSDefault
	}
	return corev1.DNSClusterFirst
}

// AddressesMove reports whether a migrated VM keeps its addresses on all of these networks, and whether that is known.
// KubeVirt does not check it.
func AddressesMove(networks []v1alpha1.NetworkStatus) (move, known bool) {
	move = !slices.ContainsFunc(networks, func(network v1alpha1.NetworkStatus) bool { return !network.AddressesMove })
	return move, move || MigrationLosesAddresses(networks)
}

// LosesPodAddress reports whether a migrated VM would lose its address on the provider's pod network.
func LosesPodAddress(networks []v1alpha1.NetworkStatus, podNetwork v1alpha1.PodNetwork) bool {
	return NodeNetwork(networks) == nil && !podNetwork.KeepsAddresses
}

// MigrationLosesAddresses reports whether a migrated VM is known to keep an address that its CNI has freed.
func MigrationLosesAddresses(networks []v1alpha1.NetworkStatus) bool {
	return slices.ContainsFunc(networks, func(network v1alpha1.NetworkStatus) bool {
		return !network.AddressesMove && (network.GivesAddresses || IsTenantNetwork(network))
	})
}
