// Package batch serves controllers that handle all of their objects in one reconcile.
package batch

import (
	"context"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// After maps every event to the one request that such a controller has. The delay gathers a burst of events.
func After[T any](delay time.Duration) handler.TypedEventHandler[T, reconcile.Request] {
	enqueue := func(q queue) { q.AddAfter(reconcile.Request{}, delay) }
	return handler.TypedFuncs[T, reconcile.Request]{
		CreateFunc:  func(_ context.Context, _ event.TypedCreateEvent[T], q queue) { enqueue(q) },
		UpdateFunc:  func(_ context.Context, _ event.TypedUpdateEvent[T], q queue) { enqueue(q) },
		DeleteFunc:  func(_ context.Context, _ event.TypedDeleteEvent[T], q queue) { enqueue(q) },
		GenericFunc: func(_ context.Context, _ event.TypedGenericEvent[T], q queue) { enqueue(q) },
	}
}

// AtStart has the controller reconcile once, also if there is no object.
func AtStart() source.Source {
	return source.Func(func(_ context.Context, q queue) error {
		q.Add(reconcile.Request{})
		return nil
	})
}
