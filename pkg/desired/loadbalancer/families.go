package loadbalancer

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	netutils "k8s.io/utils/net"
	"k8s.io/utils/ptr"
)

// requiresBoth is false for a Service that can do with one family.
func (l LoadBalancer) requiresBoth() bool {
	return ptr.Deref(l.Service.Spec.IPFamilyPolicy, "") == corev1.IPFamilyPolicyRequireDualStack
}

// families returns those to ask the provider cluster for. A Service that only prefers both does without one that its
// source ranges shut out, or that its requested address is not of.
func (l LoadBalancer) families() []corev1.IPFamily {
	ranges, _ := l.sourceRanges() // an error is an Obstacle
	requested := l.Service.Spec.LoadBalancerIP
	usable := slices.DeleteFunc(slices.Clone(l.Service.Spec.IPFamilies), func(family corev1.IPFamily) bool {
		return !admits(ranges, family) ||
			AllowsAddress(l.Config.LoadBalancers, requested) && requested != "" && netutils.IsIPv6String(requested) != (family == corev1.IPv6Protocol)
	})
	if l.requiresBoth() || len(usable) == 0 {
		return l.Service.Spec.IPFamilies
	}
	return usable
}

// admits reports whether source ranges let in anybody of a family.
func admits(ranges []string, family corev1.IPFamily) bool {
	return len(ranges) == 0 ||
		slices.ContainsFunc(ranges, func(text string) bool { return netutils.IsIPv6CIDRString(text) == (family == corev1.IPv6Protocol) })
}

// servedFamilies returns those that the provider's Service has, and is to pass on.
func (l LoadBalancer) servedFamilies(existing *corev1.Service) []corev1.IPFamily {
	wanted := l.families()
	return slices.DeleteFunc(slices.Clone(existing.Spec.IPFamilies), func(family corev1.IPFamily) bool { return !slices.Contains(wanted, family) })
}

// adjustFamilies never changes a Service's first family, which Kubernetes does not allow.
func (l LoadBalancer) adjustFamilies(spec *corev1.ServiceSpec) {
	wanted := l.families()
	switch isNew := len(spec.IPFamilies) == 0; {
	case isNew && len(wanted) < 2:
		spec.IPFamilies, spec.IPFamilyPolicy = wanted, new(corev1.IPFamilyPolicySingleStack)
	case isNew && l.requiresBoth():
		spec.IPFamilies, spec.IPFamilyPolicy = wanted, new(corev1.IPFamilyPolicyRequireDualStack)
	// Kubernetes refuses a family that it lacks even with this policy, so it is left to fill them in. A refusal of a later
	// change would also hold up those of ports and source ranges.
	case len(wanted) > 1 && len(spec.IPFamilies) < 2:
		spec.IPFamilyPolicy = new(corev1.IPFamilyPolicyPreferDualStack)
	case len(wanted) == 1 && wanted[0] == spec.IPFamilies[0]:
		spec.IPFamilies, spec.IPFamilyPolicy = wanted, new(corev1.IPFamilyPolicySingleStack)
		spec.ClusterIPs = spec.ClusterIPs[:min(len(spec.ClusterIPs), 1)]
	}
}
