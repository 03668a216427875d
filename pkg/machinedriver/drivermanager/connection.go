package drivermanager

import (
	"context"
	"errors"
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/batch"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// Connection is the shoot's view of the provider cluster. It lasts until credentials or claim namespaces change.
type Connection struct {
	*providercluster.Scope
	Cache *providercluster.Cache

	stop context.CancelFunc
}

// Connection returns the present connection; nil until the shoot has a MachineClass and usable credentials.
func (m *Manager) Connection() *Connection {
	return m.connection.Load()
}

func (m *Manager) addConnectionController() error {
	// A connection outlasts the reconcile that makes it, and ends with the manager.
	lifetime, end := context.WithCancel(context.Background())
	return errors.Join(
		m.Add(manager.RunnableFunc(func(ctx context.Context) error {
			<-ctx.Done()
			end()
			return nil
		})),
		builder.ControllerManagedBy(m).Named("credentials").WithOptions(retryOptions()).
			Watches(&machinev1alpha1.MachineClass{}, batch.After[client.Object](0)).
			Watches(&corev1.Secret{}, batch.After[client.Object](0)).
			Complete(reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
				return reconcile.Result{}, m.connect(lifetime)
			})),
	)
}

// connect starts a connection with the present credentials, unless there is one.
func (m *Manager) connect(ctx context.Context) error {
	specs, err := m.ClassSpecs(ctx)
	if err != nil || len(specs) == 0 {
		return err
	}
	secret := &corev1.Secret{}
	if err := m.GetClient().Get(ctx,
		client.ObjectKey{Namespace: m.Namespace, Name: v1beta1constants.SecretNameCloudProvider}, secret); err != nil {
		return err
	}
	scope, err := m.providers.Scope(ctx, secret.Data, specs[0].Owner, specs[0].Location)
	if err != nil {
		return err
	}
	for _, spec := range specs {
		scope = scope.ClaimingFor(spec.Networks, spec.ClaimNamespaces)
	}
	if present := m.Connection(); present.Serves(scope) && slices.Equal(present.ClaimNamespaces(), scope.ClaimNamespaces()) &&
		slices.Equal(present.FormerClaimNamespaces(), scope.FormerClaimNamespaces()) {
		m.Trigger() // a class may have changed
		return nil
	}

	ctx, stop := context.WithCancel(ctx)
	objects, err := scope.Watch(ctx, m.Trigger)
	if err != nil {
		stop()
		return err
	}
	if previous := m.connection.Swap(&Connection{Scope: scope, Cache: objects, stop: stop}); previous != nil {
		previous.stop()
	}
	observeExpiry(scope.Credentials.Expiry())
	m.Trigger()
	return nil
}

// Serves reports whether the connection, which may be nil, is that of the scope's shoot and credentials.
func (c *Connection) Serves(scope *providercluster.Scope) bool {
	return c != nil && c.Credentials == scope.Credentials && c.Owner == scope.Owner &&
		sets.New(c.ClaimNamespaces()...).HasAll(scope.ClaimNamespaces()...)
}
