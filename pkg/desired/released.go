// Package desired keeps the names that v0.1.0-dev exported. Each stands for one in a package under pkg/internal, which the
// product itself uses.
package desired

import (
	"net/netip"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/controlplanebuilder"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/machinebuilder"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/networkbuilder"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/poolbuilder"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/vmstatus"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
)

type (
	// Bastion is [poolbuilder.Bastion].
	Bastion = poolbuilder.Bastion
	// ControlPlane is [controlplanebuilder.ControlPlane].
	ControlPlane = controlplanebuilder.ControlPlane
	// Machine is [machinebuilder.Machine].
	Machine = machinebuilder.Machine
	// Zone is [poolbuilder.Zone].
	Zone = poolbuilder.Zone
	// Trait is [poolbuilder.Trait].
	Trait = poolbuilder.Trait
)

// These constants have moved.
const (
	CloudControllerName = controlplanebuilder.CloudControllerName
	UserDataKey         = machinebuilder.UserDataKey
	NetworkDataKey      = machinebuilder.NetworkDataKey
)

// BastionName is [poolbuilder.BastionName].
func BastionName(owner v1alpha1.Owner, resourceName string) string {
	return poolbuilder.BastionName(owner, resourceName)
}

// NewBastion is [poolbuilder.NewBastion].
func NewBastion(shoot *kubevirt.Shoot, pool *kubevirt.Pool, bastion *extensionsv1alpha1.Bastion) (Bastion, error) {
	return poolbuilder.NewBastion(shoot, pool, bastion)
}

// ControlPlaneImages is [controlplanebuilder.ControlPlaneImages].
func ControlPlaneImages() []string {
	return controlplanebuilder.ControlPlaneImages()
}

// ShootAccessNames is [controlplanebuilder.ShootAccessNames].
func ShootAccessNames() []string {
	return controlplanebuilder.ShootAccessNames()
}

// NodeAddresses is [vmstatus.NodeAddresses].
func NodeAddresses(instance *kubevirtv1.VirtualMachineInstance) []netip.Addr {
	return vmstatus.NodeAddresses(instance)
}

// EndpointSlices is [networkbuilder.EndpointSlices] with every running VM as a backend.
func EndpointSlices(
	service *corev1.Service, instances []kubevirtv1.VirtualMachineInstance, owner v1alpha1.Owner,
) []*discoveryv1.EndpointSlice {
	var backends []networkbuilder.Backend
	for i := range instances {
		instance, families := &instances[i], sets.New[corev1.IPFamily]()
		for _, address := range vmstatus.NodeAddresses(instance) {
			if instance.IsRunning() && instance.DeletionTimestamp == nil && !families.Has(vmstatus.FamilyOf(address)) {
				families.Insert(vmstatus.FamilyOf(address))
				backends = append(backends,
					networkbuilder.Backend{Node: instance.Name, Host: instance.Status.NodeName, Address: address})
			}
		}
	}
	return networkbuilder.EndpointSlices(service, backends, networkbuilder.SliceCount(len(instances)), owner)
}

// CachedImages is [poolbuilder.CachedImages].
func CachedImages(shoot *kubevirt.Shoot) []*cdiv1beta1.DataVolume {
	return poolbuilder.CachedImages(shoot)
}

// MigrationName is [machinebuilder.MigrationName].
func MigrationName(vmName string) string {
	return machinebuilder.MigrationName(vmName)
}

// Migration is [machinebuilder.Migration].
func Migration(
	instance *kubevirtv1.VirtualMachineInstance, owner v1alpha1.Owner, deadline time.Time,
) *kubevirtv1.VirtualMachineInstanceMigration {
	return machinebuilder.Migration(instance, owner, deadline)
}

// TenantNetworks is [networkbuilder.TenantNetworks].
func TenantNetworks(
	config *v1alpha1.InfrastructureConfig, owner v1alpha1.Owner, namespace string,
) []*multusv1.NetworkAttachmentDefinition {
	return networkbuilder.TenantNetworks(config, owner, namespace)
}

// IsolationPolicyName is [networkbuilder.IsolationPolicyName].
func IsolationPolicyName(owner v1alpha1.Owner) string {
	return networkbuilder.IsolationPolicyName(owner)
}

// IsolationPolicy is [networkbuilder.IsolationPolicy].
func IsolationPolicy(config *v1alpha1.InfrastructureConfig, owner v1alpha1.Owner, namespace string) *networkingv1.NetworkPolicy {
	return networkbuilder.IsolationPolicy(config, owner, namespace)
}

// Zones is [poolbuilder.Zones].
func Zones(shoot *kubevirt.Shoot) ([]Zone, error) {
	return poolbuilder.Zones(shoot)
}

// Traits is [poolbuilder.Traits].
func Traits(pool *kubevirt.Pool, networks []v1alpha1.NetworkStatus) ([]Trait, error) {
	return poolbuilder.Traits(pool, networks)
}

// PoolHash is [poolbuilder.PoolHash].
func PoolHash(pool *kubevirt.Pool, networks []v1alpha1.NetworkStatus) (string, error) {
	return poolbuilder.PoolHash(pool, networks)
}

// VMTemplate is [poolbuilder.VMTemplate].
func VMTemplate(shoot *kubevirt.Shoot, pool *kubevirt.Pool, zone string) *kubevirtv1.VirtualMachineSpec {
	return poolbuilder.VMTemplate(shoot, pool, zone)
}
