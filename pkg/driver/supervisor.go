package driver

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/machinebuilder"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

// settleTime gathers a burst of events into one pass.
const settleTime = 500 * time.Millisecond

// SupervisorOptions configures the work that the driver does between MCM's calls.
type SupervisorOptions struct {
	// Namespace is the shoot's namespace in the seed.
	Namespace string
	// Identity is this process's name in MCM's lease; empty if there is no leader election.
	Identity string
}

// supervisor watches the shoot's objects in the provider cluster, and runs its duties whenever one changes.
type supervisor struct {
	*Driver
	SupervisorOptions
	// seedClient reads from a cache, seedReader from the server.
	seedClient client.Client
	seedReader client.Reader

	session atomic.Pointer[session]
	// queues holds the work queue of each duty.
	queues sync.Map
}

// session lasts as long as the credentials stay the same.
type session struct {
	*provider.Scope
	mirror *provider.Mirror
	stop   context.CancelFunc
	// followsMigrations is set once the credentials have turned out to hold that optional grant.
	followsMigrations  bool
	askedForMigrations bool
}

// duty is one pass over the shoot's state. It keeps nothing in memory that it needs after a restart.
type duty func(context.Context, *session) (reconcile.Result, error)

type workQueue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Supervise runs the driver's duties until ctx ends. MCM's library has no place for them, so they get their own manager.
func (d *Driver) Supervise(ctx context.Context, seed *rest.Config, options SupervisorOptions) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), machinev1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	mgr, err := manager.New(seed, manager.Options{
		Scheme:     scheme,
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: ctrlconfig.Controller{SkipNameValidation: new(true)},
		Cache: cache.Options{
			DefaultNamespaces: map[string]cache.Config{options.Namespace: {}},
			DefaultTransform:  cache.TransformStripManagedFields(),
			ByObject: map[client.Object]cache.ByObject{
				&corev1.Secret{}: {Field: fields.OneTermEqualSelector(metav1.ObjectNameField, v1beta1constants.SecretNameCloudProvider)},
			},
		},
	})
	if err != nil {
		return err
	}
	s := &supervisor{Driver: d, SupervisorOptions: options, seedClient: mgr.GetClient(), seedReader: mgr.GetAPIReader()}

	if err := errors.Join(
		builder.ControllerManagedBy(mgr).Named("credentials").
			Watches(&machinev1alpha1.MachineClass{}, onePass).Watches(&corev1.Secret{}, onePass).
			WithOptions(retryOptions()).
			Complete(reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
				return reconcile.Result{}, s.connect(ctx)
			})),
		s.addDuty(mgr, "load-balancers", pointLoadBalancers),
		s.addDuty(mgr, "stalled-machines", s.reportStalls),
		s.addDuty(mgr, "host-maintenance", (&maintenance{supervisor: s, recorder: mgr.GetEventRecorder(naming.ExtensionName)}).evacuate),
		builder.ControllerManagedBy(mgr).Named("machines").Watches(&machinev1alpha1.Machine{}, s.machineEvents()).Complete(reconcile.Func(s.measureAddresses)),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

var onePass = handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{{}} })

// retryOptions caps the back-off, which by default grows to a quarter of an hour.
func retryOptions() controller.Options {
	return controller.Options{RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](settleTime, 30*time.Second)}
}

// connect starts a session with the present credentials, unless one runs. The session ends with ctx at the latest.
func (s *supervisor) connect(ctx context.Context) error {
	var classes machinev1alpha1.MachineClassList
	if err := s.seedClient.List(ctx, &classes); err != nil || len(classes.Items) == 0 {
		return err
	}
	credentials := &corev1.Secret{}
	if err := s.seedClient.Get(ctx, client.ObjectKey{Namespace: s.Namespace, Name: v1beta1constants.SecretNameCloudProvider}, credentials); err != nil {
		return err
	}
	_, scope, err := s.open(ctx, &classes.Items[0], credentials)
	if err != nil {
		return err
	}
	if current := s.session.Load(); current != nil && current.Credentials == scope.Credentials && current.Owner == scope.Owner {
		return nil
	}

	ctx, stop := context.WithCancel(ctx)
	mirror, err := scope.Mirror(ctx, s.wake)
	if err != nil {
		stop()
		return err
	}
	if previous := s.session.Swap(&session{Scope: scope, mirror: mirror, stop: stop}); previous != nil {
		previous.stop()
	}
	s.wake()
	return nil
}

// classSpecs leaves out the classes that cannot be read; their Machines report that.
func (s *supervisor) classSpecs(ctx context.Context) ([]*v1alpha1.MachineProviderSpec, error) {
	var classes machinev1alpha1.MachineClassList
	if err := s.seedClient.List(ctx, &classes); err != nil {
		return nil, err
	}
	var specs []*v1alpha1.MachineProviderSpec
	for i := range classes.Items {
		if spec, err := machinebuilder.ClassSpec(&classes.Items[i]); err == nil {
			specs = append(specs, spec)
		}
	}
	return specs, nil
}

// wake has every duty run soon.
func (s *supervisor) wake() {
	for _, queue := range s.queues.Range {
		queue.(workQueue).AddAfter(reconcile.Request{}, settleTime)
	}
}

// machineEvents wakes the duties whenever a Machine changes, and keeps the metrics about machines.
func (s *supervisor) machineEvents() handler.EventHandler {
	return handler.Funcs{
		CreateFunc: func(_ context.Context, _ event.CreateEvent, queue workQueue) {
			queue.AddAfter(reconcile.Request{}, addressMetricsDelay)
		},
		UpdateFunc: func(_ context.Context, change event.UpdateEvent, _ workQueue) {
			observeCreation(change.ObjectOld.(*machinev1alpha1.Machine), change.ObjectNew.(*machinev1alpha1.Machine))
			s.wake()
		},
		DeleteFunc: func(_ context.Context, _ event.DeleteEvent, queue workQueue) {
			queue.AddAfter(reconcile.Request{}, addressMetricsDelay)
			s.wake()
		},
	}
}

func (s *supervisor) addDuty(mgr manager.Manager, name string, run duty) error {
	return builder.ControllerManagedBy(mgr).Named(name).WithOptions(retryOptions()).
		WatchesRawSource(source.Func(func(_ context.Context, queue workQueue) error {
			s.queues.Store(name, queue)
			queue.Add(reconcile.Request{})
			return nil
		})).
		Complete(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			session := s.session.Load()
			if session == nil {
				return reconcile.Result{}, nil
			}
			if leading, err := s.isLeading(ctx); err != nil {
				return reconcile.Result{}, err
			} else if !leading {
				return reconcile.Result{RequeueAfter: standbyInterval}, nil
			}
			return run(ctx, session)
		}))
}
