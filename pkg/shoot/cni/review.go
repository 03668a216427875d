package cni

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// Use is how a shoot uses a network.
type Use struct {
	v1alpha1.Attachment
	// Definition names the network's definition. In admission, a * stands for each part that is not known yet.
	Definition types.NamespacedName
	// IsTenantNetwork says that the config is completed before it is used.
	IsTenantNetwork bool
	// Nodes is the shoot's range of nodes, and Peak the most VMs that it has at once.
	Nodes netip.Prefix
	Peak  int64
	// IsDualStack says that the nodes need an address of each family.
	IsDualStack bool
}

// Verdict is something that a CNI config would not do for a VM.
type Verdict struct {
	// IsWarning marks what works only in special set-ups. All else never works.
	IsWarning       bool
	Problem, Remedy string
}

type review struct {
	Use
	verdicts []Verdict
}

func (r *review) refuseIf(condition bool, remedy, format string, args ...any) {
	if condition {
		r.verdicts = append(r.verdicts, Verdict{Problem: fmt.Sprintf(format, args...), Remedy: remedy})
	}
}

func (r *review) warnIf(condition bool, remedy, format string, args ...any) {
	if condition {
		r.verdicts = append(r.verdicts, Verdict{IsWarning: true, Problem: fmt.Sprintf(format, args...), Remedy: remedy})
	}
}

// Review says what the config would not do in this use. It has nothing against a plugin that it does not know.
func (c Config) Review(use Use) []Verdict {
	r := &review{Use: use}
	for _, plugin := range c.chain() {
		r.device(plugin)
		r.ownName(plugin)
		r.ovnNetwork(c, plugin)
		// Static addressing beside an ipam is refused in any case.
		if r.addresses(plugin); use.Default && use.Binding != v1alpha1.BindingSRIOV &&
			use.EffectiveAddressing().Type == v1alpha1.AddressingDHCP {
			r.nodeAddresses(plugin)
		}
	}
	return r.verdicts
}

func (r *review) device(p plugin) {
	r.refuseIf(p.Type == "host-device" && r.IsTenantNetwork && cmp.Or(p.Device, p.HardwareAddr, p.KernelPath, p.PCIBusID) != "",
		"use the bridge plugin, or a resourceName under which hosts offer their spare devices",
		"host-device would take the named interface away from the host")
	r.refuseIf(p.Type == "macvlan" || p.Type == "ipvlan", "use the bridge plugin, or macvtap with its binding plugin",
		"%s does not carry a bridged guest", p.Type)
	r.refuseIf(p.Type == "macvtap" && r.BindingPlugin == "", "set bindingPlugin to the name under which KubeVirt has it",
		"macvtap does not carry a bridged guest")
	r.refuseIf((p.Type == "sriov" || p.Type == "ib-sriov") && r.Binding != v1alpha1.BindingSRIOV && r.BindingPlugin == "",
		"set binding: SRIOV", "with the plugin %s, a bridged guest gets no device", p.Type)
}

func (r *review) ownName(p plugin) {
	reference, needed := p.selfReference()
	if !needed || reference.given == "" && r.IsTenantNetwork {
		return
	}
	right, remedy := reference.spell(r.Definition.Namespace, r.Definition.Name), "correct the definition"
	if r.IsTenantNetwork {
		remedy = "leave it out, and it is filled in"
	}
	matches, _ := path.Match(right, reference.given) // Kubernetes' names have no other special character
	r.refuseIf(!matches, remedy, "%s must be %q, not %q", reference.key, right, reference.given)
}

// ovnNetwork holds the rules by which OVN-Kubernetes reads a definition.
func (r *review) ovnNetwork(c Config, p plugin) {
	if p.Type != ovnKubernetes || p.Topology == "" {
		return
	}
	r.refuseIf(len(c.Plugins) > 1, "remove the other plugins", "OVN-Kubernetes takes no chain of plugins")
	r.refuseIf(slices.Contains([]string{"", "default", "ovn-kubernetes"}, c.Name),
		`give "name" at the top, which all definitions of one network share`,
		"OVN-Kubernetes needs a name for the network, other than default and ovn-kubernetes")
}

