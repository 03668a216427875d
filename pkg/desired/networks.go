package desired

import (
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
)

// TenantNetworks returns the NetworkAttachmentDefinitions that live and die with a shoot.
func TenantNetworks(config *v1alpha1.InfrastructureConfig, owner v1alpha1.Owner, namespace string) []*multusv1.NetworkAttachmentDefinition {
	var definitions []*multusv1.NetworkAttachmentDefinition
	for _, network := range config.Networks.TenantNetworks {
		definitions = append(definitions, &multusv1.NetworkAttachmentDefinition{
			TypeMeta:   typeMeta(multusv1.SchemeGroupVersion, "NetworkAttachmentDefinition"),
			ObjectMeta: objectMeta(kubevirt.TenantNetworkName(owner, network.Name), namespace, owner),
			Spec:       multusv1.NetworkAttachmentDefinitionSpec{Config: network.Config},
		})
	}
	return definitions
}
