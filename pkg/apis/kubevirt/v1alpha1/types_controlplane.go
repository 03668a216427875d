package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ControlPlaneConfig is a Shoot's spec.provider.controlPlaneConfig.
//
// +kubebuilder:object:root=true
type ControlPlaneConfig struct {
	metav1.TypeMeta `json:",inline"`

	// CloudControllerManager configures KubeVirt's cloud controller manager.
	CloudControllerManager *CloudControllerManagerConfig `json:"cloudControllerManager,omitempty"`
}

// CloudControllerManagerConfig configures KubeVirt's cloud controller manager.
type CloudControllerManagerConfig struct {
	// FeatureGates are its feature gates. It knows far fewer than Kubernetes does.
	FeatureGates map[string]bool `json:"featureGates,omitempty"`
}
