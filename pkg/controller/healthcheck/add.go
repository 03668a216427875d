// Package healthcheck reports the health of a shoot's nodes and cloud controller to Gardener.
package healthcheck

import (
	"cmp"
	"context"
	"errors"
	"time"

	extensionsconfigv1alpha1 "github.com/gardener/gardener/extensions/pkg/apis/config/v1alpha1"
	"github.com/gardener/gardener/extensions/pkg/controller/healthcheck"
	"github.com/gardener/gardener/extensions/pkg/controller/healthcheck/general"
	"github.com/gardener/gardener/extensions/pkg/controller/healthcheck/worker"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

const defaultSyncPeriod = 30 * time.Second

// finders returns our own checks of a Worker. Those that ask the provider cluster rest, so that an idle shoot costs it little.
func finders(syncPeriod time.Duration) []finder {
	return []finder{
		{find: failedMachines},
		{find: troubledVMs, restsFor: 7 * syncPeriod / 2, followsMachines: true}, // every fourth run
		{find: outdatedConfig, restsFor: 30 * time.Minute},
		{find: outdatedRole, restsFor: 24 * time.Hour},
		{find: remainingVolumes, restsFor: 24 * time.Hour},
	}
}

// AddToManager adds the health checks of Workers and ControlPlanes.
func AddToManager(ctx context.Context, mgr manager.Manager, options controller.Options) error {
	args := healthcheck.DefaultAddArgs{
		Controller: options.Controller, HealthCheckConfig: options.HealthCheck, ExtensionClasses: options.ExtensionClasses,
	}
	args.HealthCheckConfig.SyncPeriod.Duration = cmp.Or(args.HealthCheckConfig.SyncPeriod.Duration, defaultSyncPeriod)

	nodes := unsharedCheck{
		newCheck:     func() healthcheck.HealthCheck { return worker.NewNodesChecker() },
		kind:         extensionsv1alpha1.WorkerResource,
		seed:         mgr.GetClient(),
		shootOptions: ptr.Deref(options.HealthCheck.ShootRESTOptions, extensionsconfigv1alpha1.RESTOptions{}),
	}
	cloudController := unsharedCheck{
		newCheck: func() healthcheck.HealthCheck {
			return general.NewSeedDeploymentHealthChecker(desiredcontrolplane.CloudControllerName)
		},
		kind: extensionsv1alpha1.ControlPlaneResource,
		seed: mgr.GetClient(),
	}

	own := workerCheck{
		Access:  actuation.NewAccess(mgr, options.Providers),
		finders: finders(args.HealthCheckConfig.SyncPeriod.Duration), resting: utilcache.NewExpiring(),
	}
	ofWorkers := []healthcheck.ConditionTypeToHealthCheck{
		{ConditionType: string(gardencorev1beta1.ShootEveryNodeReady), HealthCheck: nodes},
		{ConditionType: string(gardencorev1beta1.ShootEveryNodeReady), HealthCheck: own},
	}
	args.Controller.NewQueue = withoutDeletedShoots(ctx, mgr.GetClient(), options.Controller.NewQueue)
	return errors.Join(
		healthcheck.DefaultRegistration(naming.Type,
			extensionsv1alpha1.SchemeGroupVersion.WithKind(extensionsv1alpha1.WorkerResource),
			func() client.ObjectList { return &extensionsv1alpha1.WorkerList{} },
			func() extensionsv1alpha1.Object { return &extensionsv1alpha1.Worker{} },
			mgr, args, nil, ofWorkers, nil),
		healthcheck.DefaultRegistration(naming.Type,
			extensionsv1alpha1.SchemeGroupVersion.WithKind(extensionsv1alpha1.ControlPlaneResource),
			func() client.ObjectList { return &extensionsv1alpha1.ControlPlaneList{} },
			func() extensionsv1alpha1.Object { return &extensionsv1alpha1.ControlPlane{} },
			mgr, args, nil, []healthcheck.ConditionTypeToHealthCheck{
				{ConditionType: string(gardencorev1beta1.ShootControlPlaneHealthy), HealthCheck: cloudController},
			}, nil),
	)
}
