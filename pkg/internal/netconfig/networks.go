// Package netconfig reads a shoot's networks: their CNI configs and their pools of static addresses.
package netconfig

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
)

// SharedNetworkRef returns a shared network as namespace/name. Multus looks for a bare name in the wrong namespace.
func SharedNetworkRef(network v1alpha1.SharedNetwork, providerNamespace string) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(network.Namespace, providerNamespace), Name: network.Name}
}

// Networks returns a shoot's Multus networks, sorted by name, as their order in the Shoot means nothing.
func Networks(config *v1alpha1.InfrastructureConfig, owner v1alpha1.Owner, providerNamespace string) []v1alpha1.NetworkStatus {
	var networks []v1alpha1.NetworkStatus
	for _, network := range config.Networks.SharedNetworks {
		networks = append(networks,
			v1alpha1.NetworkStatus{Name: SharedNetworkRef(network, providerNamespace).String(), Attachment: network.Attachment})
	}
	for _, network := range config.Networks.TenantNetworks {
		networks = append(networks, v1alpha1.NetworkStatus{
			AddressesMove: AddressesMove(network.Config),
			Name:          providerNamespace + "/" + naming.TenantNetworkName(owner, network.Name),
			SHA:           cniDigest(network.Config),
			Attachment:    network.Attachment,
		})
	}
	slices.SortStableFunc(networks, func(a, b v1alpha1.NetworkStatus) int { return cmp.Compare(a.Name, b.Name) })
	return networks
}

// IsTenantNetwork tells a tenant network from a shared one, whose configuration is not ours to hash.
func IsTenantNetwork(network v1alpha1.NetworkStatus) bool {
	return network.SHA != ""
}

// AddressingOf returns a network's addressing, with its type filled in.
func AddressingOf(attachment v1alpha1.Attachment) v1alpha1.Addressing {
	addressing := ptr.Deref(attachment.Addressing, v1alpha1.Addressing{})
	addressing.Type = cmp.Or(addressing.Type, v1alpha1.AddressingDHCP)
	return addressing
}

// IsSecondaryDHCP reports whether a guest asks for an address on a network whose routes and name servers it must ignore.
func IsSecondaryDHCP(network v1alpha1.NetworkStatus) bool {
	return !network.Default && AddressingOf(network.Attachment).Type == v1alpha1.AddressingDHCP
}

// Attached is a network of an InfrastructureConfig, of either kind, with its place in the Shoot.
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

// NodeNetwork returns the network that replaces the provider's pod network, or nil.
func NodeNetwork(networks []v1alpha1.NetworkStatus) *v1alpha1.NetworkStatus {
	if index := slices.IndexFunc(networks, func(network v1alpha1.NetworkStatus) bool { return network.Default }); index >= 0 {
		return &networks[index]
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

// SafeToMigrate reports whether all of a VM's addresses move with it. KubeVirt does not check that.
func SafeToMigrate(networks []v1alpha1.NetworkStatus) bool {
	return NodeNetwork(networks) != nil &&
		!slices.ContainsFunc(networks, func(network v1alpha1.NetworkStatus) bool { return !network.AddressesMove })
}

// MigrationLosesAddresses reports whether a migrated VM is known to keep an address that its CNI has freed.
func MigrationLosesAddresses(networks []v1alpha1.NetworkStatus) bool {
	return slices.ContainsFunc(networks, func(network v1alpha1.NetworkStatus) bool {
		return network.GivesAddresses || IsTenantNetwork(network) && !network.AddressesMove
	})
}
