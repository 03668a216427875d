package validation

import (
	"fmt"
	"net/netip"
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

func ipv6Path() *field.Path {
	return shootnetworks.InfrastructurePath().Child("networks", "ipv6")
}

// ipv6Ranges returns those of nodes, pods and Services. One that cannot be read is not valid.
func ipv6Ranges(given v1alpha1.IPv6Ranges) []shootpkg.Range {
	parse := func(name, text string) shootpkg.Range {
		prefix, _ := netip.ParsePrefix(text)
		return shootpkg.Range{Path: ipv6Path().Child(name), Prefix: prefix}
	}
	return []shootpkg.Range{parse("nodeCIDR", given.NodeCIDR), parse("podCIDR", given.PodCIDR), parse("serviceCIDR", given.ServiceCIDR)}
}

// dualStack requires the second family's ranges, and a node network that gives addresses of both.
func (f *findings) dualStack(shoot *gardencorev1beta1.Shoot, config *v1alpha1.InfrastructureConfig, nodeNetwork shootnetworks.Attached) {
	networking, addressing := shoot.Spec.Networking, nodeNetwork.EffectiveAddressing()
	for i, cidr := range []*string{networking.Nodes, networking.Pods, networking.Services} {
		f.invalidIf(netutils.IsIPv6CIDRString(ptr.Deref(cidr, "")), field.NewPath("spec", "networking", []string{"nodes", "pods", "services"}[i]),
			ptr.Deref(cidr, ""), "in a dual-stack shoot this is the IPv4 range, whichever family comes first; the other goes into "+ipv6Path().String())
	}
	isStatic := addressing.Type == v1alpha1.AddressingStatic
	f.requiredIf(isStatic && addressing.IPv6 == nil, nodeNetwork.Path.Child("addressing", "ipv6"),
		"the static node network of a dual-stack shoot needs an IPv6 subnet too")
	if config.Networks.IPv6 == nil {
		f.add(field.Required(ipv6Path(), "a dual-stack shoot needs podCIDR and serviceCIDR, and nodeCIDR unless its node network is Static"))
		return
	}

	given := shootnetworks.IPv6Ranges(config, &nodeNetwork.Attachment)
	ranges := ipv6Ranges(given)
	for i, text := range []string{given.NodeCIDR, given.PodCIDR, given.ServiceCIDR} {
		prefix, path := ranges[i].Prefix, ranges[i].Path
		switch {
		case text == "":
			f.requiredIf(i > 0 || !isStatic, path, "name an IPv6 range, such as one from fd00::/8")
		case !prefix.Addr().Is6() || prefix.Addr().Is4In6():
			f.add(field.Invalid(path, text, "must be an IPv6 CIDR, such as fd00:30::/48"))
		case f.cidr(text, path).IsValid():
			for _, other := range ranges[:i] {
				f.invalidIf(prefix.Overlaps(other.Prefix), path, text, fmt.Sprintf("overlaps %s (%s)", other.Path, other.Prefix))
			}
		}
	}
	nodes, pods, services := ranges[0], ranges[1], ranges[2]
	if subnet, err := netip.ParsePrefix(ptr.Deref(addressing.IPv6, v1alpha1.IPv6Addressing{}).Subnet); err == nil && nodes.Prefix.IsValid() {
		f.invalidIf(nodes.Prefix.Bits() > subnet.Bits() || !nodes.Prefix.Contains(subnet.Addr()), nodes.Path, given.NodeCIDR,
			fmt.Sprintf("must cover the node network's subnet %s; leave it out", subnet))
	}
	if pods.Prefix.Addr().Is6() {
		f.podRangeSize(pods, ptr.Deref(shoot.Spec.Kubernetes.KubeControllerManager, gardencorev1beta1.KubeControllerManagerConfig{}).NodeCIDRMaskSizeIPv6)
	}
	// Before Kubernetes 1.33 the API server takes no larger one, and the cluster's DNS has the tenth address.
	f.invalidIf(services.Prefix.Addr().Is6() && (services.Prefix.Bits() < 108 || services.Prefix.Bits() > 124), services.Path, given.ServiceCIDR,
		"must be between /108 and /124")
}

// podRangeSize follows kube-controller-manager, which cuts the range into at most 2¹⁶ shares, as Gardener has it do by default.
func (f *findings) podRangeSize(pods shootpkg.Range, nodeMask *int32) {
	const shareBits, smallestShare = 16, 120
	bits := pods.Prefix.Bits()
	if nodeMask == nil {
		f.invalidIf(bits+shareBits > smallestShare, pods.Path, pods.Prefix.String(),
			fmt.Sprintf("leaves each node too few addresses; use /%d or a larger range", smallestShare-shareBits))
		return
	}
	mask := int(*nodeMask)
	f.invalidIf(bits >= mask || bits+shareBits < mask, pods.Path, pods.Prefix.String(),
		fmt.Sprintf("with nodeCIDRMaskSizeIPv6 at %d, must be between /%d and /%d", mask, mask-shareBits, mask-1))
}

// secondFamily compares the IPv6 ranges with all networks, those of pools too, and warns of ranges that nothing uses.
func (f *findings) secondFamily(shoot *gardencorev1beta1.Shoot, resolved *shootpkg.Shoot) {
	given := resolved.Infrastructure.Networks.IPv6
	switch {
	case given == nil:
	case !usesIPv6Ranges(shoot):
		resolved.Warnings = append(resolved.Warnings,
			field.Forbidden(ipv6Path(), "has no effect, as the shoot is not dual-stack; remove it, or set spec.networking.ipFamilies to [IPv4, IPv6]"))
	default:
		for _, static := range ipam.Pools(resolved.AllNetworks()) {
			isNodeNetwork := slices.ContainsFunc(resolved.Networks, func(network v1alpha1.NetworkStatus) bool {
				return network.Default && network.Name == static.Network
			})
			for _, own := range ipv6Ranges(*given)[1:] {
				f.invalidIf(!isNodeNetwork && own.Prefix.Overlaps(static.Subnet), own.Path, own.Prefix.String(),
					fmt.Sprintf("overlaps the subnet %s of one of the shoot's networks", static.Subnet))
			}
		}
	}
}

// usesIPv6Ranges is also true after the way back to IPv4. kube-controller-manager does not start without the range of a Node's pods.
func usesIPv6Ranges(shoot *gardencorev1beta1.Shoot) bool {
	return shootnetworks.IsDualStack(shoot.Spec.Networking) ||
		v1beta1helper.GetCondition(shoot.Status.Constraints, gardencorev1beta1.ShootDualStackNodesMigrationReady) != nil
}

// dualStackUpdate keeps the IPv6 ranges while pods and Services have addresses from them, and a migration to Gardener's order.
func (f *findings) dualStackUpdate(shoot, old *gardencorev1beta1.Shoot, profile shootpkg.Profile) {
	if v1beta1helper.IsWorkerless(shoot) || v1beta1helper.IsWorkerless(old) {
		return
	}
	f.forbiddenIf(shootnetworks.IsDualStack(shoot.Spec.Networking) && !shootnetworks.IsDualStack(old.Spec.Networking) &&
		shootnetworks.HasKnownOverlay(old.Spec.Networking), field.NewPath("spec", "networking", "ipFamilies"),
		"dual-stack needs pods without an overlay; first set providerConfig.overlay.enabled to false, and let the shoot reconcile")
	if !usesIPv6Ranges(old) {
		return
	}
	rangesOf := func(shoot *gardencorev1beta1.Shoot) []shootpkg.Range {
		config, _ := decode.Config[v1alpha1.InfrastructureConfig](shoot.Spec.Provider.InfrastructureConfig, nil) // Infrastructure reports that
		return ipv6Ranges(shootnetworks.IPv6Ranges(config, shootnetworks.NodeAttachment(config, profile.In(shoot.Spec.Region).Config.Networks)))
	}
	now := rangesOf(shoot)
	for i, before := range rangesOf(old) {
		f.forbiddenIf(before.Prefix.Addr().Is6() && before.Prefix.Masked() != now[i].Prefix.Masked(), before.Path,
			fmt.Sprintf("must stay %s until the shoot is IPv4 again, and all its nodes have been replaced", before.Prefix))
	}
}
