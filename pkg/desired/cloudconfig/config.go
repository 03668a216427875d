// Package cloudconfig holds the file by which the extension configures a shoot's cloud controller manager and CSI controller.
package cloudconfig

import (
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// Config is the file that the flag --cloud-config names.
type Config struct {
	// Kubeconfig is the path of the provider cluster's kubeconfig.
	Kubeconfig string `json:"kubeconfig"`
	// Namespace is the provider namespace.
	Namespace string         `json:"namespace"`
	Owner     v1alpha1.Owner `json:"owner"`
	// ClaimNamespaces are those beside its own in which the shoot claims its nodes' addresses.
	ClaimNamespaces []string `json:"claimNamespaces,omitempty"`
	// IPFamilies are the shoot's. A Node gets an address of the first, and of both if its VM was made with both.
	IPFamilies []corev1.IPFamily `json:"ipFamilies"`
	// OnPodNetwork says that the node network is the provider's pod network.
	OnPodNetwork  bool                   `json:"onPodNetwork"`
	LoadBalancers v1alpha1.LoadBalancers `json:"loadBalancers,omitzero"`
	// HasCSIDriver says that the shoot can have persistent volumes.
	HasCSIDriver bool `json:"hasCSIDriver,omitempty"`
	// BoundClasses holds the scope of each of the provider's storage classes that not all hosts reach.
	BoundClasses map[string]v1alpha1.VolumeScope `json:"boundClasses,omitempty"`
	// StorageClasses holds the provider's classes that the shoot may use, each with the snapshot classes beside its default.
	StorageClasses map[string][]string `json:"storageClasses,omitempty"`
}

// Parse reads the text of the file.
func Parse(text []byte) (config Config, err error) {
	err = yaml.UnmarshalStrict(text, &config)
	return config, err
}
