// Package kubevirt keeps the names that v0.1.0-dev exported. Each stands for one in a package under pkg/internal, which the
// product itself uses.
package kubevirt

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"go4.org/netipx"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/machinebuilder"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/model"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/netconfig"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/vmstatus"
)

type (
	// AddressPool is [netconfig.AddressPool].
	AddressPool = netconfig.AddressPool
	// CNIConfig is [netconfig.CNIConfig].
	CNIConfig = netconfig.CNIConfig
	// CNIPlugin is [netconfig.CNIPlugin].
	CNIPlugin = netconfig.CNIPlugin
	// Credentials is [credentials.Credentials].
	Credentials = credentials.Credentials
	// Class is [errorclass.Class].
	Class = errorclass.Class
	// Attached is [netconfig.Attached].
	Attached = netconfig.Attached
	// Pool is [model.Pool].
	Pool = model.Pool
	// Disk is [model.Disk].
	Disk = model.Disk
	// Profile is [model.Profile].
	Profile = model.Profile
	// MachineType is [model.MachineType].
	MachineType = model.MachineType
	// Shoot is [model.Shoot].
	Shoot = model.Shoot
	// Range is [model.Range].
	Range = model.Range
)

// These constants have moved.
const (
	AnnotationResourceName  = netconfig.AnnotationResourceName
	KubeconfigKey           = credentials.KubeconfigKey
	Type                    = naming.Type
	ExtensionName           = naming.ExtensionName
	MetricsNamespace        = naming.MetricsNamespace
	CSIDriverName           = naming.CSIDriverName
	RootDisk                = naming.RootDisk
	BootDataDisk            = naming.BootDataDisk
	NodeInterface           = naming.NodeInterface
	PodInterfacePCIAddress  = naming.PodInterfacePCIAddress
	PodInterfaceGuestName   = naming.PodInterfaceGuestName
	ClassUserDataKey        = naming.ClassUserDataKey
	Unlabelled              = naming.Unlabelled
	Unclassified            = errorclass.Unclassified
	InvalidInput            = errorclass.InvalidInput
	Unauthenticated         = errorclass.Unauthenticated
	Unauthorized            = errorclass.Unauthorized
	NameClash               = errorclass.NameClash
	MissingDependency       = errorclass.MissingDependency
	QuotaExceeded           = errorclass.QuotaExceeded
	NoCapacity              = errorclass.NoCapacity
	Transient               = errorclass.Transient
	LabelCluster            = naming.LabelCluster
	LabelShootUID           = naming.LabelShootUID
	LabelPool               = naming.LabelPool
	LabelMachine            = naming.LabelMachine
	LabelBastion            = naming.LabelBastion
	LabelImage              = naming.LabelImage
	LabelAddress            = naming.LabelAddress
	LabelRetired            = naming.LabelRetired
	LabelCCMRole            = naming.LabelCCMRole
	LabelCCMCluster         = naming.LabelCCMCluster
	CCMRoleWorker           = naming.CCMRoleWorker
	AnnotationAddress       = naming.AnnotationAddress
	AnnotationNetwork       = naming.AnnotationNetwork
	AnnotationDeadline      = naming.AnnotationDeadline
	SmallestVolume          = model.SmallestVolume
	KindClusterInstancetype = naming.KindClusterInstancetype
	KindInstancetype        = naming.KindInstancetype
	KindClusterPreference   = naming.KindClusterPreference
	KindPreference          = naming.KindPreference
)

// AddressPools is [netconfig.AddressPools].
func AddressPools(networks []v1alpha1.NetworkStatus) []AddressPool {
	return netconfig.AddressPools(networks)
}

// NewAddressPool is [netconfig.NewAddressPool].
func NewAddressPool(network string, addressing v1alpha1.Addressing) AddressPool {
	return netconfig.NewAddressPool(network, addressing)
}

// ParseRange is [netconfig.ParseRange].
func ParseRange(addresses v1alpha1.AddressRange) netipx.IPRange {
	return netconfig.ParseRange(addresses)
}

// AddressesMove is [netconfig.AddressesMove].
func AddressesMove(cniConfig string) bool {
	return netconfig.AddressesMove(cniConfig)
}

// ParseCNIConfig is [netconfig.ParseCNIConfig].
func ParseCNIConfig(text string) (CNIConfig, error) {
	return netconfig.ParseCNIConfig(text)
}

