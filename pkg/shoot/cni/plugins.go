package cni

import (
	"encoding/json"
	"strconv"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/types"
)

// The types of the plugins that we know.
const (
	ovnKubernetes = "ovn-k8s-cni-overlay"
	kubeOVN       = "kube-ovn"
	whereabouts   = "whereabouts"
	hostLocal     = "host-local"
)

// plugin holds the keys of the plugins that we know.
type plugin struct {
	Name string       `json:"name"`
	Type string       `json:"type"`
	IPAM ipamSettings `json:"ipam"`
	// ResourceName is ours: plugins ignore it, and it becomes AnnotationResourceName.
	ResourceName string `json:"resourceName"`
	// IsDefaultGateway is the bridge plugin's.
	IsDefaultGateway bool `json:"isDefaultGateway"`
	// These are the ways in which host-device names one.
	Device       string `json:"device"`
	HardwareAddr string `json:"hwaddr"`
	KernelPath   string `json:"kernelpath"`
	PCIBusID     string `json:"pciBusID"`

	// These are OVN-Kubernetes'.
	Role               string          `json:"role"`
	Topology           string          `json:"topology"`
	Subnets            json.RawMessage `json:"subnets"`
	ExcludeSubnets     string          `json:"excludeSubnets"`
	AllowPersistentIPs bool            `json:"allowPersistentIPs"`
	NetAttachDefName   string          `json:"netAttachDefName"`
	// Provider is Kube-OVN's.
	Provider string `json:"provider"`

	// pointer is the plugin's place in the JSON.
	pointer string
}

type ipamSettings struct {
	Type   string `json:"type"`
	Routes []struct {
		Dst string `json:"dst"`
	} `json:"routes"`
	// Addresses go to every pod, with whereabouts as with the static plugin.
	Addresses []json.RawMessage `json:"addresses"`
	Provider  string            `json:"provider"`

	whereaboutsRange
	IPRanges []whereaboutsRange `json:"ipRanges"`

	hostLocalRange
	Ranges [][]hostLocalRange `json:"ranges"`
}

type whereaboutsRange struct {
	// Range is a CIDR, or first-last/length.
	Range   string   `json:"range"`
	First   string   `json:"range_start"`
	Last    string   `json:"range_end"`
	Exclude []string `json:"exclude"`
}

type hostLocalRange struct {
	Subnet     string `json:"subnet"`
	RangeStart string `json:"rangeStart"`
	RangeEnd   string `json:"rangeEnd"`
	Gateway    string `json:"gateway"`
}

// subnets returns OVN-Kubernetes' list of subnets, which is one string.
func (p plugin) subnets() (list string) {
	_ = json.Unmarshal(p.Subnets, &list) // another plugin may have another type here
	return list
}

func (p plugin) keepsAddresses() bool {
	return p.IPAM.Type == "" && (p.Type == kubeOVN || p.Type == ovnKubernetes && p.AllowPersistentIPs && p.Topology != "layer3")
}

// selfReference is a key by which a plugin must name its own NetworkAttachmentDefinition.
type selfReference struct {
	key, pointer, given string
	// spell returns the right value.
	spell func(namespace, name string) string
}

func (p plugin) selfReference() (selfReference, bool) {
	switch {
	case p.Type == ovnKubernetes && p.Topology != "":
		return selfReference{"netAttachDefName", p.pointer + "/netAttachDefName", p.NetAttachDefName,
			func(namespace, name string) string { return namespace + "/" + name }}, true
	case p.Type == kubeOVN:
		return selfReference{"provider", p.pointer + "/provider", p.Provider,
			func(namespace, name string) string { return name + "." + namespace + ".ovn" }}, true
	case p.IPAM.Type == kubeOVN:
		return selfReference{"ipam.provider", p.pointer + "/ipam/provider", p.IPAM.Provider,
			func(namespace, name string) string { return name + "." + namespace }}, true
	}
	return selfReference{}, false
}

// Complete fills in the definition's own name where a plugin needs it. Any other config stays as it is written.
func Complete(text string, definition types.NamespacedName) string {
	config, _ := Parse(text) // validation reports the error
	for _, plugin := range config.chain() {
		reference, needed := plugin.selfReference()
		if !needed || reference.given != "" {
			continue
		}
		raw := func(value string) *json.RawMessage { return new(json.RawMessage(strconv.Quote(value))) }
		if completed, err := (jsonpatch.Patch{{
			"op": raw("add"), "path": raw(reference.pointer),
			"value": raw(reference.spell(definition.Namespace, definition.Name)),
		}}).Apply([]byte(text)); err == nil {
			text = string(completed)
		}
	}
	return text
}
