package network

import (
	"cmp"
	"hash/crc32"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// Backend is a node that can take a load balancer's traffic.
type Backend struct {
	Node, Host string
	Address    netip.Addr
	// Leaving marks a node that is cordoned, or that the autoscaler is about to remove.
	Leaving bool
	// Unready marks a running VM whose Node is not known to be Ready.
	Unready bool
}

// SliceCount returns over how many EndpointSlices to spread so many nodes. It seldom changes, as that moves endpoints.
func SliceCount(nodes int) int {
	// Kubernetes takes 1,000 in a slice. Several slices are filled by a hash, and so unevenly.
	const mostInOne, meanInSeveral = 1000, 750
	count := 1
	// kube-vip reads only one slice of each family.
	for nodes > mostInOne && count*meanInSeveral < nodes {
		count *= 2
	}
	return count
}

// EndpointSlices points a Service in the provider cluster at the backends. A node always falls into the same one of
// count slices, so its change rewrites no other.
func EndpointSlices(service *corev1.Service, backends []Backend, count int, owner v1alpha1.Owner) []*discoveryv1.EndpointSlice {
	var ports []discoveryv1.EndpointPort
	for _, port := range service.Spec.Ports {
		ports = append(ports, discoveryv1.EndpointPort{Name: &port.Name, Protocol: &port.Protocol, Port: &port.TargetPort.IntVal})
	}
	var endpointSlices []*discoveryv1.EndpointSlice
	for _, family := range service.Spec.IPFamilies {
		for index, endpoints := range spread(backends, family, count) {
			if len(endpoints) == 0 {
				continue
			}
			slice := &discoveryv1.EndpointSlice{
				ObjectMeta: naming.ObjectMeta(naming.Name(service.Name, strings.ToLower(string(family)), strconv.Itoa(index)),
					service.Namespace, owner,
					map[string]string{
						discoveryv1.LabelServiceName: service.Name, discoveryv1.LabelManagedBy: naming.ExtensionName,
					}),
				AddressType: discoveryv1.AddressType(family),
				Endpoints:   endpoints,
				Ports:       ports,
			}
			slice.OwnerReferences = []metav1.OwnerReference{
				{APIVersion: "v1", Kind: "Service", Name: service.Name, UID: service.UID},
			}
			endpointSlices = append(endpointSlices, slice)
		}
	}
	return endpointSlices
}

func spread(backends []Backend, family corev1.IPFamily, count int) [][]discoveryv1.Endpoint {
	// To Kubernetes, a ready endpoint serves. kube-vip must be told.
	groups, ready := make([][]discoveryv1.Endpoint, count), discoveryv1.EndpointConditions{Ready: new(true), Serving: new(true)}
	for _, backend := range backends {
		if vmstatus.FamilyOf(backend.Address) == family {
			index := int(crc32.ChecksumIEEE([]byte(backend.Node))) % count
			// The host is what the provider cluster goes by for externalTrafficPolicy: Local.
			groups[index] = append(groups[index], discoveryv1.Endpoint{
				Addresses: []string{backend.Address.String()}, Conditions: ready, NodeName: optional.UnlessZero(backend.Host),
			})
		}
	}
	for _, group := range groups {
		slices.SortFunc(group, func(a, b discoveryv1.Endpoint) int { return cmp.Compare(a.Addresses[0], b.Addresses[0]) })
	}
	return groups
}
