package network

import (
	"net/netip"
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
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

// EgressPolicy keeps a shoot's VMs from the blocked ranges, apart from their own, the cluster's DNS and the open namespaces.
// It is nil without any range. It is apart from the isolation policy, which the shoot's owner can switch off.
func EgressPolicy(podNetwork v1alpha1.PodNetwork, owner v1alpha1.Owner, namespace string) *networkingv1.NetworkPolicy {
	if len(podNetwork.BlockedCIDRs) == 0 {
		return nil
	}
	own := metav1.LabelSelector{MatchLabels: naming.OwnerLabels(owner, map[string]string{kubevirtv1.AppLabel: naming.AppLauncher})}
	allowed := []networkingv1.NetworkPolicyPeer{{PodSelector: &own}}
	for _, selector := range OpenNamespaces(podNetwork) {
		allowed = append(allowed, networkingv1.NetworkPolicyPeer{NamespaceSelector: &selector})
	}
	for _, everywhere := range []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")} {
		block := &networkingv1.IPBlock{CIDR: everywhere.String()}
		for _, text := range podNetwork.BlockedCIDRs {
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

// OpenNamespaces selects those whose pods nodes may reach. A provider cluster that is also the seed has the shoots' API
// servers behind Gardener's Istio ingress, and a policy sees that pod's address in place of its load balancer's.
func OpenNamespaces(podNetwork v1alpha1.PodNetwork) []metav1.LabelSelector {
	selectors := []metav1.LabelSelector{{MatchExpressions: []metav1.LabelSelectorRequirement{{
		Key: v1beta1constants.GardenRole, Operator: metav1.LabelSelectorOpIn, Values: []string{v1beta1constants.GardenRoleIstioIngress},
	}}}, {MatchExpressions: []metav1.LabelSelectorRequirement{{
		Key: v1beta1constants.LabelExposureClassHandlerName, Operator: metav1.LabelSelectorOpExists,
	}}}}
	if len(podNetwork.AllowedNamespaces) > 0 {
		selectors = append(selectors, metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{
			Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: podNetwork.AllowedNamespaces,
		}}})
	}
	return selectors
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
