package fleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// Orphan is what is left of one shoot that a garden does not have.
type Orphan struct {
	Context     string   `json:"context,omitempty"`
	TechnicalID string   `json:"technicalID"`
	ShootUID    string   `json:"shootUID"`
	Objects     []Object `json:"objects"`

	// homes are its provider namespaces, and claimNamespaces those with its claims.
	homes, claimNamespaces sets.Set[string]
	// isWhollySeen says that all namespaces were searched.
	isWhollySeen bool
}

// Object names an object in the provider cluster.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// FindOrphans returns what a namespace, or with "" any, holds of shoots that are not in the garden.
func FindOrphans(
	ctx context.Context, api *providercluster.Client, garden client.Reader, namespace string, claimNamespaces []string,
) ([]*Orphan, error) {
	objects, err := api.OwnedObjects(ctx, providercluster.Owned(namespace))
	for _, other := range sets.List(sets.New(claimNamespaces...).Delete(namespace)) {
		if err == nil && namespace != "" {
			var claims []providercluster.OwnedObject
			claims, err = api.OwnedAddressClaims(ctx, providercluster.Owned(other))
			objects = append(objects, claims...)
		}
	}
	if err != nil {
		return nil, err
	}
	// The garden comes second, so that it has every living shoot whose objects were seen.
	living, err := shootUIDs(ctx, garden)
	if err != nil {
		return nil, err
	}
	byOwner := map[v1alpha1.Owner]*Orphan{}
	for _, object := range objects {
		if living.Has(object.ShootUID) {
			continue
		}
		orphan := byOwner[object.Owner]
		if orphan == nil {
			orphan = &Orphan{
				TechnicalID: object.TechnicalID, ShootUID: object.ShootUID,
				homes: sets.New[string](), claimNamespaces: sets.New[string](), isWhollySeen: namespace == "",
			}
			byOwner[object.Owner] = orphan
		}
		orphan.Objects = append(orphan.Objects, Object{object.Kind, object.Namespace, object.Name})
		if object.IsClaim {
			orphan.claimNamespaces.Insert(object.Namespace)
		} else {
			orphan.homes.Insert(object.Namespace)
		}
	}
	orphans := slices.AppendSeq([]*Orphan{}, maps.Values(byOwner))
	slices.SortFunc(orphans, func(a, b *Orphan) int {
		return cmp.Or(cmp.Compare(a.TechnicalID, b.TechnicalID), cmp.Compare(a.ShootUID, b.ShootUID))
	})
	return orphans, nil
}

func shootUIDs(ctx context.Context, garden client.Reader) (sets.Set[string], error) {
	uids := sets.New[string]()
	for next := ""; ; {
		var shoots gardencorev1beta1.ShootList
		if err := garden.List(ctx, &shoots, client.Limit(500), client.Continue(next)); err != nil {
			return nil, fmt.Errorf("cannot list the garden's Shoots: %w; "+
				"use a kubeconfig of the garden that may list shoots.core.gardener.cloud in all projects", err)
		}
		for _, shoot := range shoots.Items {
			// The labels have status.uid, which outlasts a restore of the garden.
			uids.Insert(string(shoot.UID), string(shoot.Status.UID))
		}
		if next = shoots.Continue; next == "" {
			return uids, nil
		}
	}
}

// Remove deletes an orphan as its shoot's deletion would have: its addresses stay claimed until its guests have stopped.
func (o *Orphan) Remove(ctx context.Context, api *providercluster.Client) error {
	homes := sets.List(o.homes)
	if len(homes) == 0 && !o.isWhollySeen {
		return fmt.Errorf("the claims of %s are left alone, as its VMs may still run in another namespace; pass -A",
			o.TechnicalID)
	} else if len(homes) == 0 {
		homes = sets.List(o.claimNamespaces)
	}
	for i, home := range homes {
		scope, err := api.ScopeIn(home, v1alpha1.Owner{TechnicalID: o.TechnicalID, ShootUID: o.ShootUID})
		if err != nil {
			return err
		}
		if i == len(homes)-1 {
			scope = scope.ClaimingIn(sets.List(o.claimNamespaces)...)
		}
		if err := scope.RemoveAll(ctx); err != nil {
			return err
		}
	}
	return nil
}
