package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// WorkloadIdentityConfig is a WorkloadIdentity's spec.targetSystem.providerConfig.
//
// +kubebuilder:object:root=true
type WorkloadIdentityConfig struct {
	metav1.TypeMeta `json:",inline"`

	// Server is the https URL of the provider cluster's API server, which must trust the garden's token issuer.
	Server string `json:"server"`
	// CABundle is the server's certificate authority, as PEM. Default: the public ones.
	CABundle string `json:"caBundle,omitempty"`
	// Namespace is the provider namespace.
	Namespace string `json:"namespace"`
}
