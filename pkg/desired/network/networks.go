// Package network builds a shoot's tenant networks, NetworkPolicies and load balancer endpoints.
package network

import (
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/cni"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// TenantNetworks returns the NetworkAttachmentDefinitions that live and die with a shoot.
func TenantNetworks(
	config *v1alpha1.InfrastructureConfig, owner v1alpha1.Owner, namespace string,
) []*multusv1.NetworkAttachmentDefinition {
	var definitions []*multusv1.NetworkAttachmentDefinition
	for _, network := range config.Networks.TenantNetworks {
		definition := &multusv1.NetworkAttachmentDefinition{
			TypeMeta:   naming.TypeMeta(multusv1.SchemeGroupVersion, "NetworkAttachmentDefinition"),
			ObjectMeta: naming.ObjectMeta(naming.TenantNetworkName(owner, network.Name), namespace, owner),
		}
		definition.Spec.Config = cni.Complete(network.Config, client.ObjectKeyFromObject(definition))
		if cniConfig, err := cni.Parse(network.Config); err == nil && cniConfig.DeviceResource() != "" {
			definition.Annotations = map[string]string{cni.AnnotationResourceName: cniConfig.DeviceResource()}
		}
		definitions = append(definitions, definition)
	}
	return definitions
}

// Kubernetes' default range of node ports, which Gardener does not let a shoot change.
const firstNodePort, lastNodePort = 30000, 32767

// IsolationPolicyName names the policy that IsolationPolicy returns.
func IsolationPolicyName(owner v1alpha1.Owner) string {
	return naming.Name(owner.TechnicalID)
}

// IsolationPolicy lets in only the shoot's own VMs, and traffic to node ports. It is nil for a shoot that has
// switched it off, or whose nodes are not on the pod network.
func IsolationPolicy(config *v1alpha1.InfrastructureConfig, owner v1alpha1.Owner, namespace string) *networkingv1.NetworkPolicy {
	if !ptr.Deref(config.Networks.Isolated, true) ||
		shootnetworks.NodeNetwork(shootnetworks.Networks(config, nil, owner, namespace)) != nil {
		return nil
	}
	var nodePorts []networkingv1.NetworkPolicyPort
	for _, protocol := range []corev1.Protocol{corev1.ProtocolTCP, corev1.ProtocolUDP, corev1.ProtocolSCTP} {
		nodePorts = append(nodePorts, networkingv1.NetworkPolicyPort{
			Protocol: &protocol, Port: new(intstr.FromInt32(firstNodePort)), EndPort: new(int32(lastNodePort)),
		})
	}
	return &networkingv1.NetworkPolicy{
		TypeMeta:   naming.TypeMeta(networkingv1.SchemeGroupVersion, "NetworkPolicy"),
		ObjectMeta: naming.ObjectMeta(IsolationPolicyName(owner), namespace, owner),
		Spec: networkingv1.NetworkPolicySpec{
			PodSelector: Launchers(owner, naming.LabelCCMRole, naming.CCMRoleWorker),
			PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
			Ingress: []networkingv1.NetworkPolicyIngressRule{
				{
					From: []networkingv1.NetworkPolicyPeer{
						{PodSelector: &metav1.LabelSelector{MatchLabels: naming.OwnerLabels(owner)}},
					},
				},
				{Ports: nodePorts},
			},
		},
	}
}

// Launchers selects the pods of a shoot's VMs with a label, but not CDI's pods, which may inherit a disk's labels.
func Launchers(owner v1alpha1.Owner, label, value string) metav1.LabelSelector {
	return metav1.LabelSelector{
		MatchLabels: naming.OwnerLabels(owner, map[string]string{kubevirtv1.AppLabel: naming.AppLauncher, label: value}),
	}
}
