// Package bastion builds the VM, NetworkPolicy and Service of a Bastion.
package bastion

import (
	"maps"
	"net/netip"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

const sshPort = 22

// Bastion is a small VM on the node network, through which users reach the nodes by SSH.
type Bastion struct {
	desiredmachine.Machine
	loadBalancers *v1alpha1.LoadBalancers
	ingress       []networkingv1.IPBlock
}

// Name names the VM of a Bastion resource, and all that belongs to it.
func Name(owner v1alpha1.Owner, resourceName string) string {
	return naming.Name(owner.TechnicalID, "bastion", naming.ShortHash(resourceName))
}

// New returns a bastion like a machine of the pool, in its first zone. It refuses ranges that cannot be enforced.
func New(shoot *shootpkg.Shoot, pool *shootpkg.Pool, bastion *extensionsv1alpha1.Bastion) (Bastion, error) {
	name := Name(shoot.Owner, bastion.Name)
	b := Bastion{
		Machine: desiredmachine.Machine{Namespace: shoot.Namespace, Name: name}, loadBalancers: shoot.Profile.Config.LoadBalancers,
	}
	for _, policy := range bastion.Spec.Ingress {
		b.ingress = append(b.ingress, policy.IPBlock)
	}

	onlyNodeNetwork := *shoot
	onlyNodeNetwork.Networks = nil
	nodeNetwork := shootnetworks.NodeNetwork(shoot.Networks)
	switch {
	case len(b.ingress) == 0:
		return b, errorclass.Errorf(errorclass.InvalidInput, "spec.ingress: name at least one range")
	case pool.Image.UserDataFormat == v1alpha1.Ignition:
		return b, errorclass.Errorf(errorclass.InvalidInput,
			"the image %s uses Ignition, and cannot run a bastion's script; name another in the CloudProfile's spec.bastion",
			pool.Image.Name)
	case nodeNetwork != nil && !b.isOpenToAll(shoot.IPFamilies):
		return b, errorclass.Errorf(errorclass.InvalidInput,
			"spec.ingress cannot be enforced on the node network %s, where no NetworkPolicy applies; "+
				"reach the nodes over that network directly, or accept a bastion that is open to all of it with the range "+
				"0.0.0.0/0 (::/0 for IPv6)", nodeNetwork.Name)
	case nodeNetwork != nil:
		onlyNodeNetwork.Networks = []v1alpha1.NetworkStatus{*nodeNetwork}
	}

	b.Class = desiredpool.ProviderSpec(&onlyNodeNetwork, pool, pool.Zones[0])
	template := b.Class.VM.Template
	// Without a pool's labels it is no node: not to MCM, and not to load balancers.
	template.ObjectMeta.Labels = naming.OwnerLabels(shoot.Owner, map[string]string{naming.LabelBastion: name})
	template.Spec.Affinity.PodAntiAffinity = nil
	template.Spec.EvictionStrategy = new(kubevirtv1.EvictionStrategyNone)
	return b, nil
}

func (b Bastion) isOpenToAll(families []corev1.IPFamily) bool {
	open := sets.New[corev1.IPFamily]()
	for _, block := range b.ingress {
		switch prefix, err := netip.ParsePrefix(block.CIDR); {
		case err != nil || prefix.Bits() > 0 || len(block.Except) > 0:
		case prefix.Addr().Is4():
			open.Insert(corev1.IPv4Protocol)
		default:
			open.Insert(corev1.IPv6Protocol)
		}
	}
	return len(open) > 0 && open.HasAll(families...)
}

// OnPodNetwork reports whether the bastion needs its Policy and Service. On another network, it is reached directly.
func (b Bastion) OnPodNetwork() bool {
	return len(b.Class.Networks) == 0
}

// Policy lets in SSH from the given ranges, and nothing else.
func (b Bastion) Policy() *networkingv1.NetworkPolicy {
	rule := networkingv1.NetworkPolicyIngressRule{
		Ports: []networkingv1.NetworkPolicyPort{{Protocol: new(corev1.ProtocolTCP), Port: new(intstr.FromInt32(sshPort))}},
	}
	for _, block := range b.ingress {
		rule.From = append(rule.From, networkingv1.NetworkPolicyPeer{IPBlock: &block})
	}
	return &networkingv1.NetworkPolicy{ObjectMeta: b.ObjectMeta(b.Name), Spec: networkingv1.NetworkPolicySpec{
		PodSelector: desirednetwork.Launchers(b.Class.Owner, naming.LabelBastion, b.Name),
		PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
		Ingress:     []networkingv1.NetworkPolicyIngressRule{rule},
	}}
}

// Service returns the bastion's load balancer.
func (b Bastion) Service() *corev1.Service {
	service := &corev1.Service{ObjectMeta: b.ObjectMeta(b.Name), Spec: corev1.ServiceSpec{
		Type:     corev1.ServiceTypeLoadBalancer,
		Selector: desirednetwork.Launchers(b.Class.Owner, naming.LabelBastion, b.Name).MatchLabels,
		Ports:    []corev1.ServicePort{{Name: "ssh", Port: sshPort}},
		// Keeps the client's address, which the policy goes by.
		ExternalTrafficPolicy: corev1.ServiceExternalTrafficPolicyLocal,
	}}
	if settings := b.loadBalancers; settings != nil {
		service.Annotations, service.Spec.LoadBalancerClass = maps.Clone(settings.Annotations),
			optional.UnlessZero(settings.ClassName)
	}
	for _, block := range b.ingress {
		service.Spec.LoadBalancerSourceRanges = append(service.Spec.LoadBalancerSourceRanges, block.CIDR)
	}
	return service
}
