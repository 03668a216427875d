package healthcheck

import (
	"context"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type newQueue = func(string, workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request]

// withoutDeletedShoots ends the checks of a shoot whose Cluster is gone. Gardener's reconciler asks for the next check also of an
// object that it cannot find, so every shoot that a seed has ever had would stay in the queue. A Cluster that appears starts them.
func withoutDeletedShoots(ctx context.Context, seed client.Reader, next newQueue) newQueue {
	return func(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
		return filteredQueue{
			PriorityQueue: next(name, limiter).(priorityqueue.PriorityQueue[reconcile.Request]),
			isGone: func(request reconcile.Request) bool {
				return apierrors.IsNotFound(seed.Get(ctx, client.ObjectKey{Name: request.Namespace}, &extensionsv1alpha1.Cluster{}, client.UnsafeDisableDeepCopy))
			},
		}
	}
}

type filteredQueue struct {
	priorityqueue.PriorityQueue[reconcile.Request]
	isGone func(reconcile.Request) bool
}

func (q filteredQueue) GetWithPriority() (reconcile.Request, int, bool) {
	for {
		request, priority, shutDown := q.PriorityQueue.GetWithPriority()
		if shutDown || !q.isGone(request) {
			return request, priority, shutDown
		}
		q.Forget(request)
		q.Done(request)
	}
}