// ParseWorkloadIdentity is [credentials.ParseWorkloadIdentity].
func ParseWorkloadIdentity(raw *runtime.RawExtension, path *field.Path) (Credentials, field.ErrorList) {
	return credentials.ParseWorkloadIdentity(raw, path)
}

// SeedCredentials is [credentials.FromSeed].
func SeedCredentials(data map[string][]byte) (Credentials, error) {
	return credentials.FromSeed(data)
}

// WorkloadIdentityPath is [credentials.WorkloadIdentityPath].
func WorkloadIdentityPath() *field.Path {
	return credentials.WorkloadIdentityPath()
}

// ParseCredentials is [credentials.Parse].
func ParseCredentials(data map[string][]byte) (Credentials, field.ErrorList) {
	return credentials.Parse(data)
}

// ParseKubeconfig is [credentials.ParseKubeconfig].
func ParseKubeconfig(data []byte, path *field.Path) (Credentials, field.ErrorList) {
	return credentials.ParseKubeconfig(data, path)
}

// DefaultDisk is [model.DefaultDisk].
func DefaultDisk(disk kubevirtv1.Disk) kubevirtv1.Disk {
	return model.DefaultDisk(disk)
}

// DiskTarget is [model.DiskTarget].
func DiskTarget(disk *kubevirtv1.Disk) (string, *kubevirtv1.DiskBus) {
	return model.DiskTarget(disk)
}

// ClassOfMachineCode is [errorclass.OfMachineCode].
func ClassOfMachineCode(code string) Class {
	return errorclass.OfMachineCode(code)
}

// Errorf is [errorclass.Errorf].
func Errorf(class Class, format string, args ...any) error {
	return errorclass.Errorf(class, format, args...)
}

// Invalid is [errorclass.Invalid].
func Invalid(errs field.ErrorList) error {
	return errorclass.Invalid(errs)
}

// ClassOf is [errorclass.Of].
func ClassOf(err error) Class {
	return errorclass.Of(err)
}

// IsQuotaRefusal is [errorclass.IsQuotaRefusal].
func IsQuotaRefusal(message string) bool {
	return errorclass.IsQuotaRefusal(message)
}

// VMFault returns the error of the first of [vmstatus.ConditionStalls] that names a fault.
func VMFault(vm *kubevirtv1.VirtualMachine) error {
	return firstFault(vmstatus.ConditionStalls(vm))
}

func firstFault(stalls []vmstatus.Stall) error {
	for _, stall := range stalls {
		if stall.Patience == vmstatus.Brief {
			return stall.Err
		}
	}
	return nil
}

// VolumeFault returns the error of the first of [vmstatus.VolumeStalls] that names a fault.
func VolumeFault(volume *cdiv1beta1.DataVolume) error {
	return firstFault(vmstatus.VolumeStalls(volume))
}

// OwnerOf is [naming.OwnerOf].
func OwnerOf(shoot *gardencorev1beta1.Shoot) v1alpha1.Owner {
	return naming.OwnerOf(shoot)
}

// CheckOwner is [naming.CheckOwner].
func CheckOwner(owner v1alpha1.Owner) error {
	return naming.CheckOwner(owner)
}

// OwnerLabels is [naming.OwnerLabels].
func OwnerLabels(owner v1alpha1.Owner, more ...map[string]string) map[string]string {
	return naming.OwnerLabels(owner, more...)
}

// Owns is [naming.Owns].
func Owns(owner v1alpha1.Owner, object metav1.Object) bool {
	return naming.Owns(owner, object)
}

// MergeProfileConfigs is [model.MergeProfileConfigs].
func MergeProfileConfigs(parent, own *v1alpha1.CloudProfileConfig) *v1alpha1.CloudProfileConfig {
	return model.MergeProfileConfigs(parent, own)
}

// Digest is [naming.Digest].
func Digest(parts ...string) []byte {
	return naming.Digest(parts...)
}

// ShortHash is [naming.ShortHash].
func ShortHash(parts ...string) string {
	return naming.ShortHash(parts...)
}

// Name is [naming.Name].
func Name(parts ...string) string {
	return naming.Name(parts...)
}

// BootSecretName is [naming.BootSecretName].
func BootSecretName(vmName string) string {
	return naming.BootSecretName(vmName)
}

// TenantNetworkName is [naming.TenantNetworkName].
func TenantNetworkName(owner v1alpha1.Owner, network string) string {
	return naming.TenantNetworkName(owner, network)
}

