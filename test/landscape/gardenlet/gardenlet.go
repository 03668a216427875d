// Package gardenlet is the stand-in for gardenlet. It takes a Shoot to its extension resources with Gardener's own
// components, and runs each shoot's API server, resource manager, cloud controller, MCM and driver as processes.
package gardenlet

import (
	"context"
	"errors"
	"sync"
	"time"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenletfeatures "github.com/gardener/gardener/pkg/gardenlet/features"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

const finalizer = "landscape.example.com/gardenlet"

// Gardenlet reconciles all Shoots of a garden.
type Gardenlet struct {
	Runner *local.Runner
	Garden *local.Cluster
	// Seed hosts new shoots.
	Seed *Seed
	// Gateway is set if real kubelets join the shoots.
	Gateway *guests.Gateway
	// Guests is told of each shoot's API server otherwise, so that simulated nodes can join it.
	Guests *simulated.Simulator
	// SimulateKubelets, if set, is told in its place: a real provider cluster has no Simulator.
	SimulateKubelets func(*gardencorev1beta1.Shoot, *local.Cluster)
	// TakesAllShoots switches the scheduler's rules off.
	TakesAllShoots bool
	// Prepare, if set, runs before each reconcile.
	Prepare func(context.Context, *gardencorev1beta1.Shoot, *gardencorev1beta1.CloudProfile) error

	// controlPlanes maps a Shoot's UID to its ControlPlane.
	controlPlanes sync.Map
}

// Start reconciles Shoots until the Runner closes.
func (g *Gardenlet) Start() error {
	gardenletfeatures.RegisterFeatureGates() // its components ask for them
	mgr, err := g.Garden.NewManager(manager.Options{})
	if err != nil {
		return err
	}
	if err := builder.ControllerManagedBy(mgr).
		For(&gardencorev1beta1.Shoot{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: 50,
			RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second,
				10*time.Second),
		}).
		Complete(g); err != nil {
		return err
	}
	g.Runner.RunManager(mgr)
	return nil
}

// ControlPlane returns what runs for a shoot; its fields are set once the shoot has got that far.
func (g *Gardenlet) ControlPlane(shoot *gardencorev1beta1.Shoot) *ControlPlane {
	plane, _ := g.controlPlanes.LoadOrStore(shoot.UID, &ControlPlane{Seed: g.Seed})
	return plane.(*ControlPlane)
}

// Reconcile runs one operation on a Shoot, and reports it in the Shoot's status.
func (g *Gardenlet) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	shoot := &gardencorev1beta1.Shoot{}
	if err := g.Garden.Get(ctx, request.NamespacedName, shoot); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	// A failed Shoot waits for a change, or for the annotation that asks for a retry.
	if extensionscontroller.IsShootFailed(shoot) && shoot.Status.ObservedGeneration == shoot.Generation {
		return reconcile.Result{}, nil
	}
	op := &operation{Gardenlet: g, shoot: shoot, plane: g.ControlPlane(shoot)}
	op.plane.mutex.Lock()
	defer op.plane.mutex.Unlock()

	err := op.run(ctx)
	if errors.Is(err, errSuperseded) || errors.Is(err, errFailed) {
		return reconcile.Result{}, nil
	}
	if err != nil && ctx.Err() == nil && !errors.Is(err, errPending) {
		_ = op.report(ctx, gardencorev1beta1.LastOperationStateError, err.Error())
	}
	return reconcile.Result{}, err
}
