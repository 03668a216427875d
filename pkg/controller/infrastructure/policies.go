package infrastructure

import (
	"context"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

func applyPolicies(
	ctx context.Context, scope *providercluster.Scope, config *v1alpha1.InfrastructureConfig, networks []v1alpha1.NetworkStatus,
	podNetwork v1alpha1.PodNetwork,
) error {
	if err := applyPolicy(ctx, scope, desirednetwork.IsolationPolicyName(scope.Owner),
		desirednetwork.IsolationPolicy(config, scope.Owner, scope.Namespace()),
		ptr.Deref(config.Networks.Isolated, true)); err != nil {
		return err
	}
	var egress *networkingv1.NetworkPolicy
	if shootnetworks.NodeNetwork(networks) == nil {
		egress = desirednetwork.EgressPolicy(podNetwork, scope.Owner, scope.Namespace())
	}
	return applyPolicy(ctx, scope, desirednetwork.EgressPolicyName(scope.Owner), egress, len(podNetwork.BlockedCIDRs) > 0)
}

// applyPolicy takes nil for a policy that is not wanted: either it is switched off, or the nodes leave the pod network.
func applyPolicy(
	ctx context.Context, scope *providercluster.Scope, name string, wanted *networkingv1.NetworkPolicy, switchedOn bool,
) error {
	if wanted != nil {
		_, err := providercluster.Ensure(ctx, scope, wanted, func(existing *networkingv1.NetworkPolicy) {
			existing.Spec = wanted.Spec
			delete(existing.Labels, naming.LabelRetired)
		})
		return err
	}
	existing := &networkingv1.NetworkPolicy{}
	found, err := scope.Get(ctx, name, existing)
	switch {
	case errorclass.Of(err) == errorclass.NameClash:
		return nil // we do not need the name
	case !found:
		return err
	case !switchedOn:
		return scope.Delete(ctx, existing)
	case existing.Labels[naming.LabelRetired] == "": // it holds until the last node has left
		existing.Labels[naming.LabelRetired] = "true"
		return scope.Update(ctx, existing)
	}
	return nil
}
