package kubevirt

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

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
		networks = append(networks, v1alpha1.NetworkStatus{Name: SharedNetworkRef(network, providerNamespace).String()})
	}
	for _, network := range config.Networks.TenantNetworks {
		networks = append(networks, v1alpha1.NetworkStatus{
			Name:       providerNamespace + "/" + TenantNetworkName(owner, network.Name),
			SHA:        cniDigest(network.Config),
			Attachment: network.Attachment,
		})
	}
	slices.SortStableFunc(networks, func(a, b v1alpha1.NetworkStatus) int { return cmp.Compare(a.Name, b.Name) })
	return networks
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
