package loadbalancer

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// This file decides which of the annotations and addresses that a shoot asks for reach the provider cluster. What a load
// balancer has already stays until the shoot changes it, so neither an upgrade nor a stricter profile moves an address.

// SharingKeys are the annotations by which MetalLB and Cilium put Services with the same value on one address.
var SharingKeys = []string{
	"metallb.io/allow-shared-ip", "metallb.universe.tf/allow-shared-ip", "lbipam.cilium.io/sharing-key", "io.cilium/lb-ipam-sharing-key",
}

// AllowsAddress reports whether a shoot may ask for an address.
func AllowsAddress(settings v1alpha1.LoadBalancers, text string) bool {
	address, _ := netip.ParseAddr(text)
	return slices.ContainsFunc(settings.AllowedAddresses, func(cidr string) bool {
		allowed, err := netip.ParsePrefix(cidr)
		return err == nil && allowed.Contains(address)
	})
}

// AllowsAnnotation reports whether a shoot may set an annotation.
func AllowsAnnotation(settings v1alpha1.LoadBalancers, key string) bool {
	return slices.ContainsFunc(settings.AllowedAnnotations, func(pattern string) bool {
		start, isPrefix := strings.CutSuffix(pattern, "*")
		return key == pattern || isPrefix && strings.HasPrefix(key, start)
	})
}

// ManagedAnnotations returns the keys that the cloud controller has set on a provider's Service.
func ManagedAnnotations(existing *corev1.Service) []string {
	return strings.FieldsFunc(existing.Annotations[naming.AnnotationManagedKeys], func(r rune) bool { return r == ',' })
}

func (l LoadBalancer) requestedAddress(existing *corev1.Service) string {
	if requested := l.Service.Spec.LoadBalancerIP; requested == existing.Spec.LoadBalancerIP || AllowsAddress(l.Config.LoadBalancers, requested) {
		return requested
	}
	return ""
}

// adjustRequestedAddress takes back only an address that the shoot has asked for, as some implementations note their own
// choice in the same field.
func (l LoadBalancer) adjustRequestedAddress(existing *corev1.Service) {
	requested := l.requestedAddress(existing)
	if existing.Spec.LoadBalancerIP == existing.Annotations[naming.AnnotationRequestedAddress] {
		existing.Spec.LoadBalancerIP = ""
	}
	delete(existing.Annotations, naming.AnnotationRequestedAddress)
	if requested != "" {
		existing.Spec.LoadBalancerIP, existing.Annotations[naming.AnnotationRequestedAddress] = requested, requested
	}
}

// copiedAnnotations returns those of the shoot's that the provider's Service gets, with the values that they have there.
func (l LoadBalancer) copiedAnnotations(existing *corev1.Service) map[string]string {
	copied, managed := map[string]string{}, sets.New(ManagedAnnotations(existing)...)
	for key, value := range l.Service.Annotations {
		inProvider := value
		if slices.Contains(SharingKeys, key) {
			// A namespace has no dot, so the team's policy can tell by the start that no other team has this key.
			inProvider = strings.Join([]string{l.Config.Namespace, l.Config.Owner.ShootUID, value}, ".")
		}
		switch present, isSet := existing.Annotations[key]; {
		case isForTheShoot(key):
		case isSet && managed.Has(key) && (present == value || present == inProvider):
			copied[key] = present
		case AllowsAnnotation(l.Config.LoadBalancers, key):
			copied[key] = inProvider
		}
	}
	return copied
}

func (l LoadBalancer) adjustAnnotations(existing *corev1.Service) {
	wanted := l.copiedAnnotations(existing)
	maps.Copy(wanted, l.Config.LoadBalancers.Annotations)
	for _, key := range ManagedAnnotations(existing) {
		delete(existing.Annotations, key)
	}
	wanted[naming.AnnotationManagedKeys] = strings.Join(slices.Sorted(maps.Keys(wanted)), ",")
	existing.Annotations = labels.Merge(existing.Annotations, wanted)
}

func (l LoadBalancer) withheldAnnotations(existing *corev1.Service) []string {
	copied := l.copiedAnnotations(existing)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l.Service.Annotations)), func(key string) bool {
		if value, overridden := l.Config.LoadBalancers.Annotations[key]; overridden {
			return value == l.Service.Annotations[key]
		}
		_, isCopied := copied[key]
		return isCopied || isForTheShoot(key)
	})
}

// isForTheShoot recognises the annotations that mean nothing in the provider cluster.
func isForTheShoot(key string) bool {
	return key == corev1.LastAppliedConfigAnnotation || key == corev1.AnnotationLoadBalancerSourceRangesKey ||
		naming.IsOurKey(key)
}
