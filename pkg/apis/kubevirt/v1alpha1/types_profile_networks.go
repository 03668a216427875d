package v1alpha1

// ProfileNetwork is a network that the operator offers.
type ProfileNetwork struct {
	// Name is what a Shoot picks it by.
	Name string `json:"name"`
	// Definition is its NetworkAttachmentDefinition.
	Definition DefinitionReference `json:"definition"`
	// Binding connects the guest: Bridge or SRIOV. Default: Bridge.
	Binding Binding `json:"binding,omitempty"`
	// BindingPlugin names one of KubeVirt's network binding plugins, instead of a binding.
	BindingPlugin string `json:"bindingPlugin,omitempty"`
	// Addressing configures the interface in the guest. Its gateway, name servers and search domains apply only where a
	// Shoot makes this its node network. Default: DHCP.
	Addressing *Addressing `json:"addressing,omitempty"`
	// ClaimNamespace is where static addresses are claimed, and so what they are unique in. Default: the provider namespace.
	ClaimNamespace string `json:"claimNamespace,omitempty"`
}

// DefinitionReference names a NetworkAttachmentDefinition.
type DefinitionReference struct {
	// Namespace is its namespace. Default: the provider namespace.
	Namespace string `json:"namespace,omitempty"`
	// Name is its name.
	Name string `json:"name"`
}

// PodNetwork describes the provider cluster's pod network.
type PodNetwork struct {
	// CIDR is its IPv4 range. It is the default of spec.networking.nodes for a Shoot whose nodes are on the pod network,
	// and that range must cover it.
	CIDR string `json:"cidr,omitempty"`
	// BindingPlugin names one of KubeVirt's network binding plugins, to use instead of its bridge binding.
	BindingPlugin string `json:"bindingPlugin,omitempty"`
	// KeepsAddresses says that the CNI keeps a migrating VM's address, as OVN-Kubernetes and Kube-OVN do.
	KeepsAddresses bool `json:"keepsAddresses,omitempty"`
	// BlockedCIDRs are ranges that nodes cannot connect to, apart from their own shoot's VMs, the cluster's DNS and Gardener's
	// Istio ingress. Default: cidr or, without it, the Shoot's spec.networking.nodes. An empty list blocks nothing.
	BlockedCIDRs []string `json:"blockedCIDRs,omitzero"`
	// AllowedNamespaces are those whose pods stay reachable in the blocked ranges.
	AllowedNamespaces []string `json:"allowedNamespaces,omitempty"`
}
