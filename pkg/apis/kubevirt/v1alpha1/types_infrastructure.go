package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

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
	// SharedNetworks exist already, and are never changed.
	SharedNetworks []SharedNetwork `json:"sharedNetworks,omitempty"`
	// TenantNetworks live and die with the shoot.
	TenantNetworks []TenantNetwork `json:"tenantNetworks,omitempty"`
}

// SharedNetwork refers to a NetworkAttachmentDefinition in the provider cluster.
type SharedNetwork struct {
	// Name is the NetworkAttachmentDefinition's name.
	Name string `json:"name"`
	// Namespace is its namespace. Default: the provider namespace.
	Namespace string `json:"namespace,omitempty"`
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
}

// InfrastructureStatus is an Infrastructure's status.providerStatus.
//
// +kubebuilder:object:root=true
type InfrastructureStatus struct {
	metav1.TypeMeta `json:",inline"`

	// Networks are the shoot's Multus networks.
	Networks []NetworkStatus `json:"networks,omitempty"`
}

// NetworkStatus is what a VM needs to know of a network.
type NetworkStatus struct {
	// Name is the NetworkAttachmentDefinition, as `namespace/name`.
	Name string `json:"name"`
	// SHA is a digest of what a tenant network's CNI configuration means.
	SHA string `json:"sha,omitempty"`

	Attachment `json:",inline"`
}
