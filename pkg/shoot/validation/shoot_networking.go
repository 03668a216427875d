package validation

import (
	"fmt"
	"net/netip"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/cni"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// shootNetworking compares a Shoot's spec.networking with the network that its nodes are on.
func (f *findings) shootNetworking(networking *gardencorev1beta1.Networking, resolved *shootpkg.Shoot) {
	if networking == nil {
		return
	}
	path := field.NewPath("spec", "networking")
	if pods, err := netip.ParsePrefix(resolved.PodNetwork.CIDR); err == nil && networking.Nodes != nil {
		nodes, err := netip.ParsePrefix(*networking.Nodes)
		f.invalidIf(err == nil && (nodes.Bits() > pods.Bits() || !nodes.Contains(pods.Addr())), path.Child("nodes"), *networking.Nodes,
			fmt.Sprintf("must cover the provider cluster's pod range %s, from which the VMs get their addresses; "+
				"in a new Shoot, leave it out", pods))
	}

	const withoutOverlay = "the shoot has no overlay, and "
	switch routing, at := shootnetworks.PodRoutingOf(networking), path.Child("providerConfig", "overlay"); {
	case routing == shootnetworks.Overlay:
		f.forbiddenIf(shootnetworks.IsDualStack(networking) && shootnetworks.HasKnownOverlay(networking), at,
			"Gardener supports dual-stack only without an overlay; set enabled: false")
	case shootnetworks.NodeNetwork(resolved.Networks) == nil:
		// That an IPv6 shoot needs a node network has been said.
		f.forbiddenIf(!slices.Contains(networking.IPFamilies, gardencorev1beta1.IPFamilyIPv6), at, withoutOverlay+
			"the provider's pod network does not carry its pods' addresses; enable the overlay, or mark a network as default")
	case slices.ContainsFunc(resolved.Infrastructure.Networks.TenantNetworks, filtersNodeTraffic):
		f.add(field.Forbidden(at, withoutOverlay+"OVN-Kubernetes drops its pods' addresses on a network with subnets; "+
			"enable the overlay, or give the node network static addresses in place of subnets"))
	case routing != shootnetworks.NodeRoutes:
		resolved.Warnings = append(resolved.Warnings, field.Forbidden(at, withoutOverlay+
			"nothing here routes between its nodes' pods; set createPodRoutes: true, unless your own routers do"))
	}
}

func filtersNodeTraffic(network v1alpha1.TenantNetwork) bool {
	if !network.Default || len(network.Config) > MaxCNIConfigBytes {
		return false
	}
	config, _ := cni.Parse(network.Config) // Infrastructure reports that
	return config.FiltersSourceAddresses()
}
