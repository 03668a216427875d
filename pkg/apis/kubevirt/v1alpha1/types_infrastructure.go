package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// InfrastructureConfig is a Shoot's spec.provider.infrastructureConfig.
//
// +kubebuilder:object:root=true
type InfrastructureConfig struct {
	metav1.TypeMeta `json:",inline"`

	// Networks are the networks of the shoot's VMs. Without any, they are on the provider's pod network alone.
	Networks NetworksConfig `json:"networks,omitzero"`
}

// NetworksConfig lists the Multus networks that every VM of a shoot joins.
type NetworksConfig struct {
	// Isolated lets in only the shoot's own VMs, and traffic to node ports. It has an effect only when the node
	// network is the provider's pod network. Default: true.
	Isolated *bool `json:"isolated,omitempty"`
	// ProfileNetworks are picked from those that the CloudProfile offers.
	ProfileNetworks []ProfileNetworkReference `json:"profileNetworks,omitempty"`
	// SharedNetworks exist already, and are never changed.
	SharedNetworks []SharedNetwork `json:"sharedNetworks,omitempty"`
	// TenantNetworks live and die with the shoot.
	TenantNetworks []TenantNetwork `json:"tenantNetworks,omitempty"`
	// IPv6 holds the second family's ranges of a dual-stack shoot, whose spec.networking has the IPv4 ones.
	// They cannot change while the shoot or one of its nodes is dual-stack.
	IPv6 *IPv6Ranges `json:"ipv6,omitempty"`
}

// IPv6Ranges are the IPv6 ranges of a dual-stack shoot.
type IPv6Ranges struct {
	// PodCIDR is the range of its pods.
	PodCIDR string `json:"podCIDR"`
	// ServiceCIDR is the range of its Services.
	ServiceCIDR string `json:"serviceCIDR"`
	// NodeCIDR must cover the node network. Default: the IPv6 subnet of a static one.
	NodeCIDR string `json:"nodeCIDR,omitempty"`
}

// ProfileNetworkReference picks one of the CloudProfile's networks.
type ProfileNetworkReference struct {
	// Name is the network's name in the CloudProfile.
	Name string `json:"name"`
	// Default makes this the node network, in place of the provider's pod network.
	Default bool `json:"default,omitempty"`
}

// SharedNetwork refers to a NetworkAttachmentDefinition in the provider cluster.
type SharedNetwork struct {
	// Name is the NetworkAttachmentDefinition's name.
	Name string `json:"name"`
	// Namespace is its namespace. Default: the provider namespace.
	Namespace string `json:"namespace,omitempty"`

	Attachment `json:",inline"`
}

// TenantNetwork becomes the NetworkAttachmentDefinition `<technical ID>-<name>`.
type TenantNetwork struct {
	// Name tells the shoot's networks apart.
	Name string `json:"name"`
	// Config is the CNI configuration, as JSON.
	Config string `json:"config"`

	Attachment `json:",inline"`
}

// Attachment says how VMs join a network.
type Attachment struct {
	// Default makes this the node network, in place of the provider's pod network. At most one network may say so.
	Default bool `json:"default,omitempty"`
	// Binding connects the guest: Bridge or SRIOV. Default: Bridge.
	Binding Binding `json:"binding,omitempty"`
	// BindingPlugin names one of KubeVirt's network binding plugins, instead of a binding.
	BindingPlugin string `json:"bindingPlugin,omitempty"`
	// Addressing configures the interface in the guest. Default: DHCP.
	Addressing *Addressing `json:"addressing,omitempty"`
}

// Binding is how a guest is connected to a network.
type Binding string

// The bindings.
const (
	BindingBridge Binding = "Bridge"
	BindingSRIOV  Binding = "SRIOV"
)

// AddressingType is where an interface gets its address.
type AddressingType string

// The types of addressing.
const (
	AddressingDHCP   AddressingType = "DHCP"
	AddressingStatic AddressingType = "Static"
	AddressingNone   AddressingType = "None"
)

