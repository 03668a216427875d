package v1alpha1

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CloudProfileConfig is the providerConfig of a CloudProfile or NamespacedCloudProfile.
//
// +kubebuilder:object:root=true
type CloudProfileConfig struct {
	metav1.TypeMeta `json:",inline"`

	// MachineImages says where each image version of the profile comes from.
	MachineImages []MachineImages `json:"machineImages,omitempty"`
	// MachineTypes extends the profile's machine types of the same names.
	MachineTypes []MachineType `json:"machineTypes,omitempty"`
	// VolumeTypes extends the profile's volume types of the same names.
	VolumeTypes []VolumeType `json:"volumeTypes,omitempty"`
	// LoadBalancers are the operator's settings for the shoots' Services of that type.
	LoadBalancers *LoadBalancers `json:"loadBalancers,omitempty"`
	// Networks are those that a Shoot can pick by name.
	Networks []ProfileNetwork `json:"networks,omitempty"`
	// AllowShootNetworks lets Shoots have sharedNetworks and tenantNetworks, if their team has the grant `networks`. Default: true.
	AllowShootNetworks *bool `json:"allowShootNetworks,omitempty"`
	// PodNetwork describes the provider cluster's pod network, for the shoots whose nodes are on it.
	PodNetwork *PodNetwork `json:"podNetwork,omitempty"`
	// EgressCIDRs are the ranges from which the nodes' traffic comes, as others see it. Gardener shows them in each Shoot.
	EgressCIDRs []string `json:"egressCIDRs,omitempty"`
	// Regions ties the profile's regions of the same names to provider clusters. A region without an entry has the settings above.
	Regions []Region `json:"regions,omitempty"`
}

// VolumeType extends one of the profile's volume types.
type VolumeType struct {
	// Name is the volume type's name in the profile.
	Name string `json:"name"`
	// Class is the provider cluster's StorageClass, in place of the volume type's. Only a region can set it.
	Class string `json:"class,omitempty"`
	// Scope says which hosts reach a volume: Cluster, Zone or Host. Default: Cluster.
	Scope VolumeScope `json:"scope,omitempty"`
	// PersistentVolumes gives shoots a StorageClass of this name. Default: true.
	PersistentVolumes *bool `json:"persistentVolumes,omitempty"`
	// SnapshotClass is the provider cluster's VolumeSnapshotClass for such volumes. Default: its default one.
	SnapshotClass string `json:"snapshotClass,omitempty"`
	// ReclaimPolicy is that of the shoots' StorageClass: Delete or Retain. Volumes that exist keep theirs. Default: Delete.
	ReclaimPolicy corev1.PersistentVolumeReclaimPolicy `json:"reclaimPolicy,omitempty"`
	// AllowVolumeExpansion lets the volumes of that StorageClass grow. Default: true.
	AllowVolumeExpansion *bool `json:"allowVolumeExpansion,omitempty"`
}

// VolumeScope says which hosts reach a volume.
type VolumeScope string

// The scopes of volumes.
const (
	VolumeScopeCluster VolumeScope = "Cluster"
	VolumeScopeZone    VolumeScope = "Zone"
	VolumeScopeHost    VolumeScope = "Host"
)

// LoadBalancers are settings for the Services that stand for shoots' load balancers in the provider cluster.
type LoadBalancers struct {
	// ClassName is the spec.loadBalancerClass of new ones.
	ClassName string `json:"className,omitempty"`
	// Annotations are set on each, over those from the shoot.
	Annotations map[string]string `json:"annotations,omitempty"`
	// AllowedAnnotations are the keys that are copied from the shoot. One that ends in * stands for all that start so.
	// Default: none.
	AllowedAnnotations []string `json:"allowedAnnotations,omitzero"`
	// AllowedAddresses are the CIDRs from which a Service's loadBalancerIP may ask for an address. Default: none.
	AllowedAddresses []string `json:"allowedAddresses,omitempty"`
	// ExternalTrafficPolicy, if it is Cluster, is that of all, for an implementation that cannot do Local. Default: the shoot's.
	ExternalTrafficPolicy corev1.ServiceExternalTrafficPolicy `json:"externalTrafficPolicy,omitempty"`
	// EnforcesSourceRanges says that the provider cluster keeps to loadBalancerSourceRanges. If not, a Service that has them gets
	// no traffic. Default: true, unless the provider cluster serves OVN-Kubernetes' API group k8s.ovn.org.
	EnforcesSourceRanges *bool `json:"enforcesSourceRanges,omitempty"`
}

// MachineImages holds the versions of one image.
type MachineImages struct {
	// Name is the image's name in the profile.
	Name string `json:"name"`
	// Versions lists the image's versions.
	Versions []MachineImageVersion `json:"versions"`
}

// MachineImageVersion says where one version of an image comes from.
type MachineImageVersion struct {
	// Version is the version in the profile.
	Version string `json:"version"`

	// Architecture is that of this source: amd64 or arm64. A version may be listed once for each. Default: amd64.
	Architecture string `json:"architecture,omitempty"`
	// CapabilityFlavors gives a source per set of Gardener's machine capabilities, instead of a single one.
	CapabilityFlavors []ImageFlavor `json:"capabilityFlavors,omitempty"`

	ImageSource `json:",inline"`
}

