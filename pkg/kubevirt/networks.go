package kubevirt

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// CNIConfig is a parsed CNI configuration: one plugin, or a list of them.
type CNIConfig struct {
	CNIPlugin
	Plugins []CNIPlugin `json:"plugins"`
}

// CNIPlugin is the part of a plugin's configuration that matters here.
type CNIPlugin struct {
	Type string `json:"type"`
	IPAM struct {
		Type string `json:"type"`
	} `json:"ipam"`
	// Subnets is how OVN-Kubernetes is told to hand out addresses.
	Subnets json.RawMessage `json:"subnets"`
	// ResourceName is ours: plugins ignore it, and it becomes AnnotationResourceName.
	ResourceName string `json:"resourceName"`
}

// AnnotationResourceName tells KubeVirt which of a host's devices a network needs. SR-IOV does not work without it.
const AnnotationResourceName = "k8s.v1.cni.cncf.io/resourceName"

// GivesAddresses says whether the CNI assigns an address to the launcher pod, which KubeVirt hands on to the guest.
func (c CNIConfig) GivesAddresses() bool {
	return slices.ContainsFunc(slices.Concat(c.Plugins, []CNIPlugin{c.CNIPlugin}), func(plugin CNIPlugin) bool {
		return plugin.IPAM.Type != "" || len(plugin.Subnets) > len(`""`)
	})
}

// AddressesMove says whether a guest on a network with this CNI configuration keeps its address when it migrates.
// An empty configuration is in a file on the hosts, and so unknown.
func AddressesMove(cniConfig string) bool {
	config, err := ParseCNIConfig(cniConfig)
	return err == nil && !config.GivesAddresses()
}

// SafeToMigrate says whether all of a VM's addresses move with it. KubeVirt does not check that.
func SafeToMigrate(networks []v1alpha1.NetworkStatus) bool {
	return NodeNetwork(networks) != nil && !slices.ContainsFunc(networks, func(network v1alpha1.NetworkStatus) bool { return !network.AddressesMove })
}

// DeviceResource returns the resourceName of the configuration or of its first plugin.
func (c CNIConfig) DeviceResource() string {
	if len(c.Plugins) == 0 {
		return c.ResourceName
	}
	return cmp.Or(c.ResourceName, c.Plugins[0].ResourceName)
}

// ParseCNIConfig reads a CNI configuration as Multus does.
func ParseCNIConfig(text string) (CNIConfig, error) {
	var config CNIConfig
	err := json.Unmarshal([]byte(text), &config)
	return config, err
}

// cniDigest hashes what a CNI configuration means to a running VM: not its layout, its key order, or the bounds
// within which host-local and whereabouts pick addresses.
func cniDigest(text string) string {
	var config any
	if json.Unmarshal([]byte(text), &config) == nil {
		dropAddressBounds(config, false)
		if canonical, err := json.Marshal(config); err == nil {
			text = string(canonical)
		}
	}
	return hex.EncodeToString(Digest(text))
}

func dropAddressBounds(value any, inIPAM bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropAddressBounds(item, inIPAM)
		}
	case map[string]any:
		for key, item := range value {
			if inIPAM && slices.Contains([]string{"rangeStart", "rangeEnd", "range_start", "range_end", "exclude"}, key) {
				delete(value, key)
			}
			dropAddressBounds(item, inIPAM || key == "ipam")
		}
	}
}

// SharedNetworkRef returns a shared network as namespace/name. Multus looks for a bare name in the wrong namespace.
func SharedNetworkRef(network v1alpha1.SharedNetwork, providerNamespace string) types.NamespacedName {
	return types.NamespacedName{Namespace: cmp.Or(network.Namespace, providerNamespace), Name: network.Name}
}

// Networks returns a shoot's Multus networks, sorted by name, as their order in the Shoot means nothing.
func Networks(config *v1alpha1.InfrastructureConfig, owner v1alpha1.Owner, providerNamespace string) []v1alpha1.NetworkStatus {
	var networks []v1alpha1.NetworkStatus
	for _, network := range config.Networks.SharedNetworks {
		networks = append(networks, v1alpha1.NetworkStatus{Name: SharedNetworkRef(network, providerNamespace).String(), Attachment: network.Attachment})
	}
	for _, network := range config.Networks.TenantNetworks {
		networks = append(networks, v1alpha1.NetworkStatus{
			AddressesMove: AddressesMove(network.Config),
			Name:          providerNamespace + "/" + TenantNetworkName(owner, network.Name),
			SHA:           cniDigest(network.Config),
			Attachment:    network.Attachment,
		})
	}
	slices.SortStableFunc(networks, func(a, b v1alpha1.NetworkStatus) int { return cmp.Compare(a.Name, b.Name) })
	return networks
}

// AddressingOf returns a network's addressing, with its type filled in.
func AddressingOf(attachment v1alpha1.Attachment) v1alpha1.Addressing {
	addressing := ptr.Deref(attachment.Addressing, v1alpha1.Addressing{})
	addressing.Type = cmp.Or(addressing.Type, v1alpha1.AddressingDHCP)
	return addressing
}

// Attached is a network of an InfrastructureConfig, of either kind, with its place in the Shoot.
type Attached struct {
	v1alpha1.Attachment
	Path *field.Path
}

// InfrastructurePath is where a Shoot has its InfrastructureConfig.
func InfrastructurePath() *field.Path {
	return field.NewPath("spec", "provider", "infrastructureConfig")
}

// Attachments returns the shared networks, then the tenant networks.
func Attachments(config *v1alpha1.InfrastructureConfig) []Attached {
	var all []Attached
	for i, network := range config.Networks.SharedNetworks {
		all = append(all, Attached{network.Attachment, InfrastructurePath().Child("networks", "sharedNetworks").Index(i)})
	}
	for i, network := range config.Networks.TenantNetworks {
		all = append(all, Attached{network.Attachment, InfrastructurePath().Child("networks", "tenantNetworks").Index(i)})
	}
	return all
}

// NodeNetwork returns the network that replaces the provider's pod network, or nil.
func NodeNetwork(networks []v1alpha1.NetworkStatus) *v1alpha1.NetworkStatus {
	if index := slices.IndexFunc(networks, func(network v1alpha1.NetworkStatus) bool { return network.Default }); index >= 0 {
		return &networks[index]
	}
	return nil
}

// DefaultDNSPolicy returns the policy of a pool that sets none. Off the pod network, the provider's cluster DNS is out of reach.
func DefaultDNSPolicy(networks []v1alpha1.NetworkStatus) corev1.DNSPolicy {
	if NodeNetwork(networks) != nil {
		return corev1.DNSDefault
	}
	return corev1.DNSClusterFirst
}
