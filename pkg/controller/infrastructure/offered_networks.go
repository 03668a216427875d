package infrastructure

import (
	"context"
	"fmt"
	"slices"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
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
			return shootnetworks.Choice(candidate) == shootnetworks.Choice(*network)
		})
		switch {
		case before >= 0 && (!areValid || denied != nil):
			*network = state.Networks[before]
		case denied != nil:
			return fmt.Errorf("%w, as example/provider-cluster/claims-grant.yaml does", denied)
		case network.Name == "":
			return errorclass.Errorf(errorclass.InvalidInput, "the CloudProfile offers no network %s", network.ProfileNetwork)
		}
		inUse.Insert(network.ClaimNamespace)
	}
	shootnetworks.SortNetworks(status.Networks)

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
	status.ClaimNamespaces = scope.ClaimingIn(inUse.UnsortedList()...).ClaimNamespaces()
	return nil
}
