// Package migration takes over what earlier releases have stored in a form that this one no longer writes.
package migration

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// ServiceFromV010 converts a load balancer that KubeVirt's own cloud controller has made, which v0.1.0-dev ran. Afterwards
// it has no way in but its own address, no endpoints but ours, and a list of the annotations that came from the shoot's
// Service. A Service that is like that already stays as it is.
func ServiceFromV010(balancer, shootService *corev1.Service) {
	balancer.Spec.ExternalIPs = nil
	if len(balancer.Spec.Selector) > 0 {
		// If the selector were removed, Kubernetes would keep its last endpoints for ever.
		balancer.Spec.Selector = map[string]string{naming.LabelNoPod: "true"}
	}
	if !metav1.HasAnnotation(balancer.ObjectMeta, naming.AnnotationManagedKeys) { // that controller copied them all
		metav1.SetMetaDataAnnotation(&balancer.ObjectMeta, naming.AnnotationManagedKeys,
			strings.Join(slices.Sorted(maps.Keys(shootService.Annotations)), ","))
	}
}

// AddressesFromV010 returns the addresses of a VM that v0.1.0-dev has made. It has no labels for them, so they are
// read from its instance.
func AddressesFromV010(instance *kubevirtv1.VirtualMachineInstance) (addresses []netip.Addr) {
	for _, nic := range instance.Status.Interfaces {
		if address, err := netip.ParseAddr(nic.IP); err == nil && nic.Name != "" {
			addresses = append(addresses, address)
		}
	}
	return addresses
}
