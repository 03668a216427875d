package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ControlPlaneConfig is a Shoot's spec.provider.controlPlaneConfig.
//
// +kubebuilder:object:root=true
type ControlPlaneConfig struct {
	metav1.TypeMeta `json:",inline"`

	// CloudControllerManager configures the cloud controller manager.
	CloudControllerManager *CloudControllerManagerConfig `json:"cloudControllerManager,omitempty"`
	// Storage configures persistent volumes.
	Storage *StorageConfig `json:"storage,omitempty"`
}

// CloudControllerManagerConfig configures the cloud controller manager.
type CloudControllerManagerConfig struct {
	// FeatureGates are its feature gates: client-go's and the logger's. Another of Kubernetes' gates has no effect.
	FeatureGates map[string]bool `json:"featureGates,omitempty"`
}

// StorageConfig configures persistent volumes.
type StorageConfig struct {
	// Enabled deploys the CSI driver, and a StorageClass for each usable volume type. If it is false, the
	// driver stays while the shoot has volumes. Default: true.
	Enabled *bool `json:"enabled,omitempty"`
	// DefaultVolumeType is the volume type whose StorageClass is the default. Default: the profile's first usable one.
	DefaultVolumeType string `json:"defaultVolumeType,omitempty"`
	// ManagedDefaultStorageClass makes one of these StorageClasses the default. Default: true.
	ManagedDefaultStorageClass *bool `json:"managedDefaultStorageClass,omitempty"`
}