// ImageFlavor is the source of an image version for machines with certain capabilities.
type ImageFlavor struct {
	// Capabilities are those that the image supports. One that is left out is supported in all its values.
	Capabilities gardencorev1beta1.Capabilities `json:"capabilities,omitempty"`

	ImageSource `json:",inline"`
}

// ImageSource is a disk image that CDI can fetch.
type ImageSource struct {
	// SourceURL is the image's URL: http, https, or docker:// for a container disk in a registry.
	SourceURL string `json:"sourceURL,omitempty"`

	ImageOptions `json:",inline"`
}

// ImageOptions is all of an image's source but its URL.
type ImageOptions struct {
	// DataSource is a CDI DataSource to clone directly, instead of a URL.
	DataSource *DataSourceReference `json:"dataSource,omitempty"`
	// SecretName names a Secret in the provider namespace with CDI's keys accessKeyId and secretKey.
	SecretName string `json:"secretName,omitempty"`
	// CertConfigMapName names a ConfigMap in the provider namespace with the source's CA.
	CertConfigMapName string `json:"certConfigMapName,omitempty"`
	// Size is the size of the cached copy. Default: that of the pool's root volume.
	Size *resource.Quantity `json:"size,omitempty"`
	// UserDataFormat is what the image reads: CloudInit, ConfigDrive, Ignition or IgnitionQEMU. Default: CloudInit.
	UserDataFormat UserDataFormat `json:"userDataFormat,omitempty"`
}

// UserDataFormat decides how user data reaches a guest.
type UserDataFormat string

const (
	// CloudInit gets user data and network data from a NoCloud disk.
	CloudInit UserDataFormat = "CloudInit"
	// Ignition gets user data from a config drive, and reads no network data.
	Ignition UserDataFormat = "Ignition"
	// ConfigDrive is for cloud-init images that read no NoCloud disk. It gets user data and network data in OpenStack's form.
	ConfigDrive UserDataFormat = "ConfigDrive"
	// IgnitionQEMU is for Garden Linux. Ignition gets units from QEMU that take network settings and a script from a disk.
	IgnitionQEMU UserDataFormat = "IgnitionQEMU"
)

// DataSourceReference names a CDI DataSource.
type DataSourceReference struct {
	// Namespace is its namespace. Default: the provider namespace.
	Namespace string `json:"namespace,omitempty"`
	// Name is its name.
	Name string `json:"name"`
}

// MachineType extends one of the profile's machine types.
type MachineType struct {
	// Name is the machine type's name in the profile.
	Name string `json:"name"`
	// Limits caps what a VM may use. None may be below the type's own size, and an unset limit stays unset.
	Limits *Resources `json:"limits,omitempty"`
	// Requests reserves less on the host than the guest sees.
	Requests *Resources `json:"requests,omitempty"`
	// Instancetype sizes the VMs, instead of limits and requests. The profile's size should equal it.
	Instancetype *KindReference `json:"instancetype,omitempty"`
	// Preference is a KubeVirt preference for the VMs.
	Preference *KindReference `json:"preference,omitempty"`
	// GPUs are passed through, whole or as vGPUs. Their counts add up to the type's gpu.
	GPUs []HostDevice `json:"gpus,omitempty"`
	// HostDevices are other devices to pass through.
	HostDevices []HostDevice `json:"hostDevices,omitempty"`
	// Hosts says which hosts may run the VMs.
	Hosts *Hosts `json:"hosts,omitempty"`
	// VM holds further settings of the VMs and their pods.
	VM *VMSettings `json:"vm,omitempty"`
}

// VMSettings are settings of a machine type's VMs and their pods.
type VMSettings struct {
	// Labels are set on the VM and its pod. None may be this extension's or KubeVirt's.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are set on the VM and its pod.
	Annotations map[string]string `json:"annotations,omitempty"`
	// PriorityClassName is the pod's PriorityClass.
	PriorityClassName string `json:"priorityClassName,omitempty"`
	// TerminationGracePeriodSeconds is how long the guest has to shut down, up to an hour. Default: 30.
	TerminationGracePeriodSeconds *int64 `json:"terminationGracePeriodSeconds,omitempty"`
}

// KindReference names a KubeVirt instancetype or preference.
type KindReference struct {
	// Kind is the cluster-wide kind or the one in the provider namespace. Default: the cluster-wide one.
	Kind string `json:"kind,omitempty"`
	// Name is its name.
	Name string `json:"name"`
}

// HostDevice is a number of devices of one kind.
type HostDevice struct {
	// DeviceName is the resource that hosts offer, such as nvidia.com/A10.
	DeviceName string `json:"deviceName"`
	// Count is how many each VM gets. Default: 1.
	Count *int32 `json:"count,omitempty"`
}

// Hosts selects nodes of the provider cluster.
type Hosts struct {
	// NodeSelector are labels that a host must have.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`
	// Tolerations are taints that it may have.
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

// Resources are amounts of CPU and memory, each optional.
type Resources struct {
	// CPU is a number of CPUs.
	CPU *resource.Quantity `json:"cpu,omitempty"`
	// Memory is an amount of memory.
	Memory *resource.Quantity `json:"memory,omitempty"`
}
