// Package v1alpha1 holds the extension's configuration file.
//
// +groupName=kubevirt.provider.extensions.config.gardener.cloud
package v1alpha1

import (
	extensionsconfigv1alpha1 "github.com/gardener/gardener/extensions/pkg/apis/config/v1alpha1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	componentbaseconfigv1alpha1 "k8s.io/component-base/config/v1alpha1"
)

// APIVersion is the apiVersion of the configuration file.
const APIVersion = "kubevirt.provider.extensions.config.gardener.cloud/v1alpha1"

// ControllerConfiguration is the extension's configuration file.
//
// +kubebuilder:object:root=true
type ControllerConfiguration struct {
	metav1.TypeMeta `json:",inline"`

	// ClientConnection tunes the connection to the seed.
	ClientConnection *componentbaseconfigv1alpha1.ClientConnectionConfiguration `json:"clientConnection,omitempty"`
	// ETCD configures the shoots' etcd, in seeds that themselves run on KubeVirt.
	ETCD ETCD `json:"etcd,omitzero"`
	// HealthCheckConfig tunes the health checks.
	HealthCheckConfig *extensionsconfigv1alpha1.HealthCheckConfig `json:"healthCheckConfig,omitempty"`
}

// ETCD configures the shoots' etcd.
type ETCD struct {
	// Storage is the volume of etcd-main.
	Storage ETCDStorage `json:"storage,omitzero"`
}

// ETCDStorage is a volume for etcd.
type ETCDStorage struct {
	// ClassName is a StorageClass of the seed. Default: the seed's default class.
	ClassName *string `json:"className,omitempty"`
	// Capacity is the volume's size. Default: what gardenlet asks for.
	Capacity *resource.Quantity `json:"capacity,omitempty"`
}
