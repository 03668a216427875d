package network

import (
	"slices"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/cni"
)

// OVN-Kubernetes finds the endpoints of a namespace with a primary user-defined network by these, and by nothing else. It
// mirrors only the slices that Kubernetes has written.
const (
	// LabelOVNServiceName takes the place of Kubernetes' label of the Service.
	LabelOVNServiceName  = "k8s.ovn.org/service-name"
	annotationOVNNetwork = "k8s.ovn.org/endpointslice-network"
)

// PrimaryNetwork returns OVN-Kubernetes' name of the primary user-defined network among a namespace's definitions, or nothing.
func PrimaryNetwork(definitions []multusv1.NetworkAttachmentDefinition) string {
	for _, definition := range definitions {
		if config, err := cni.Parse(definition.Spec.Config); err == nil && config.IsPrimaryUserDefined() {
			return config.Name
		}
	}
	return ""
}

// WithTwins adds to each slice one for a primary user-defined network, if there is such a network. The others stay, as the load
// balancer implementation reads those.
func WithTwins(endpointSlices []*discoveryv1.EndpointSlice, primaryNetwork string) []*discoveryv1.EndpointSlice {
	if primaryNetwork == "" {
		return endpointSlices
	}
	all := slices.Clone(endpointSlices)
	for _, slice := range endpointSlices {
		twin := slice.DeepCopy()
		twin.Name, twin.Annotations = naming.Name(slice.Name, "udn"), map[string]string{annotationOVNNetwork: primaryNetwork}
		twin.Labels[LabelOVNServiceName] = slice.Labels[discoveryv1.LabelServiceName]
		delete(twin.Labels, discoveryv1.LabelServiceName)
		all = append(all, twin)
	}
	return all
}
