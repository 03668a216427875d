package networkbuilder

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/vmstatus"
)

// maxEndpointsPerSlice is the API server's limit.
const maxEndpointsPerSlice = 1000

// EndpointSlices points a Service without a selector at the given VMs.
func EndpointSlices(
	service *corev1.Service, instances []kubevirtv1.VirtualMachineInstance, owner v1alpha1.Owner,
) []*discoveryv1.EndpointSlice {
	var ports []discoveryv1.EndpointPort
	for _, port := range service.Spec.Ports {
		ports = append(ports, discoveryv1.EndpointPort{Name: &port.Name, Protocol: &port.Protocol, Port: &port.TargetPort.IntVal})
	}

	var endpointSlices []*discoveryv1.EndpointSlice
	for _, family := range service.Spec.IPFamilies {
		for chunk := range slices.Chunk(endpoints(instances, family), maxEndpointsPerSlice) {
			slice := &discoveryv1.EndpointSlice{
				ObjectMeta: naming.ObjectMeta(naming.Name(service.Name, strings.ToLower(string(family)),
					strconv.Itoa(len(endpointSlices))), service.Namespace, owner,
					map[string]string{
						discoveryv1.LabelServiceName: service.Name, discoveryv1.LabelManagedBy: naming.ExtensionName,
					}),
				AddressType: discoveryv1.AddressType(family),
				Endpoints:   chunk,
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

func endpoints(instances []kubevirtv1.VirtualMachineInstance, family corev1.IPFamily) []discoveryv1.Endpoint {
	var found []discoveryv1.Endpoint
	for i := range instances {
		instance := &instances[i]
		addresses := vmstatus.NodeAddresses(instance)
		index := slices.IndexFunc(addresses, func(address netip.Addr) bool {
			return address.Is4() == (family == corev1.IPv4Protocol)
		})
		if index >= 0 && instance.IsRunning() && instance.DeletionTimestamp == nil {
			found = append(found, discoveryv1.Endpoint{
				Addresses:  []string{addresses[index].String()},
				Conditions: discoveryv1.EndpointConditions{Ready: new(true)},
				NodeName:   optional.UnlessZero(instance.Status.NodeName),
			})
		}
	}
	slices.SortFunc(found, func(a, b discoveryv1.Endpoint) int { return cmp.Compare(a.Addresses[0], b.Addresses[0]) })
	return found
}
