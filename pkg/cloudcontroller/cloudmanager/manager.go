// Package cloudmanager runs the cloud controller's controllers, with caches of the shoot and of its provider namespace.
package cloudmanager

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// Manager is a controller-runtime manager for the shoot.
type Manager struct {
	manager.Manager
	Config   cloudconfig.Config
	Recorder record.EventRecorder
	Provider *providercluster.Scope
	// ProviderCache holds the shoot's objects in the provider cluster, as reduceProviderObject leaves them.
	ProviderCache *providercluster.Cache
}

// New returns a Manager whose watches of the provider cluster last until ctx ends. It sets the options of the cache.
func New(
	ctx context.Context, shoot *rest.Config, config cloudconfig.Config, scope *providercluster.Scope, options manager.Options,
) (*Manager, error) {
	options.Scheme, options.Cache = providercluster.Scheme, cache.Options{DefaultTransform: reduceShootObject}
	mgr, err := manager.New(shoot, options)
	if err != nil {
		return nil, err
	}
	objects, err := scope.WatchReduced(ctx, reduceProviderObject)
	//nolint:staticcheck // the shoot grants only the core group's events
	recorder := mgr.GetEventRecorderFor("cloud-controller-manager")
	return &Manager{Manager: mgr, Config: config, Recorder: recorder, Provider: scope, ProviderCache: objects}, err
}

// NewController starts to define a controller. Its back-off is capped, so that it moves soon after a cause is gone.
func (m *Manager) NewController(name string, workers int) *builder.Builder {
	return builder.ControllerManagedBy(m).Named(name).WithOptions(controller.Options{
		MaxConcurrentReconciles: workers,
		// Permissions and CRDs may reach the shoot after this program, and a controller that waits for them must not end the others.
		CacheSyncTimeout: 24 * time.Hour,
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond,
			30*time.Second),
	})
}

// ProviderEvents is a source of the events of one kind in the provider namespace.
func (m *Manager) ProviderEvents(kind client.Object, eventHandler handler.EventHandler) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		informer, err := m.ProviderCache.Informer(ctx, kind)
		if err != nil {
			return err
		}
		return (&source.Informer{Informer: informer, Handler: eventHandler}).Start(ctx, queue)
	})
}

// IsStale reports whether a write has failed only because a cache was behind.
func IsStale(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
}

// Result turns the error of a reconcile into its result, and logs no error for a conflict.
func Result(err error) (reconcile.Result, error) {
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: time.Second}, nil
	}
	return reconcile.Result{}, err
}
