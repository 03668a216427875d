package shares

import (
	"context"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

const lookUpTimeout = 10 * time.Second

// PerProviderCluster returns options under which their number of workers is what one provider cluster may have.
func PerProviderCluster(ctx context.Context, seed client.Reader, providers *providercluster.Clients, options controller.Options) controller.Options {
	workers := WorkersFor(options.MaxConcurrentReconciles)
	options.MaxConcurrentReconciles = workers
	options.RateLimiter = workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, MaxBackOff)
	options.NewQueue = func(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
		queue := priorityqueue.New(name, func(options *priorityqueue.Opts[reconcile.Request]) { options.RateLimiter = limiter })
		return NewQueue(queue, workers, func(request reconcile.Request) string { return serverOf(ctx, seed, request.Namespace) }, providers.IsSilent)
	}
	return options
}

// serverOf returns the server of a shoot's provider cluster, from the cache once the shoot has been there. The shoots whose server
// cannot be told share the empty name.
func serverOf(ctx context.Context, seed client.Reader, namespace string) string {
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	var infrastructures extensionsv1alpha1.InfrastructureList
	if seed.List(ctx, &infrastructures, client.InNamespace(namespace), client.UnsafeDisableDeepCopy) != nil || len(infrastructures.Items) == 0 {
		return ""
	}
	if state, err := decode.Stored[v1alpha1.InfrastructureStatus](infrastructures.Items[0].Status.State); err == nil && state.Location.Server != "" {
		return state.Location.Server
	}
	secret := &corev1.Secret{}
	if seed.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1beta1constants.SecretNameCloudProvider}, secret) != nil {
		return ""
	}
	creds, _ := credentials.FromSeed(secret.Data)
	return creds.Server
}
