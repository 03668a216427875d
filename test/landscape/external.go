package landscape

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

// External is a provider cluster that the landscape does not run. It has only a shoot's credentials for it.
type External struct {
	*local.Cluster
	kubevirtcluster.Tenant

	// scopes holds the view of each shoot that may have something there, by its owner.
	scopes sync.Map
}

// connectExternal has the Runner, once all programs have stopped, remove what the shoots have left.
func connectExternal(ctx context.Context, runner *local.Runner, kubeconfig []byte, progress io.Writer) (*External, error) {
	external := &External{Tenant: kubevirtcluster.Tenant{Kubeconfig: kubeconfig}}
	scope, err := external.scope(ctx, v1alpha1.Owner{TechnicalID: "landscape", ShootUID: "none"})
	if err == nil {
		_, err = scope.Location(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("the provider's kubeconfig must work as a shoot's credentials: %w", err)
	}
	external.Namespace = scope.Namespace()
	runner.Defer(func() { external.removeAll(progress) })
	external.Cluster, err = runner.Connect("provider", kubeconfig, kubevirtcluster.Scheme)
	return external, err
}

func (e *External) scope(ctx context.Context, owner v1alpha1.Owner) (*providercluster.Scope, error) {
	return providercluster.NewClients("landscape").Scope(ctx, e.SecretData(), owner, v1alpha1.Location{})
}

// remember notes where a shoot may come to have objects.
func (e *External) remember(ctx context.Context, shoot *gardencorev1beta1.Shoot, profile *gardencorev1beta1.CloudProfile) error {
	scope, err := e.scope(ctx, naming.OwnerOf(shoot))
	if err != nil {
		return err
	}
	offers := local.ProviderConfig[v1alpha1.CloudProfileConfig](profile.Spec.ProviderConfig)
	for _, network := range offers.Networks {
		if network.ClaimNamespace == "" {
			continue
		}
		if _, denied := scope.ClaimsIn(ctx, network.ClaimNamespace); denied == nil {
			scope = scope.ClaimingIn(network.ClaimNamespace)
		}
	}
	e.scopes.Store(scope.Owner, scope)
	return nil
}

func (e *External) removeAll(progress io.Writer) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	for _, value := range e.scopes.Range {
		scope := value.(*providercluster.Scope)
		fmt.Fprintf(progress, "Removing what %s has in the provider cluster\n", scope.Owner.TechnicalID)
		// These shoots end with the landscape, so no volume of theirs is kept.
		volumes, err := scope.Volumes(ctx, providercluster.Disks, providercluster.Snapshots)
		if err := errors.Join(err, scope.RemoveAll(ctx), scope.RemoveVolumes(ctx, volumes)); err != nil {
			fmt.Fprintf(os.Stderr, "%v; `gardener-kubevirt orphans --delete %s` and `volumes delete` remove what is left\n", err, scope.Owner.ShootUID)
		}
	}
}

// Owned selects a shoot's objects.
func (e *External) Owned(shoot *gardencorev1beta1.Shoot) []client.ListOption {
	return []client.ListOption{
		client.InNamespace(e.Namespace), client.MatchingLabels(naming.OwnerLabels(naming.OwnerOf(shoot))),
	}
}

func (l *Landscape) simulateKubelets(shoot *gardencorev1beta1.Shoot, cluster *local.Cluster) {
	ctx, cancel := context.WithCancel(context.Background())
	l.Defer(cancel)
	go simulated.RunKubelets(ctx, l.External, cluster, l.External.Owned(shoot)...)
}
