package network

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// EgressPolicyName names the policy that EgressPolicy returns.
func EgressPolicyName(owner v1alpha1.Owner) string {
	return naming.Name(owner.TechnicalID, "egress", naming.ShortHash(owner.TechnicalID)) // no other shoot's technical ID
}

// EgressPolicy keeps a shoot's VMs from the ranges, their own and the cluster's DNS aside. It is nil without any.
// It is apart from the isolation policy, which the shoot's owner can switch off.
func EgressPolicy(blockedCIDRs []string, owner v1alpha1.Owner, namespace string) *networkingv1.NetworkPolicy {
	if len(blockedCIDRs) == 0 {
		return nil
	}
	own := metav1.LabelSelector{MatchLabels: naming.OwnerLabels(owner, map[string]string{kubevirtv1.AppLabel: naming.AppLauncher})}
	allowed := []networkingv1.NetworkPolicyPeer{{PodSelector: &own}}
	for _, everywhere := range []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")} {
		block := &networkingv1.IPBlock{CIDR: everywhere.String()}
		for _, text := range blockedCIDRs {
			if blocked, err := netip.ParsePrefix(text); err == nil && blocked.Overlaps(everywhere) {
				block.Except = append(block.Except, blocked.Masked().String())
			}
		}
		if !slices.Contains(block.Except, block.CIDR) { // Kubernetes takes only exceptions that are smaller
			allowed = append(allowed, networkingv1.NetworkPolicyPeer{IPBlock: block})
		}
	}
	return &networkingv1.NetworkPolicy{
		TypeMeta:   naming.TypeMeta(networkingv1.SchemeGroupVersion, "NetworkPolicy"),
		ObjectMeta: naming.ObjectMeta(EgressPolicyName(owner), namespace, owner),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: own,
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeEgress},
			Egress: []networkingv1.NetworkPolicyEgressRule{
				{To: allowed}, toDNS(metav1.NamespaceSystem, 53), toDNS("openshift-dns", 5353),
			},
		},
	}
}

// toDNS allows a port of all pods in a namespace, as each distribution labels its DNS servers differently.
func toDNS(namespace string, port int32) networkingv1.NetworkPolicyEgressRule {
	rule := networkingv1.NetworkPolicyEgressRule{To: []networkingv1.NetworkPolicyPeer{
		{NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}}},
	}}
	for _, protocol := range []corev1.Protocol{corev1.ProtocolUDP, corev1.ProtocolTCP} {
		rule.Ports = append(rule.Ports, networkingv1.NetworkPolicyPort{Protocol: &protocol, Port: new(intstr.FromInt32(port))})
	}
	return rule
}