// Addressing is an interface's configuration in the guest.
type Addressing struct {
	// Type is DHCP, Static or None. Default: DHCP.
	Type AddressingType `json:"type,omitempty"`
	// Subnet is the IPv4 or IPv6 subnet of static addresses.
	Subnet string `json:"subnet,omitempty"`
	// Ranges hold the static addresses. The subnet's own addresses, gateways and name servers in them are skipped.
	Ranges []AddressRange `json:"ranges,omitempty"`
	// Gateway is the default route of a static node network.
	Gateway string `json:"gateway,omitempty"`
	// IPv6 adds a static IPv6 address to that of an IPv4 subnet. On the node network, only a dual-stack shoot's VMs get it.
	IPv6 *IPv6Addressing `json:"ipv6,omitempty"`
	// Routes are further routes, of either family.
	Routes []Route `json:"routes,omitempty"`
	// Nameservers are addresses of DNS servers.
	Nameservers []string `json:"nameservers,omitempty"`
	// SearchDomains are DNS search domains.
	SearchDomains []string `json:"searchDomains,omitempty"`
	// MTU is the interface's MTU.
	MTU int32 `json:"mtu,omitempty"`
}

// IPv6Addressing is the second family of a static network.
type IPv6Addressing struct {
	// Subnet is the IPv6 subnet.
	Subnet string `json:"subnet"`
	// Ranges hold the static addresses.
	Ranges []AddressRange `json:"ranges,omitempty"`
	// Gateway is the IPv6 default route of a node network.
	Gateway string `json:"gateway,omitempty"`
}

// AddressRange is a run of addresses.
type AddressRange struct {
	// Start is the first address.
	Start string `json:"start"`
	// End is the last address.
	End string `json:"end"`
}

// Route is a route in the guest.
type Route struct {
	// To is the destination, as a CIDR.
	To string `json:"to"`
	// Via is the next hop. Without it, the destination is on the link.
	Via string `json:"via,omitempty"`
}

// InfrastructureStatus is an Infrastructure's status.providerStatus.
//
// +kubebuilder:object:root=true
type InfrastructureStatus struct {
	metav1.TypeMeta `json:",inline"`

	// Networks are the shoot's Multus networks.
	Networks []NetworkStatus `json:"networks,omitempty"`
	// Location is where the shoot's objects are.
	Location Location `json:"location,omitzero"`
	// ClaimNamespaces are the namespaces beside its own in which the shoot may have claims of addresses.
	ClaimNamespaces []string `json:"claimNamespaces,omitempty"`
}

// Location identifies a namespace of a provider cluster. Credentials that lead elsewhere are refused.
type Location struct {
	// Server is the API server's URL.
	Server string `json:"server"`
	// Namespace is the provider namespace.
	Namespace string `json:"namespace"`
	// NamespaceUID recognises the cluster under another URL.
	NamespaceUID string `json:"namespaceUID"`
}

// NetworkStatus is what a VM needs to know of a network.
type NetworkStatus struct {
	// Name is the NetworkAttachmentDefinition, as `namespace/name`.
	Name string `json:"name"`
	// SHA is a digest of what a tenant network's CNI configuration means.
	SHA string `json:"sha,omitempty"`
	// ProfileNetwork is the network's name in the CloudProfile, if it is from there.
	ProfileNetwork string `json:"profileNetwork,omitempty"`
	// ForPools says that only the pools that pick it join it.
	ForPools bool `json:"forPools,omitempty"`
	// ClaimNamespace is where its static addresses are claimed. Default: the provider namespace.
	ClaimNamespace string `json:"claimNamespace,omitempty"`
	// FormerClaimNamespaces still hold claims of its addresses. Until all of those have moved, a new address is claimed there too.
	FormerClaimNamespaces []string `json:"formerClaimNamespaces,omitempty"`
	// AddressesMove says that a migrating guest is known to keep its address: the CNI hands out none, or keeps them.
	AddressesMove bool `json:"addressesMove,omitempty"`
	// GivesAddresses says that a shared network's CNI is known to hand out addresses. If its config cannot be read,
	// neither is set.
	GivesAddresses bool `json:"givesAddresses,omitempty"`

	Attachment `json:",inline"`
}
