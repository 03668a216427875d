// Package shootnodes gives the shoots of a real Gardener what their nodes lack in the landscape. For simulated guests it
// stands in for gardener-node-agent and the kubelet. For real ones, it has placeholders run where images are missing.
package shootnodes

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	authenticationv1alpha1 "github.com/gardener/gardener/pkg/apis/authentication/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Tender does one round of work on a shoot.
type Tender interface {
	Tend(ctx context.Context, shoot *gardencorev1beta1.Shoot, cluster Connection) error
}

// Connection has all permissions in a shoot.
type Connection struct {
	client.Client
	Config *rest.Config
}

// AdminKubeconfig gets a kubeconfig for a shoot as its owner does.
func AdminKubeconfig(ctx context.Context, garden client.Client, shoot *gardencorev1beta1.Shoot) ([]byte, error) {
	request := &authenticationv1alpha1.AdminKubeconfigRequest{}
	request.Spec.ExpirationSeconds = new(int64((24 * time.Hour).Seconds()))
	if err := garden.SubResource("adminkubeconfig").Create(ctx, shoot.DeepCopy(), request); err != nil {
		return nil, fmt.Errorf("cannot get a kubeconfig for shoot %s: %w", shoot.Name, err)
	}
	return request.Status.Kubeconfig, nil
}

// Reconciler has a Tender look at each Shoot every few seconds, by way of the seed's ingress.
type Reconciler struct {
	Garden client.Client
	Tender Tender
	// connections is keyed by the Shoot's UID.
	connections sync.Map
}

// Reconcile never fails: an API server is away while it starts, sleeps and moves.
func (r *Reconciler) Reconcile(ctx context.Context, shoot *gardencorev1beta1.Shoot) (reconcile.Result, error) {
	if len(shoot.Status.AdvertisedAddresses) == 0 {
		return reconcile.Result{}, nil
	}
	connection, err := r.connect(ctx, shoot)
	if err == nil {
		err = r.Tender.Tend(ctx, shoot, connection)
	}
	if err != nil {
		logf.FromContext(ctx).Info("Cannot tend the nodes yet", "reason", err.Error())
		// The CAs may have been rotated. A new kubeconfig costs the garden a new key, so not at every attempt.
		if known, found := r.connections.Load(shoot.UID); found && time.Since(known.(dated).since) > 20*time.Second {
			r.connections.Delete(shoot.UID)
		}
	}
	return reconcile.Result{RequeueAfter: 2 * time.Second}, nil
}

type dated struct {
	Connection
	since time.Time
}

func (r *Reconciler) connect(ctx context.Context, shoot *gardencorev1beta1.Shoot) (Connection, error) {
	if known, found := r.connections.Load(shoot.UID); found {
		return known.(dated).Connection, nil
	}
	kubeconfig, requestErr := AdminKubeconfig(ctx, r.Garden, shoot)
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err := errors.Join(requestErr, err); err != nil {
		return Connection{}, err
	}
	config.QPS, config.Timeout, config.WarningHandler = -1, 10*time.Second, rest.NoWarnings{}
	api, err := client.New(config, client.Options{Scheme: gardenerkubernetes.ShootScheme})
	if err == nil {
		r.connections.Store(shoot.UID, dated{Connection{api, config}, time.Now()})
	}
	return Connection{api, config}, err
}
