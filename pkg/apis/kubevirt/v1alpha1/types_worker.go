package v1alpha1

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// WorkerConfig is a worker pool's providerConfig.
//
// +kubebuilder:object:root=true
type WorkerConfig struct {
	metav1.TypeMeta `json:",inline"`

	// CPU sets the guest's topology, model and pinning. The missing parts of a topology are 1.
	CPU *kubevirtv1.CPU `json:"cpu,omitempty"`
	// Memory sets what the guest sees, and huge pages.
	Memory *kubevirtv1.Memory `json:"memory,omitempty"`
	// Devices tunes disks and interfaces, and adds virtual devices.
	Devices *Devices `json:"devices,omitempty"`
	// Networks are joined by this pool alone, beside the shoot's.
	Networks *PoolNetworks `json:"networks,omitempty"`
	// DNSPolicy is the VM's DNS policy. Default: ClusterFirst on the provider's pod network, else Default.
	DNSPolicy corev1.DNSPolicy `json:"dnsPolicy,omitempty"`
	// DNSConfig adds to what DNSPolicy gives.
	DNSConfig *corev1.PodDNSConfig `json:"dnsConfig,omitempty"`
	// DisablePreAllocatedDataVolumes imports every root disk by itself, instead of cloning a cached image.
	DisablePreAllocatedDataVolumes bool `json:"disablePreAllocatedDataVolumes,omitempty"`
	// OvercommitGuestOverhead leaves KubeVirt's own memory out of what a VM reserves on its host.
	OvercommitGuestOverhead bool `json:"overcommitGuestOverhead,omitempty"`
	// Bootloader chooses BIOS or EFI. With EFI on amd64, secure boot is on unless it is set to false.
	Bootloader *kubevirtv1.Bootloader `json:"bootloader,omitempty"`
	// LaunchSecurity encrypts the guest's memory with AMD SEV. It needs EFI without secure boot.
	LaunchSecurity *kubevirtv1.LaunchSecurity `json:"launchSecurity,omitempty"`
	// IOThreadsPolicy gives disks their own threads: shared, auto or supplementalPool.
	IOThreadsPolicy kubevirtv1.IOThreadsPolicy `json:"ioThreadsPolicy,omitempty"`
	// IOThreads says how many threads the policy supplementalPool has. With dedicated CPUs, each takes one more of the host's.
	IOThreads *kubevirtv1.DiskIOThreads `json:"ioThreads,omitempty"`
	// HostMaintenance is what happens to a VM whose host is drained: Auto, Migrate or Replace. Default: Auto.
	HostMaintenance HostMaintenance `json:"hostMaintenance,omitempty"`
	// Placement spreads the pool's VMs over hosts. A change replaces no node.
	Placement *Placement `json:"placement,omitempty"`
	// NodeTemplate adds to and overrides what the autoscaler is told of a node of an empty pool. A change replaces no node.
	NodeTemplate *extensionsv1alpha1.NodeTemplate `json:"nodeTemplate,omitempty"`
}

// PoolNetworks lists the Multus networks of one pool.
type PoolNetworks struct {
	// ProfileNetworks are picked from those that the CloudProfile offers. None can be the node network.
	ProfileNetworks []ProfileNetworkReference `json:"profileNetworks,omitempty"`
}

// Placement spreads a pool's VMs.
type Placement struct {
	// Spread is Preferred, or Required if no two VMs may share a place. Default: Preferred.
	Spread Spread `json:"spread,omitempty"`
	// TopologyKey is the label of the hosts whose values are the places. Default: each host is one.
	TopologyKey string `json:"topologyKey,omitempty"`
}

// Spread is how strictly VMs are kept apart.
type Spread string

// The kinds of spread.
const (
	SpreadPreferred Spread = "Preferred"
	SpreadRequired  Spread = "Required"
)

// HostMaintenance is how a VM leaves a host.
type HostMaintenance string

const (
	// Auto moves the running VM if that is possible just then, and else replaces it.
	Auto HostMaintenance = "Auto"
	// Replace makes a new node and drains the old one, within the pool's maxSurge and maxUnavailable.
	Replace HostMaintenance = "Replace"
	// Migrate is Auto for a pool that counts on migration: admission refuses networks that rule it out, and `check` warns of the rest.
	Migrate HostMaintenance = "Migrate"
)

// Devices tunes a VM's devices.
type Devices struct {
	// Disks tunes the disks named `root-disk` or like a data volume. Only the root disk can have a bootOrder, which is 1.
	Disks []kubevirtv1.Disk `json:"disks,omitempty"`
	// Rng adds a random number generator that the host feeds.
	Rng *kubevirtv1.Rng `json:"rng,omitempty"`
	// BlockMultiQueue gives virtio disks a queue per CPU.
	BlockMultiQueue bool `json:"blockMultiQueue,omitempty"`
	// NetworkInterfaceMultiqueue gives virtio interfaces a queue per CPU.
	NetworkInterfaceMultiqueue *bool `json:"networkInterfaceMultiqueue,omitempty"`
	// NetworkInterfaceMultiQueue is another spelling of networkInterfaceMultiqueue.
	NetworkInterfaceMultiQueue *bool `json:"networkInterfaceMultiQueue,omitempty"`
	// TPM adds a virtual TPM.
	TPM *kubevirtv1.TPMDevice `json:"tpm,omitempty"`
	// AutoattachMemBalloon adds the device by which the guest reports and returns free memory. Default: true.
	AutoattachMemBalloon *bool `json:"autoattachMemBalloon,omitempty"`
	// AutoattachGraphicsDevice adds a display for VNC. Default: true.
	AutoattachGraphicsDevice *bool `json:"autoattachGraphicsDevice,omitempty"`
	// LogSerialConsole keeps the console's output in the log of the VM's pod. Default: as the provider cluster has it.
	LogSerialConsole *bool `json:"logSerialConsole,omitempty"`
}

// WorkerStatus is a Worker's status.providerStatus.
//
// +kubebuilder:object:root=true
type WorkerStatus struct {
	metav1.TypeMeta `json:",inline"`

	// MachineImages are the images in use. They keep a pool working after the profile has dropped its image.
	MachineImages []MachineImage `json:"machineImages,omitempty"`
}

// MachineImage is an image that a pool uses.
type MachineImage struct {
	// Name is the image's name in the profile.
	Name string `json:"name"`
	// Version is its version.
	Version string `json:"version"`
	// SourceURL is the profile's sourceURL.
	SourceURL string `json:"sourceUrl,omitempty"`
	// Capabilities are those of the source. Default: the architecture amd64.
	Capabilities gardencorev1beta1.Capabilities `json:"capabilities,omitempty"`

	ImageOptions `json:",inline"`
}
