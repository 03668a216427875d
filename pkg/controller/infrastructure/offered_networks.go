package infrastructure

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// settleOfferedNetworks lets a shoot go on with an offered network as it was, if an edit of the profile has made it unusable;
// the condition EveryNodeReady reports that. It then notes where the shoot may have claims.
func settleOfferedNetworks(
	ctx context.Context, scope *providercluster.Scope, infra *extensionsv1alpha1.Infrastructure,
	status *v1alpha1.InfrastructureStatus, areValid bool,
) error {
	state, err := decode.Stored[v1alpha1.InfrastructureStatus](infra.Status.State)
	if err != nil {
		return err
	}
	inUse := sets.New[string]()
	for i := range status.Networks {
		network := &status.Networks[i]
		if network.ProfileNetwork == "" {
			continue
		}
		// Only a namespace that can be listed is noted, or the shoot could never be deleted.
		var denied error
		if network.ClaimNamespace != "" {
			if _, denied = scope.ClaimsIn(ctx, network.ClaimNamespace); denied != nil &&
				errorclass.Of(denied) != errorclass.Unauthorized {
				return denied
			}
		}
		before := slices.IndexFunc(state.Networks, func(candidate v1alpha1.NetworkStatus) bool {
			return candidate.ProfileNetwork == network.ProfileNetwork && candidate.Default == network.Default
		})
		switch {
		case before >= 0 && (!areValid || denied != nil || network.Name == ""):
			state.Networks[before].ForPools = network.ForPools
			*network = state.Networks[before]
		case denied != nil:
			return fmt.Errorf("%w, as `gardener-kubevirt tenant sync` does", denied)
		case network.Name == "" && !network.ForPools:
			return errorclass.Errorf(errorclass.InvalidInput, "the CloudProfile offers no network %s", network.ProfileNetwork)
		}
		inUse.Insert(network.ClaimNamespace)
	}
	// A network that is not offered is the Worker's to refuse, with its pool alone.
	status.Networks = slices.DeleteFunc(status.Networks, func(network v1alpha1.NetworkStatus) bool { return network.Name == "" })
	shootnetworks.SortNetworks(status.Networks)

	for i := range status.Networks {
		network := &status.Networks[i]
		if network.FormerClaimNamespaces, err = formerClaimNamespaces(ctx, scope, *network, state); err != nil {
			return err
		}
	}
	// A namespace that no network names any more is kept until the last VM with a claim there has gone.
	for _, namespace := range sets.List(sets.New(state.ClaimNamespaces...).Difference(inUse)) {
		claims, err := scope.ClaimsIn(ctx, namespace)
		if err != nil && errorclass.Of(err) != errorclass.Unauthorized {
			return err
		}
		for _, holder := range claims {
			if holder.Owner == scope.Owner {
				inUse.Insert(namespace)
			}
		}
	}
	status.ClaimNamespaces = sets.List(inUse.Delete(scope.Namespace(), ""))
	return nil
}

// formerClaimNamespaces returns those that an offered network has had, as long as any shoot has a claim of its addresses there.
func formerClaimNamespaces(
	ctx context.Context, scope *providercluster.Scope, network v1alpha1.NetworkStatus, state *v1alpha1.InfrastructureStatus,
) (former []string, _ error) {
	pools := ipam.Pools([]v1alpha1.NetworkStatus{network})
	if network.ProfileNetwork == "" || len(pools) == 0 {
		return nil, nil
	}
	// Earlier releases have not noted which network a namespace was for.
	candidates := sets.New(state.ClaimNamespaces...)
	for _, before := range state.Networks {
		candidates.Delete(before.ClaimNamespace)
	}
	for _, before := range state.Networks {
		if before.ProfileNetwork == network.ProfileNetwork {
			candidates.Insert(before.FormerClaimNamespaces...).Insert(cmp.Or(before.ClaimNamespace, scope.Namespace()))
		}
	}
	for _, namespace := range sets.List(candidates.Delete(cmp.Or(network.ClaimNamespace, scope.Namespace()))) {
		for _, pool := range pools { // each family's claims move by themselves
			claims, err := scope.FormerClaims(ctx, pool, namespace)
			if err != nil {
				return nil, err
			}
			if len(claims) > 0 {
				former = append(former, namespace)
				break
			}
		}
	}
	return former, nil
}
