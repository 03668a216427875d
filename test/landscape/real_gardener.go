package landscape

import (
	"context"
	"errors"
	"fmt"
	"io"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardener"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/neighbours"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/sandbox"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/seedcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/shootnodes"
)

// startRealGardener starts the clusters inside the sandbox, and waits until the seed takes shoots.
func (l *Landscape) startRealGardener(ctx context.Context, options Options, progress io.Writer) (err error) {
	if l.Nsenter, err = sandbox.SetUp(ctx); err != nil {
		return err
	}
	network, err := seedcluster.StartNetwork(ctx, l.Runner)
	if err != nil {
		return err
	}
	provider := kubevirtcluster.Options{}
	if provider.Address, err = network.AddPublicAddress(ctx); err != nil {
		return err
	}
	if provider.Hypervisor, err = l.startGuests(ctx, options, progress); err != nil {
		return err
	}
	if err := l.startClusters(ctx, options, provider, progress); err != nil {
		return err
	}

	fmt.Fprintln(progress, "Starting Gardener, which sets up the seed")
	l.Gardener = &gardener.Gardener{Runner: l.Runner, Garden: l.Garden, Network: network, Gateway: l.Gateway}
	if err := errors.Join(l.Gardener.Start(ctx), l.register(ctx), l.installAdmission(ctx, l.Garden)); err != nil {
		return err
	}
	if err := errors.Join(l.serveShoots(ctx, options), l.Gardener.AwaitSeed(ctx, l.Gardener.Seed)); err != nil || l.Gateway == nil {
		return err
	}
	ingress, err := l.Gardener.Seed.Ingress(ctx)
	if err != nil {
		return err
	}
	return l.Gateway.ExposeIngress(ingress)
}

// serveShoots runs what follows the garden's profiles and Shoots.
func (l *Landscape) serveShoots(ctx context.Context, options Options) error {
	nodes := &shootnodes.Reconciler{Garden: l.Garden, Tender: &shootnodes.Kubelets{Provider: l.Provider}}
	if l.Gateway != nil {
		address, err := l.Gardener.Network.AddPublicAddress(ctx)
		if err != nil {
			return err
		}
		if nodes.Tender, err = shootnodes.StartPlaceholders(l.Runner, address); err != nil {
			return err
		}
	}
	mgr, err := l.Garden.NewManager(manager.Options{})
	if err != nil {
		return err
	}
	onChange := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	err = errors.Join(
		builder.ControllerManagedBy(mgr).For(&gardencorev1beta1.Shoot{}).WithOptions(controller.Options{MaxConcurrentReconciles: 8}).
			Complete(reconcile.AsReconciler(mgr.GetClient(), nodes)),
		builder.ControllerManagedBy(mgr).For(&gardencorev1beta1.CloudProfile{}, onChange).Complete(reconcile.AsReconciler(mgr.GetClient(),
			seedcluster.ObjectFunc[*gardencorev1beta1.CloudProfile](func(ctx context.Context, profile *gardencorev1beta1.CloudProfile) error {
				return neighbours.RegisterImages(ctx, l.Garden, profile)
			}))),
		builder.ControllerManagedBy(mgr).For(&gardencorev1beta1.Shoot{}, onChange).Complete(reconcile.AsReconciler(mgr.GetClient(),
			seedcluster.ObjectFunc[*gardencorev1beta1.Shoot](func(ctx context.Context, shoot *gardencorev1beta1.Shoot) error {
				profile, err := gardenerutils.GetCloudProfile(ctx, l.Garden, shoot)
				if err != nil || options.Furnish == "" || shoot.DeletionTimestamp != nil {
					return err
				}
				return l.Provider.Furnish(ctx, shoot, profile, options.Furnish)
			}))),
	)
	l.RunManager(mgr)
	return err
}

// ShootCluster returns the cluster of a shoot whose API server runs.
func (l *Landscape) ShootCluster(ctx context.Context, shoot *gardencorev1beta1.Shoot) (*local.Cluster, error) {
	if l.Gardener == nil {
		return l.Gardenlet.ControlPlane(shoot).Shoot, nil
	}
	kubeconfig, err := shootnodes.AdminKubeconfig(ctx, l.Garden, shoot)
	if err != nil {
		return nil, err
	}
	return l.Connect(shoot.Status.TechnicalID, kubeconfig, gardenerkubernetes.ShootScheme)
}
