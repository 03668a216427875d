package preflight

import (
	"context"
	"net/netip"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// checkPodNetwork compares the shoot's network with the provider cluster's, in which its nodes are pods.
// hosts is nil if they could not be read.
func (s *checker) checkPodNetwork(ctx context.Context, hosts []corev1.Node) {
	const check = "address-overlap"
	if shootnetworks.NodeNetwork(s.Resolved.Networks) != nil {
		return
	}
	path := field.NewPath("spec", "networking")
	var podRanges, serviceRanges []string
	for _, host := range hosts {
		podRanges = append(podRanges, host.Spec.PodCIDRs...)
	}
	if len(podRanges) == 0 {
		s.report(Unchecked, check, path, "compare it by hand with the shoot's nodes, pods and services",
			"the provider cluster's pod range is not to be seen on its Nodes")
	}
	var services networkingv1.ServiceCIDRList
	if s.browse(ctx, check, path, "the provider cluster's service range", &services, client.ListOptions{}) &&
		len(services.Items) == 0 {
		s.report(Unchecked, check, path, "compare it by hand with the shoot's pods and services",
			"the provider cluster does not publish its service range")
	}
	for _, ranges := range services.Items {
		serviceRanges = append(serviceRanges, ranges.Spec.CIDRs...)
	}

	networking := *s.Shoot.Spec.Networking
	for _, own := range shootpkg.Ranges(networking) {
		for i, ranges := range [][]string{podRanges, serviceRanges} {
			if other, found := findPrefix(ranges, own.Prefix.Overlaps); found {
				s.report(Error, check, own.Path, "give the shoot another range, or a node network of its own",
					"the shoot's range %s overlaps the provider cluster's %s range %s",
					own.Prefix, []string{"pod", "service"}[i], other)
			}
		}
	}
	nodes, _ := netip.ParsePrefix(*networking.Nodes)
	if other, found := findPrefix(podRanges, func(pods netip.Prefix) bool {
		return pods.Addr().Is4() && (pods.Bits() < nodes.Bits() || !nodes.Contains(pods.Addr()))
	}); found {
		s.report(Error, check, path.Child("nodes"), "set it to the provider cluster's whole pod range",
			"%s does not cover the provider cluster's pod range %s, from which VMs get their addresses", nodes, other)
	}
	s.checkOverlay(hosts, networking)
}

func findPrefix(texts []string, matches func(netip.Prefix) bool) (netip.Prefix, bool) {
	for _, text := range texts {
		if prefix, err := netip.ParsePrefix(text); err == nil && matches(prefix) {
			return prefix, true
		}
	}
	return netip.Prefix{}, false
}

// overlayAnnotations are the marks that network plugins with a tunnel leave on their Nodes.
var overlayAnnotations = []struct{ key, plugin string }{
	{"projectcalico.org/IPv4IPIPTunnelAddr", "Calico"},
	{"projectcalico.org/IPv4VXLANTunnelAddr", "Calico"},
	{"flannel.alpha.coreos.com/backend-data", "Flannel"},
	{"k8s.ovn.org/node-subnets", "OVN-Kubernetes"},
}

func (s *checker) checkOverlay(hosts []corev1.Node, networking gardencorev1beta1.Networking) {
	if len(hosts) == 0 || shootnetworks.PodRoutingOf(&networking) != shootnetworks.Overlay {
		return
	}
	var plugin string
	for _, mark := range overlayAnnotations {
		if _, found := hosts[0].Annotations[mark.key]; found {
			plugin = mark.plugin
		}
	}
	if slices.ContainsFunc(hosts[0].Status.Conditions, func(condition corev1.NodeCondition) bool {
		return condition.Reason == "CiliumIsUp"
	}) {
		plugin = "Cilium"
	}
	if plugin != "" {
		s.report(Warning, "overlay", field.NewPath("spec", "networking", "providerConfig"),
			`set the shoot's MTU and tunnel port, and let the provider pass the tunnel: see "Overlay in an overlay" in docs/usage/networks.md`,
			"the shoot's overlay network runs inside that of the provider cluster's %s", plugin)
	}
}
