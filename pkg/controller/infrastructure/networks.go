package infrastructure

import (
	"context"

	"github.com/go-logr/logr"
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

func verifySharedNetworks(ctx context.Context, log logr.Logger, scope *provider.Scope, config *v1alpha1.InfrastructureConfig) error {
	for i, network := range config.Networks.SharedNetworks {
		key := kubevirt.SharedNetworkRef(network, scope.Namespace())
		found, err := scope.Read(ctx, key, &multusv1.NetworkAttachmentDefinition{})
		switch {
		case kubevirt.ClassOf(err) == kubevirt.Unauthorized && key.Namespace != scope.Namespace():
			// A VM may use a network that a Role in the provider namespace cannot read.
			log.Info("Shared network is not verified, as the credentials may not read it", "network", key)
		case err != nil:
			return err
		case !found:
			return kubevirt.Invalid(field.ErrorList{field.Invalid(validation.InfrastructurePath().Child("networks", "sharedNetworks").Index(i), key.String(),
				"the provider cluster has no such NetworkAttachmentDefinition; correct the name, or have it created")})
		}
	}
	return nil
}

// applyTenantNetworks creates and updates the wanted networks, and retires the others.
func applyTenantNetworks(ctx context.Context, scope *provider.Scope, config *v1alpha1.InfrastructureConfig) error {
	wanted := desired.TenantNetworks(config, scope.Owner, scope.Namespace())
	// Look for clashes first, so that one leaves nothing half made.
	names := sets.New[string]()
	for _, network := range wanted {
		names.Insert(network.Name)
		if _, err := scope.Get(ctx, network.Name, &multusv1.NetworkAttachmentDefinition{}); err != nil {
			return err
		}
	}
	for _, network := range wanted {
		if _, err := provider.Ensure(ctx, scope, network, func(existing *multusv1.NetworkAttachmentDefinition) {
			existing.Spec = network.Spec
			delete(existing.Labels, kubevirt.LabelRetired)
		}); err != nil {
			return err
		}
	}

	var owned multusv1.NetworkAttachmentDefinitionList
	if err := scope.List(ctx, &owned, nil); err != nil {
		return err
	}
	for _, network := range owned.Items {
		if !names.Has(network.Name) && network.Labels[kubevirt.LabelRetired] == "" {
			network.Labels[kubevirt.LabelRetired] = "true"
			if err := scope.Update(ctx, &network); err != nil {
				return err
			}
		}
	}
	return nil
}
