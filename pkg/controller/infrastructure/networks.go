package infrastructure

import (
	"context"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/cni"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// wantedNetworks includes those of single pools, whose claims and definitions are looked after like the others'.
func wantedNetworks(
	config *v1alpha1.InfrastructureConfig, shoot *gardencorev1beta1.Shoot, offered []v1alpha1.ProfileNetwork, scope *providercluster.Scope,
) []v1alpha1.NetworkStatus {
	return shootnetworks.WithThoseOfPools(shootnetworks.Networks(config, offered, scope.Owner, scope.Namespace()),
		shoot.Spec.Provider.Workers, offered, scope.Namespace())
}

// applyTenantNetworks creates and updates the wanted networks, and retires the others.
func applyTenantNetworks(ctx context.Context, scope *providercluster.Scope, config *v1alpha1.InfrastructureConfig) error {
	wanted := desirednetwork.TenantNetworks(config, scope.Owner, scope.Namespace())
	// Look for clashes first, so that one leaves nothing half made.
	names := sets.New[string]()
	for _, network := range wanted {
		names.Insert(network.Name)
		if _, err := scope.Get(ctx, network.Name, &multusv1.NetworkAttachmentDefinition{}); err != nil {
			return err
		}
	}
	for _, network := range wanted {
		if _, err := providercluster.Ensure(ctx, scope, network, func(existing *multusv1.NetworkAttachmentDefinition) {
			existing.Spec = network.Spec
			if resource, found := network.Annotations[cni.AnnotationResourceName]; found {
				metav1.SetMetaDataAnnotation(&existing.ObjectMeta, cni.AnnotationResourceName, resource)
			} else {
				delete(existing.Annotations, cni.AnnotationResourceName)
			}
			delete(existing.Labels, naming.LabelRetired)
		}); err != nil {
			return err
		}
	}

	var owned multusv1.NetworkAttachmentDefinitionList
	if err := scope.List(ctx, &owned, nil); err != nil {
		return err
	}
	for _, network := range owned.Items {
		if !names.Has(network.Name) && network.Labels[naming.LabelRetired] == "" {
			network.Labels[naming.LabelRetired] = "true"
			if err := scope.Update(ctx, &network); err != nil {
				return err
			}
		}
	}
	return nil
}

// networksChange reports whether the Shoot asks for other networks than were last reconciled. After a move to another seed
// none were, and nothing has changed.
func networksChange(infra *extensionsv1alpha1.Infrastructure, networks []v1alpha1.NetworkStatus) bool {
	status, err := decode.Stored[v1alpha1.InfrastructureStatus](infra.Status.ProviderStatus)
	if err != nil || infra.Status.ProviderStatus == nil {
		return err != nil
	}
	return len(networks) != len(status.Networks) || slices.ContainsFunc(networks, func(now v1alpha1.NetworkStatus) bool {
		return !slices.ContainsFunc(status.Networks, func(before v1alpha1.NetworkStatus) bool {
			return equality.Semantic.DeepEqual(shootnetworks.Choice(before), shootnetworks.Choice(now))
		})
	})
}

// inspectSharedNetworks notes on which of them a VM keeps its address when it migrates. One that cannot be read is not
// among those.
func inspectSharedNetworks(ctx context.Context, scope *providercluster.Scope, networks []v1alpha1.NetworkStatus) error {
	for i, network := range networks {
		if shootnetworks.IsTenantNetwork(network) {
			continue
		}
		definition := &multusv1.NetworkAttachmentDefinition{}
		// A VM may use a network that a Role in the provider namespace cannot read.
		if _, err := scope.Read(ctx, shootnetworks.Definition(network), definition); err != nil &&
			errorclass.Of(err) != errorclass.Unauthorized {
			return err
		}
		cniConfig, _ := cni.Parse(definition.Spec.Config) // what cannot be read is not known to do anything
		networks[i].AddressesMove, networks[i].GivesAddresses = cni.AddressesMove(definition.Spec.Config),
			cniConfig.GivesAddresses()
	}
	return nil
}
