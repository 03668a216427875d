package gardenlet

import (
	"context"
	"errors"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

func (o *operation) delete(ctx context.Context) error {
	o.kind = gardencorev1beta1.LastOperationTypeDelete
	if err := o.removeBastions(ctx); err != nil {
		return err
	}
	if err := o.runSteps(ctx,
		step{"Preparing the seed", o.prepareSeed},
		step{"Waking the control plane", o.wakeForDeletion},
		step{"Cleaning the shoot", o.cleanShoot},
		step{"Deleting the Worker", o.remove(&extensionsv1alpha1.Worker{})},
		step{"Deleting the ControlPlane", o.remove(&extensionsv1alpha1.ControlPlane{})},
		step{"Deleting the Infrastructure", o.remove(&extensionsv1alpha1.Infrastructure{})},
		step{"Stopping the control plane", o.leaveSeed},
	); err != nil {
		return err
	}
	o.plane.stopCluster()
	return o.patchFinalizer(ctx, controllerutil.RemoveFinalizer)
}

// removeBastions fails without a code while there are any. It comes before the Cluster says that the Shoot is deleted.
func (o *operation) removeBastions(ctx context.Context) error {
	if o.namespace() == "" {
		return nil
	}
	var bastions extensionsv1alpha1.BastionList
	if err := o.plane.Seed.List(ctx, &bastions, client.InNamespace(o.namespace())); err != nil || len(bastions.Items) == 0 {
		return err
	}
	return errors.Join(errors.New("shoot has still Bastions"),
		o.plane.Seed.DeleteAllOf(ctx, &extensionsv1alpha1.Bastion{}, client.InNamespace(o.namespace())))
}

func (o *operation) wakeForDeletion(ctx context.Context) error {
	worker := &extensionsv1alpha1.Worker{}
	if err := o.plane.Seed.Get(ctx, o.resourceKey(), worker); err != nil {
		return client.IgnoreNotFound(err)
	}
	if err := errors.Join(o.startAPIServer(ctx), o.startMachineController(ctx)); err != nil {
		return err
	}
	if !o.shoot.Status.IsHibernated || v1beta1helper.ShootNeedsForceDeletion(o.shoot) || worker.DeletionTimestamp != nil {
		return nil
	}
	o.infrastructureStatus = worker.Spec.InfrastructureProviderStatus
	return o.deployControlPlane(ctx)
}

// cleanShoot deletes the claims and load balancers that are not spared, and gives the latter gardenlet's five minutes.
func (o *operation) cleanShoot(ctx context.Context) error {
	shoot := o.plane.Shoot
	if shoot == nil || o.plane.CloudController == nil || v1beta1helper.ShootNeedsForceDeletion(o.shoot) {
		return nil
	}
	notSpared, err := labels.NewRequirement(v1beta1constants.ShootNoCleanup, selection.NotEquals, []string{"true"})
	if err != nil {
		return err
	}
	selected := client.MatchingLabelsSelector{Selector: labels.NewSelector().Add(*notSpared)}
	var claims corev1.PersistentVolumeClaimList
	errs := []error{shoot.List(ctx, &claims, selected)}
	for _, claim := range claims.Items {
		errs = append(errs, client.IgnoreNotFound(shoot.Delete(ctx, &claim)))
	}
	// gardenlet then takes the finalizers off, and goes on.
	_ = local.Await(ctx, 5*time.Minute, func() error {
		var services corev1.ServiceList
		err := shoot.List(ctx, &services, selected)
		for _, service := range services.Items {
			if service.Spec.Type == corev1.ServiceTypeLoadBalancer {
				err = errors.Join(errors.New("a load balancer remains"), shoot.Delete(ctx, &service))
			}
		}
		return err
	})
	return errors.Join(errs...)
}