func (r *review) addresses(p plugin) {
	switch {
	case r.Binding == v1alpha1.BindingSRIOV:
		r.refuseIf(p.IPAM.Type != "", "remove it, and use Static addressing or a DHCP server on that network",
			"nothing hands a passed-through function the address from its ipam")
	case p.IPAM.Type == "static", p.IPAM.Type == whereabouts && len(p.IPAM.Addresses) > 0:
		r.refuseIf(true, "remove the ipam, and use addressing of type Static", "its ipam would give every VM the same address")
	case p.Type == ovnKubernetes:
		r.refuseIf(p.IPAM.Type != "", "use its subnets instead", "OVN-Kubernetes takes no ipam")
		r.refuseIf(p.AllowPersistentIPs && p.Topology == "layer3", "use the topology layer2 or localnet",
			"OVN-Kubernetes has no persistent addresses on layer 3")
	case p.Type == kubeOVN:
		r.refuseIf(p.IPAM.Type == "" && r.EffectiveAddressing().Type == v1alpha1.AddressingStatic, "use DHCP",
			"Kube-OVN hands out addresses itself, and KubeVirt would report those in place of the static ones")
	}
}

// nodeAddresses holds the rules for a node network whose addresses come from the CNI.
func (r *review) nodeAddresses(p plugin) {
	ranges := p.ranges()
	if r.IsDualStack && r.BindingPlugin == "" && (Config{plugin: p}).GivesAddresses() {
		r.refuseIf(true, "use a network with addressing of type Static, or with a DHCP server outside the provider cluster",
			"it hands out addresses itself, of which KubeVirt passes only the IPv4 one to a bridged guest")
		return
	}
	if r.BindingPlugin == "" && p.IPAM.Type != "" && (r.Nodes.Addr().Is6() ||
		len(ranges) > 0 && !slices.ContainsFunc(ranges, addressRange.is4)) {
		r.refuseIf(true, "remove the ipam, and use addressing of type Static",
			"KubeVirt hands no IPv6 address from an ipam to a bridged guest")
		return
	}
	if len(ranges) > 0 && r.Nodes.IsValid() {
		// The guest gets the first address of its family.
		used := ranges[max(slices.IndexFunc(ranges, func(c addressRange) bool { return c.is4() == r.Nodes.Addr().Is4() }), 0)]
		r.refuseIf(!used.liesIn(r.Nodes), "change one of them, as Gardener's VPN is built from the latter",
			"the range %s lies outside spec.networking.nodes (%s)", used.text, r.Nodes)
		// OVN-Kubernetes goes on to its next subnet when one is full.
		r.refuseIf(used.Size() < r.Peak && (p.Type != ovnKubernetes || len(ranges) == 1), "widen it",
			"the range %s has %d addresses, too few for the pools' maximum plus surge of %d", used.text, used.Size(), r.Peak)
		gateway, _ := netip.ParseAddr(p.IPAM.Gateway)
		r.warnIf(p.IPAM.Type == whereabouts && used.Contains(gateway), "exclude it, or set range_start after it",
			"whereabouts may give a VM the gateway's address %s", gateway)
	}
	r.warnIf(p.IPAM.Type == hostLocal, "use whereabouts or addressing of type Static, unless there is only one host",
		"host-local keeps a list on each host, so VMs on two hosts can get the same address")
	// A DHCP server brings its own routes, and an unknown ipam may.
	handsOut := p.IPAM.Type == whereabouts || p.IPAM.Type == hostLocal ||
		p.Type == kubeOVN || p.Type == ovnKubernetes && p.subnets() != ""
	r.warnIf(handsOut && r.BindingPlugin == "" && !r.hasDefaultRoute(p),
		"add a route to 0.0.0.0/0 to the ipam's routes, or to addressing.routes",
		"it gives the nodes no default route, so they reach only their own subnet")
}

func (r *review) hasDefaultRoute(p plugin) bool {
	destinations := make([]string, 0, len(p.IPAM.Routes))
	for _, route := range p.IPAM.Routes {
		destinations = append(destinations, route.Dst)
	}
	for _, route := range r.EffectiveAddressing().Routes {
		destinations = append(destinations, route.To)
	}
	return p.IsDefaultGateway || slices.ContainsFunc(destinations, func(to string) bool { return strings.HasSuffix(to, "/0") })
}
