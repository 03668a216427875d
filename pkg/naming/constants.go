// Package naming holds the names and labels by which objects are found again. They are stored, so none may change.
package naming

const (
	// Type is the provider type in Shoots, CloudProfiles and extension resources.
	Type = "kubevirt"
	// ExtensionName is the extension's name in Gardener.
	ExtensionName = "provider-kubevirt"
	// MetricsNamespace starts the names of our metrics.
	MetricsNamespace = "gardener_kubevirt"
	// NearlyFullAddressPool is the share of claimed addresses above which a network has an alert.
	NearlyFullAddressPool = 0.9
	// CSIDriverName is the name that our CSI driver registers. KubeVirt's own has the same, and its volumes are ours.
	CSIDriverName = "csi.kubevirt.io"
	// CSIClassParameter is the parameter by which a shoot's StorageClass names the provider's.
	CSIClassParameter = "infraStorageClassName"
	// CSISnapshotClassParameter is its counterpart in a VolumeSnapshotClass.
	CSISnapshotClassParameter = "infraSnapshotClassName"
	// CSIBusAttribute names the bus of a PersistentVolume's disk. It is also a StorageClass's parameter.
	CSIBusAttribute = "bus"
	// CSISerialAttribute holds the serial by which a node finds that disk.
	CSISerialAttribute = "serial"
	// CSIBlankAttribute marks a PersistentVolume whose disk was made empty, and for a file system.
	CSIBlankAttribute = "blank"
	// CSIDriverProgram names the CSI driver's program and image.
	CSIDriverProgram = "csi-driver-kubevirt"
	// CloudControllerProgram names the cloud controller manager's program and image.
	CloudControllerProgram = "cloud-controller-manager-kubevirt"

	// RootDisk names a VM's boot disk.
	RootDisk = "root-disk"
	// BootDataDisk names the disk that carries user data and network data.
	BootDataDisk = "cloud-init"
	// NodeInterface names the node network's interface: the cloud controller reads addresses from no other.
	NodeInterface = "default"
	// PodInterfacePCIAddress pins the interface on the pod network, whose MAC changes at every restart.
	PodInterfacePCIAddress = "0000:01:00.0"
	// PodInterfaceGuestName is what systemd calls the device at that address.
	PodInterfaceGuestName = "enp1s0"

	// KubeconfigKey is where a credentials Secret holds the provider cluster's kubeconfig.
	KubeconfigKey = "kubeconfig"
	// ClassUserDataKey is where machine-controller-manager wants the user data in a MachineClass's Secret.
	ClassUserDataKey = "userData"

	// Unlabelled is the region or zone of the hosts that have no such label.
	Unlabelled = "default"
)

// The kinds of KubeVirt's instancetypes and preferences.
const (
	KindClusterInstancetype = "VirtualMachineClusterInstancetype"
	KindInstancetype        = "VirtualMachineInstancetype"
	KindClusterPreference   = "VirtualMachineClusterPreference"
	KindPreference          = "VirtualMachinePreference"
)
