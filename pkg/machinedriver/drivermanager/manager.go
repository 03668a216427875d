// Package drivermanager runs controllers beside the machine driver, for which MCM's library has no place. It keeps a
// cache of the shoot's objects in the provider cluster, and triggers every controller when one of those or a Machine changes.
package drivermanager

import (
	"context"
	"errors"
	"reflect"
	"slices"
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
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/batch"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
)

// batchTime gathers a burst of events into one reconcile.
const batchTime = 500 * time.Millisecond

// Manager is a controller-runtime manager for the shoot's namespace in the seed.
type Manager struct {
	manager.Manager
	// Namespace is the shoot's namespace in the seed.
	Namespace string
	Nodes     Nodes

	identity   string
	providers  *providercluster.Clients
	connection atomic.Pointer[Connection]
	// triggers holds a channel for each controller. It does not change once the manager has started.
	triggers []chan event.TypedGenericEvent[struct{}]
}

// Reconciler handles all of a shoot's objects at once. It keeps nothing in memory that it needs after a restart.
type Reconciler func(context.Context, *Connection) (reconcile.Result, error)

// New returns a Manager. identity is this process's name in MCM's lease, or empty if there is no leader election.
func New(seed *rest.Config, namespace, identity string, providers *providercluster.Clients, nodes Nodes) (*Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), machinev1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	mgr, err := manager.New(seed, manager.Options{
		Scheme:     scheme,
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: ctrlconfig.Controller{SkipNameValidation: new(true)},
		Cache: cache.Options{
			DefaultNamespaces: map[string]cache.Config{namespace: {}},
			DefaultTransform:  cache.TransformStripManagedFields(),
			ByObject: map[client.Object]cache.ByObject{
				&corev1.Secret{}: {
					Field: fields.OneTermEqualSelector(metav1.ObjectNameField, v1beta1constants.SecretNameCloudProvider),
				},
			},
		},
	})
	if err != nil {
		return nil, err
	}
	m := &Manager{Manager: mgr, Namespace: namespace, Nodes: nodes, identity: identity, providers: providers}
	return m, m.addConnectionController()
}

// AddController adds a controller that runs while this process leads and has a Connection.
func (m *Manager) AddController(name string, reconciler Reconciler) error {
	trigger := make(chan event.TypedGenericEvent[struct{}], 1)
	m.triggers = append(m.triggers, trigger)
	return builder.ControllerManagedBy(m).Named(name).WithOptions(retryOptions()).
		Watches(&machinev1alpha1.Machine{}, batch.After[client.Object](batchTime)).
		WatchesRawSource(source.Channel(trigger, batch.After[struct{}](batchTime))).
		Complete(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			connection := m.Connection()
			if connection == nil {
				return reconcile.Result{}, nil
			}
			if leading, err := isLeading(ctx, m.GetAPIReader(), m.Namespace, m.identity); err != nil {
				return reconcile.Result{}, err
			} else if !leading {
				return reconcile.Result{RequeueAfter: standbyInterval}, nil
			}
			return reconciler(ctx, connection)
		}))
}

// Trigger has every controller reconcile soon.
func (m *Manager) Trigger() {
	for _, trigger := range m.triggers {
		select {
		case trigger <- event.TypedGenericEvent[struct{}]{}:
		default: // an event is waiting already
		}
	}
}

// retryOptions caps the back-off, which by default grows to a quarter of an hour.
func retryOptions() controller.Options {
	return controller.Options{
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](batchTime, 30*time.Second),
	}
}

// ClassSpecs leaves out the classes that cannot be read; their Machines report that.
func (m *Manager) ClassSpecs(ctx context.Context) ([]*v1alpha1.MachineProviderSpec, error) {
	var classes machinev1alpha1.MachineClassList
	if err := m.GetClient().List(ctx, &classes); err != nil {
		return nil, err
	}
	var specs []*v1alpha1.MachineProviderSpec
	for i := range classes.Items {
		if spec, err := desiredmachine.ClassSpec(&classes.Items[i]); err == nil {
			specs = append(specs, spec)
		}
	}
	return specs, nil
}

// AddressPools returns the static networks of all classes, each once.
func (m *Manager) AddressPools(ctx context.Context) ([]ipam.Pool, error) {
	specs, err := m.ClassSpecs(ctx)
	var networks []v1alpha1.NetworkStatus
	for _, spec := range specs {
		for _, network := range spec.Networks {
			if !slices.ContainsFunc(networks, func(seen v1alpha1.NetworkStatus) bool { return reflect.DeepEqual(seen, network) }) {
				networks = append(networks, network)
			}
		}
	}
	return ipam.Pools(networks), err
}

// Machine returns the Machine of a VM from the cache, or nil if there is none.
func (m *Manager) Machine(ctx context.Context, name string) (*machinev1alpha1.Machine, error) {
	machine := &machinev1alpha1.Machine{}
	if err := m.GetClient().Get(ctx, client.ObjectKey{Namespace: m.Namespace, Name: name}, machine); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return machine, nil
}

// ClassOf returns a Machine's class.
func (m *Manager) ClassOf(ctx context.Context, machine *machinev1alpha1.Machine) (*machinev1alpha1.MachineClass, error) {
	class := &machinev1alpha1.MachineClass{}
	return class, m.GetClient().Get(ctx, client.ObjectKey{Namespace: m.Namespace, Name: machine.Spec.Class.Name}, class)
}

// ClassSpecOf returns the spec of a Machine's class.
func (m *Manager) ClassSpecOf(ctx context.Context, machine *machinev1alpha1.Machine) (*v1alpha1.MachineProviderSpec, error) {
	class, err := m.ClassOf(ctx, machine)
	if err != nil {
		return nil, err
	}
	return desiredmachine.ClassSpec(class)
}
