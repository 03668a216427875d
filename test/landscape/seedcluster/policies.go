package seedcluster

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Denial is a connection that NetworkPolicies have refused.
type Denial struct {
	From client.ObjectKey
	To   string
}

// Denials returns all that have been refused so far.
func (n *Network) Denials() []Denial {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.denied.UnsortedList()
}

// admit applies the NetworkPolicies of both ends. As in Kubernetes, a node reaches all of its pods.
func (n *Network) admit(ctx context.Context, from, to endpoint, protocol corev1.Protocol) error {
	if from.pod == nil {
		return nil
	}
	var err error
	traffic := traffic{protocol: protocol, port: to.address.Port()}
	if traffic.from, err = partyOf(ctx, from); err != nil {
		return err
	}
	if traffic.to, err = partyOf(ctx, to); err != nil {
		return err
	}
	if traffic.isAllowed() {
		return nil
	}
	denial := Denial{From: client.ObjectKeyFromObject(from.pod), To: to.address.String()}
	if to.pod != nil {
		denial.To = fmt.Sprintf("%s:%d", client.ObjectKeyFromObject(to.pod), traffic.port)
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.denied.Insert(denial)
	return fmt.Errorf("NetworkPolicies keep %s from %s", denial.From, denial.To)
}

// party is an endpoint with its namespace's labels and policies.
type party struct {
	endpoint
	namespaceLabels map[string]string
	policies        []networkingv1.NetworkPolicy
}

func partyOf(ctx context.Context, end endpoint) (party, error) {
	if end.pod == nil {
		return party{endpoint: end}, nil
	}
	var namespace corev1.Namespace
	if err := end.cluster.cache.Get(ctx, client.ObjectKey{Name: end.pod.Namespace}, &namespace); err != nil {
		return party{}, err
	}
	var policies networkingv1.NetworkPolicyList
	err := end.cluster.cache.List(ctx, &policies, client.InNamespace(namespace.Name), client.UnsafeDisableDeepCopy)
	return party{end, namespace.Labels, policies.Items}, err
}

type traffic struct {
	from, to party
	protocol corev1.Protocol
	port     uint16
}

func (t traffic) isAllowed() bool {
	return t.from.allows(networkingv1.PolicyTypeEgress, func(policy networkingv1.NetworkPolicySpec) bool {
		return slices.ContainsFunc(policy.Egress, func(rule networkingv1.NetworkPolicyEgressRule) bool {
			return t.usesOneOf(rule.Ports) && t.to.isOneOf(rule.To, t.from)
		})
	}) && t.to.allows(networkingv1.PolicyTypeIngress, func(policy networkingv1.NetworkPolicySpec) bool {
		return slices.ContainsFunc(policy.Ingress, func(rule networkingv1.NetworkPolicyIngressRule) bool {
			return t.usesOneOf(rule.Ports) && t.from.isOneOf(rule.From, t.to)
		})
	})
}

// allows is true if no policy of that direction selects the party, or if one that does has a matching rule.
func (p party) allows(direction networkingv1.PolicyType, hasRule func(networkingv1.NetworkPolicySpec) bool) bool {
	isolated := false
	for _, policy := range p.policies {
		if slices.Contains(policy.Spec.PolicyTypes, direction) && selects(&policy.Spec.PodSelector, p.pod.Labels) {
			if hasRule(policy.Spec) {
				return true
			}
			isolated = true
		}
	}
	return !isolated
}

func (t traffic) usesOneOf(ports []networkingv1.NetworkPolicyPort) bool {
	return len(ports) == 0 || slices.ContainsFunc(ports, func(rule networkingv1.NetworkPolicyPort) bool {
		if ptr.Deref(rule.Protocol, corev1.ProtocolTCP) != t.protocol {
			return false
		}
		if rule.Port == nil {
			return true
		}
		first := portNumber(*rule.Port, ptr.Deref(t.to.pod, corev1.Pod{}).Spec.Containers)
		return first <= t.port && t.port <= max(first, uint16(ptr.Deref(rule.EndPort, 0)))
	})
}

// isOneOf matches the peers in a policy that selects owner.
func (p party) isOneOf(peers []networkingv1.NetworkPolicyPeer, owner party) bool {
	return len(peers) == 0 || slices.ContainsFunc(peers, func(peer networkingv1.NetworkPolicyPeer) bool {
		if block := peer.IPBlock; block != nil {
			holds := func(cidr string) bool { return netip.MustParsePrefix(cidr).Contains(p.address.Addr()) }
			return holds(block.CIDR) && !slices.ContainsFunc(block.Except, holds)
		}
		if p.pod == nil || p.cluster != owner.cluster || peer.PodSelector != nil && !selects(peer.PodSelector, p.pod.Labels) {
			return false
		}
		if peer.NamespaceSelector == nil {
			return p.pod.Namespace == owner.pod.Namespace
		}
		return selects(peer.NamespaceSelector, p.namespaceLabels)
	})
}

func selects(given *metav1.LabelSelector, set labels.Set) bool {
	selector, err := metav1.LabelSelectorAsSelector(given)
	return err == nil && selector.Matches(set)
}
