package gardenlet

import (
	"context"
	"errors"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/extensions"
	"github.com/gardener/gardener/pkg/utils/gardener/shootstate"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Migrate moves a shoot's control plane to another seed, by way of a ShootState. The shoot's API server keeps running.
func (g *Gardenlet) Migrate(ctx context.Context, shoot *gardencorev1beta1.Shoot, destination *Seed) error {
	o := &operation{
		Gardenlet: g, shoot: shoot.DeepCopy(), plane: g.ControlPlane(shoot), kind: gardencorev1beta1.LastOperationTypeMigrate,
	}
	o.plane.mutex.Lock()
	defer o.plane.mutex.Unlock()

	var state *gardencorev1beta1.ShootState
	if err := o.runSteps(ctx,
		step{"Preparing the seed", o.prepareSeed},
		step{"Migrating the Worker", o.migrate(&extensionsv1alpha1.Worker{})},
		step{"Migrating the ControlPlane", o.migrate(&extensionsv1alpha1.ControlPlane{})},
		step{"Migrating the Infrastructure", o.migrate(&extensionsv1alpha1.Infrastructure{})},
		step{"Saving the state", func(ctx context.Context) (err error) {
			o.plane.StopMachineController()
			state, err = g.SaveState(ctx, o.shoot)
			return err
		}},
		step{"Deleting the Worker", o.remove(&extensionsv1alpha1.Worker{})},
		step{"Deleting the ControlPlane", o.remove(&extensionsv1alpha1.ControlPlane{})},
		step{"Deleting the Infrastructure", o.remove(&extensionsv1alpha1.Infrastructure{})},
		step{"Stopping the control plane", o.leaveSeed},
	); err != nil {
		return err
	}
	return o.restore(ctx, state, destination)
}

func (o *operation) migrate(object extensionsv1alpha1.Object) func(context.Context) error {
	return func(ctx context.Context) error {
		object.SetNamespace(o.namespace())
		object.SetName(o.shoot.Name)
		if err := extensions.MigrateExtensionObject(ctx, o.plane.Seed, object); err != nil {
			return err
		}
		return o.await(ctx, object, func(object extensionsv1alpha1.Object) bool {
			last := object.GetExtensionStatus().GetLastOperation()
			return last.Type == gardencorev1beta1.LastOperationTypeMigrate &&
				last.State == gardencorev1beta1.LastOperationStateSucceeded
		})
	}
}

// SaveState takes the backup of a shoot's state that gardenlet takes every few hours.
func (g *Gardenlet) SaveState(ctx context.Context, shoot *gardencorev1beta1.Shoot) (*gardencorev1beta1.ShootState, error) {
	state := &gardencorev1beta1.ShootState{}
	return state, errors.Join(
		shootstate.Deploy(ctx, clock.RealClock{}, g.Garden, g.ControlPlane(shoot).Seed, shoot, shoot.Status.TechnicalID, true),
		g.Garden.Get(ctx, client.ObjectKeyFromObject(shoot), state))
}

// RestoreAfterLoss restores a shoot from a backup of its state, with no help from its seed. Its API server keeps running,
// as if etcd's backup had lost nothing.
func (g *Gardenlet) RestoreAfterLoss(
	ctx context.Context, shoot *gardencorev1beta1.Shoot, state *gardencorev1beta1.ShootState, destination *Seed,
) error {
	o := &operation{Gardenlet: g, shoot: shoot.DeepCopy(), plane: g.ControlPlane(shoot)}
	o.plane.mutex.Lock()
	defer o.plane.mutex.Unlock()
	if err := o.leaveSeed(ctx); err != nil {
		return err
	}
	return o.restore(ctx, state, destination)
}

func (o *operation) restore(ctx context.Context, state *gardencorev1beta1.ShootState, destination *Seed) error {
	o.plane.Seed, o.state, o.kind = destination, state, gardencorev1beta1.LastOperationTypeRestore
	return o.reconcile(ctx)
}
