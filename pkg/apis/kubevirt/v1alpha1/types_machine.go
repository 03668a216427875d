package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
)

// MachineProviderSpec is a MachineClass's providerSpec: all that the driver needs to make a VM.
//
// +kubebuilder:object:root=true
type MachineProviderSpec struct {
	metav1.TypeMeta `json:",inline"`

	// Owner is the shoot that the VMs belong to.
	Owner Owner `json:"owner"`
	// Project is the shoot's Gardener project, which new VMs get as a label.
	Project string `json:"project,omitempty"`
	// Location is where they are.
	Location Location `json:"location,omitzero"`
	// HostMaintenance is Replace if the pool asks for that, or is on a pod network that does not keep addresses. Otherwise, each
	// VM is judged by its own networks. Default: Replace.
	HostMaintenance HostMaintenance `json:"hostMaintenance,omitempty"`
	// MaxUnavailable is the whole pool's, over all its zones.
	MaxUnavailable intstr.IntOrString `json:"maxUnavailable,omitzero"`
	// Pool is the worker pool's name.
	Pool string `json:"pool,omitempty"`
	// Networks are the Multus networks to join.
	Networks []NetworkStatus `json:"networks,omitempty"`
	// PodNetworkBindingPlugin binds a VM that has no other node network, in place of a bridge.
	PodNetworkBindingPlugin string `json:"podNetworkBindingPlugin,omitempty"`
	// ClaimNamespaces are the namespaces beside its own in which the shoot may have claims of addresses.
	ClaimNamespaces []string `json:"claimNamespaces,omitempty"`
	// IPFamilies are the shoot's, and decide what the node network asks of DHCP. Default: IPv4.
	IPFamilies []corev1.IPFamily `json:"ipFamilies,omitempty"`
	// HasHostVolumes says that the shoot can have persistent volumes that only one host reaches. New VMs then prefer their hosts.
	HasHostVolumes bool `json:"hasHostVolumes,omitempty"`
	// UserDataFormat is what the image reads. Default: CloudInit.
	UserDataFormat UserDataFormat `json:"userDataFormat,omitempty"`
	// VM is what the class's VMs have in common. The driver adds names, interfaces and user data.
	VM *kubevirtv1.VirtualMachineSpec `json:"vm,omitempty"`
	// CachedImage is what the root disk is cloned from, if anything. The driver makes it again if it is missing.
	CachedImage *cdiv1beta1.DataVolume `json:"cachedImage,omitempty"`
}

// Owner identifies a shoot among all that share a provider namespace.
type Owner struct {
	// TechnicalID is the Shoot's status.technicalID.
	TechnicalID string `json:"technicalID"`
	// ShootUID is its status.uid, which tells equal technical IDs from different landscapes apart.
	ShootUID string `json:"shootUID"`
}
