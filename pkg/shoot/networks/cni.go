package networks

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// CNIConfig is a parsed CNI configuration: one plugin, or a list of them.
type CNIConfig struct {
	CNIPlugin
	Plugins []CNIPlugin `json:"plugins"`

	// settings holds those of each plugin.
	settings []pluginSettings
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

// GivesAddresses reports whether the CNI assigns an address to the launcher pod, which KubeVirt hands on to the guest.
func (c CNIConfig) GivesAddresses() bool {
	return c.AsksForAddresses() ||
		slices.ContainsFunc(c.settings, func(plugin pluginSettings) bool { return plugin.Type == kubeOVN })
}

// AsksForAddresses is GivesAddresses without the plugins that do so unasked.
func (c CNIConfig) AsksForAddresses() bool {
	return slices.ContainsFunc(slices.Concat(c.Plugins, []CNIPlugin{c.CNIPlugin}), func(plugin CNIPlugin) bool {
		return plugin.IPAM.Type != "" || len(plugin.Subnets) > len(`""`)
	})
}

// AddressesMove reports whether a guest on a network with this CNI configuration keeps its address when it migrates.
// An empty configuration is in a file on the hosts, and so unknown.
func AddressesMove(cniConfig string) bool {
	config, err := ParseCNIConfig(cniConfig)
	return err == nil && (!config.GivesAddresses() || slices.ContainsFunc(config.settings, pluginSettings.keepsAddresses))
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
	config.settings = readSettings(text)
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
	return hex.EncodeToString(naming.Digest(text))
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
