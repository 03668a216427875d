package infrastructure

import (
	"net/netip"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// networkingStatus repeats the Shoot's ranges, and adds the second family's, which Gardener learns of in no other way.
// In an IPv6 shoot, Calico and Cilium read theirs only from the status.
func networkingStatus(
	shoot *gardencorev1beta1.Shoot, config *v1alpha1.InfrastructureConfig, networks []v1alpha1.NetworkStatus,
) *extensionsv1alpha1.InfrastructureStatusNetworking {
	networking := ptr.Deref(shoot.Spec.Networking, gardencorev1beta1.Networking{})
	reported := ptr.Deref(shoot.Status.Networking, gardencorev1beta1.NetworkingStatus{})
	var second v1alpha1.IPv6Ranges
	// After the way back to IPv4, Nodes still have IPv6 pod ranges, and kube-controller-manager needs to know them.
	if nodeNetwork := shootnetworks.NodeNetwork(networks); nodeNetwork != nil && config.Networks.IPv6 != nil &&
		(shootnetworks.IsDualStack(&networking) || len(reported.Nodes) > 1) {
		second = shootnetworks.IPv6Ranges(config, &nodeNetwork.Attachment)
	}
	ranges := func(first *string, second string) (cidrs []string) {
		if first != nil {
			cidrs = []string{*first}
		}
		if prefix, err := netip.ParsePrefix(second); err == nil {
			cidrs = append(cidrs, prefix.String())
		}
		if len(networking.IPFamilies) > 0 && networking.IPFamilies[0] == gardencorev1beta1.IPFamilyIPv6 {
			slices.Reverse(cidrs)
		}
		return cidrs
	}
	return &extensionsv1alpha1.InfrastructureStatusNetworking{
		Nodes: ranges(networking.Nodes, second.NodeCIDR), Pods: ranges(networking.Pods, second.PodCIDR), Services: ranges(networking.Services, second.ServiceCIDR),
	}
}