// ProviderID is [naming.ProviderID].
func ProviderID(vmName string) string {
	return naming.ProviderID(vmName)
}

// FirmwareUUID is [naming.FirmwareUUID].
func FirmwareUUID(namespace, vmName string) types.UID {
	return naming.FirmwareUUID(namespace, vmName)
}

// MACAddress is [naming.MACAddress].
func MACAddress(namespace, vmName, network string) string {
	return naming.MACAddress(namespace, vmName, network)
}

// SharedNetworkRef is [netconfig.SharedNetworkRef].
func SharedNetworkRef(network v1alpha1.SharedNetwork, providerNamespace string) types.NamespacedName {
	return netconfig.SharedNetworkRef(network, providerNamespace)
}

// Networks is [netconfig.Networks].
func Networks(config *v1alpha1.InfrastructureConfig, owner v1alpha1.Owner, providerNamespace string) []v1alpha1.NetworkStatus {
	return netconfig.Networks(config, nil, owner, providerNamespace)
}

// IsTenantNetwork is [netconfig.IsTenantNetwork].
func IsTenantNetwork(network v1alpha1.NetworkStatus) bool {
	return netconfig.IsTenantNetwork(network)
}

// AddressingOf is [netconfig.AddressingOf].
func AddressingOf(attachment v1alpha1.Attachment) v1alpha1.Addressing {
	return netconfig.AddressingOf(attachment)
}

// InfrastructurePath is [netconfig.InfrastructurePath].
func InfrastructurePath() *field.Path {
	return netconfig.InfrastructurePath()
}

// Attachments is [netconfig.Attachments].
func Attachments(config *v1alpha1.InfrastructureConfig) []Attached {
	return netconfig.Attachments(config)
}

// NodeNetwork is [netconfig.NodeNetwork].
func NodeNetwork(networks []v1alpha1.NetworkStatus) *v1alpha1.NetworkStatus {
	return netconfig.NodeNetwork(networks)
}

// DefaultDNSPolicy is [netconfig.DefaultDNSPolicy].
func DefaultDNSPolicy(networks []v1alpha1.NetworkStatus) corev1.DNSPolicy {
	return netconfig.DefaultDNSPolicy(networks)
}

// SafeToMigrate is [netconfig.SafeToMigrate].
func SafeToMigrate(networks []v1alpha1.NetworkStatus) bool {
	return netconfig.SafeToMigrate(networks, v1alpha1.PodNetwork{})
}

// WorkersPath is [model.WorkersPath].
func WorkersPath() *field.Path {
	return model.WorkersPath()
}

// ResolvePool is [model.ResolvePool].
func ResolvePool(spec extensionsv1alpha1.WorkerPool, profile Profile, path *field.Path) (*Pool, field.ErrorList) {
	return model.ResolvePool(spec, profile, path)
}

// Bytes is [model.Bytes].
func Bytes(amount resource.Quantity) resource.Quantity {
	return model.Bytes(amount)
}

// HasTopology is [model.HasTopology].
func HasTopology(cpu *kubevirtv1.CPU) bool {
	return model.HasTopology(cpu)
}

// StoredProfile is [model.StoredProfile].
func StoredProfile(spec *gardencorev1beta1.CloudProfileSpec) (Profile, error) {
	return model.StoredProfile(spec)
}

// NewShoot is [model.NewShoot].
func NewShoot(shoot *gardencorev1beta1.Shoot, providerNamespace string, networks []v1alpha1.NetworkStatus) *Shoot {
	return model.NewShoot(shoot, providerNamespace, networks)
}

// HasStorage is [model.HasStorage].
func HasStorage(config *v1alpha1.ControlPlaneConfig) bool {
	return model.HasStorage(config)
}

// ClassSpec is [machinebuilder.ClassSpec].
func ClassSpec(class *machinev1alpha1.MachineClass) (*v1alpha1.MachineProviderSpec, error) {
	return machinebuilder.ClassSpec(class)
}

// PoolSpecs is [model.PoolSpecs].
func PoolSpecs(shoot *gardencorev1beta1.Shoot) []extensionsv1alpha1.WorkerPool {
	return model.PoolSpecs(shoot)
}

// ShootRanges is [model.ShootRanges].
func ShootRanges(networking gardencorev1beta1.Networking) []Range {
	return model.ShootRanges(networking)
}
