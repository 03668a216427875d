// Package cni reads the configs of CNI plugins, and says what they would do for a VM.
package cni

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// Config is a parsed CNI configuration: one plugin, or a list of them.
type Config struct {
	plugin
	Plugins []plugin `json:"plugins"`
}

// chain returns the plugins that run.
func (c Config) chain() []plugin {
	if len(c.Plugins) == 0 {
		return []plugin{c.plugin}
	}
	return c.Plugins
}

// AnnotationResourceName tells KubeVirt which of a host's devices a network needs. SR-IOV does not work without it.
const AnnotationResourceName = "k8s.v1.cni.cncf.io/resourceName"

// GivesAddresses reports whether the CNI assigns an address to the launcher pod, which KubeVirt hands on to the guest.
func (c Config) GivesAddresses() bool {
	return c.asksForAddresses() || slices.ContainsFunc(c.chain(), func(p plugin) bool { return p.Type == kubeOVN })
}

// asksForAddresses is false for a plugin that hands out addresses unasked.
func (c Config) asksForAddresses() bool {
	return slices.ContainsFunc(slices.Concat(c.Plugins, []plugin{c.plugin}), func(p plugin) bool {
		return p.IPAM.Type != "" || len(p.Subnets) > len(`""`)
	})
}

// StaticConflict is what ConflictsWithStatic reports, as the end of a sentence about a network.
const StaticConflict = "hands out addresses itself, and KubeVirt would report those in place of the static ones"

// ConflictsWithStatic reports whether the network has both Static addressing and a CNI that is told to hand out addresses.
func (c Config) ConflictsWithStatic(network v1alpha1.Attachment) bool {
	return c.asksForAddresses() && network.EffectiveAddressing().Type == v1alpha1.AddressingStatic
}

// AddressesMove reports whether a guest on a network with this CNI configuration keeps its address when it migrates.
// An empty configuration is in a file on the hosts, and so unknown.
func AddressesMove(cniConfig string) bool {
	config, err := Parse(cniConfig)
	return err == nil && (!config.GivesAddresses() || slices.ContainsFunc(config.chain(), plugin.keepsAddresses))
}

// DeviceResource returns the resourceName of the configuration or of its first plugin.
func (c Config) DeviceResource() string {
	if len(c.Plugins) == 0 {
		return c.ResourceName
	}
	return cmp.Or(c.ResourceName, c.Plugins[0].ResourceName)
}

// Parse reads a CNI configuration as Multus does. A key with another type than we expect is an error only if all plugins
// share it: one that we do not know may have its own use for the others.
func Parse(text string) (Config, error) {
	var config Config
	err := json.Unmarshal([]byte(text), &config)
	for i := range config.Plugins {
		config.Plugins[i].pointer = fmt.Sprint("/plugins/", i)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && !sharedKey.MatchString(mismatch.Field) {
		err = nil
	}
	return config, err
}

// sharedKey matches the paths that encoding/json gives the whole config, and the keys that mean the same to all plugins.
var sharedKey = regexp.MustCompile(`^(plugins?\.?)?(type|ipam|ipam\.type|resourceName)?$`)

// Digest hashes what a CNI configuration means to a running VM: not its layout, its key order, or the bounds
// within which host-local and whereabouts pick addresses.
func Digest(text string) string {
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

// FiltersSourceAddresses reports whether the CNI is known to drop packets from addresses that it has not handed out.
// OVN-Kubernetes does so on every network for which it manages addresses.
func (c Config) FiltersSourceAddresses() bool {
	return slices.ContainsFunc(c.chain(), func(p plugin) bool {
		return p.Type == ovnKubernetes && p.subnets() != ""
	})
}

// IsPrimaryUserDefined reports whether this network of OVN-Kubernetes takes the place of the pod network in its namespace.
func (c Config) IsPrimaryUserDefined() bool {
	return c.Type == ovnKubernetes && c.Role == "primary"
}
