package providercluster

import (
	"context"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// watchRecovery is above the longest pause between two attempts of a watch that keeps failing.
const watchRecovery = 75 * time.Second

// ErrCacheStopped ends a wait on a cache whose credentials have been replaced.
var ErrCacheStopped = errorclass.Errorf(errorclass.Transient, "the shoot's credentials have changed; this is retried")

// Cache holds a shoot's objects, and keeps them current by watch. It starts to watch a kind when that is first read.
type Cache struct {
	scope   *Scope
	cache   cache.Cache
	onEvent func()
	// watched holds the kinds that have an event handler.
	watched sync.Map
	// deletedVMs holds a vmDeletion for each VM that stopVM has deleted, until its parts are removed too.
	deletedVMs sync.Map
	// stopped is closed when the watches have ended.
	stopped <-chan struct{}

	mutex       sync.Mutex
	lastFailure time.Time
	// nextEvent is closed, and replaced, at every event.
	nextEvent chan struct{}
}

// Watch returns a Cache that lasts until ctx ends, and calls onEvent whenever an object of a watched kind changes.
func (s *Scope) Watch(ctx context.Context, onEvent func()) (*Cache, error) {
	return s.watch(ctx, onEvent, dropSpecs)
}

// WatchReduced returns a Cache that lasts until ctx ends, and keeps of each object what reduce leaves.
func (s *Scope) WatchReduced(ctx context.Context, reduce toolscache.TransformFunc) (*Cache, error) {
	return s.watch(ctx, func() {}, reduce)
}

func (s *Scope) watch(ctx context.Context, onEvent func(), reduce toolscache.TransformFunc) (*Cache, error) {
	httpClient, err := newHTTPClient(s.config, 0, answerTransport{scale: 1}) // a watch lasts
	if err != nil {
		return nil, err
	}
	claimNamespaces := map[string]cache.Config{s.Namespace(): {}}
	for _, namespace := range s.ClaimNamespaces() {
		claimNamespaces[namespace] = cache.Config{}
	}
	c := &Cache{scope: s, onEvent: onEvent, stopped: ctx.Done(), nextEvent: make(chan struct{})}
	if c.cache, err = cache.New(s.config, cache.Options{
		HTTPClient:           httpClient,
		Scheme:               Scheme,
		Mapper:               mapper,
		DefaultNamespaces:    map[string]cache.Config{s.Namespace(): {}},
		ByObject:             map[client.Object]cache.ByObject{&coordinationv1.Lease{}: {Namespaces: claimNamespaces}},
		DefaultLabelSelector: labels.SelectorFromSet(naming.OwnerLabels(s.Owner)),
		DefaultTransform:     reduce,
		NewInformer:          newLastingInformer,
		DefaultWatchErrorHandler: func(ctx context.Context, reflector *toolscache.Reflector, err error) {
			toolscache.DefaultWatchErrorHandler(ctx, reflector, err)
			c.mutex.Lock()
			defer c.mutex.Unlock()
			c.lastFailure = time.Now()
		},
	}); err != nil {
		return nil, err
	}
	go func() { _ = c.cache.Start(ctx) }() // fails only when started twice
	c.cache.WaitForCacheSync(ctx)          // it has nothing to fill yet, but refuses to be read before it has started
	return c, nil
}

// newLastingInformer asks for watches of half an hour to an hour. With client-go's five to ten minutes, renewing them would
// be most of what an idle shoot asks. A connection that has died is noticed by its keep-alives.
func newLastingInformer(
	source toolscache.ListerWatcher, object runtime.Object, resync time.Duration, indexers toolscache.Indexers,
) toolscache.SharedIndexInformer {
	next := toolscache.ToListerWatcherWithContext(source)
	return toolscache.NewSharedIndexInformer(&toolscache.ListWatch{
		ListWithContextFunc: next.ListWithContext,
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.TimeoutSeconds = new(int64(wait.Jitter(30*time.Minute, 1).Seconds()))
			return next.WatchWithContext(ctx, options)
		},
	}, object, resync, indexers)
}

// dropSpecs keeps the cache small: of VMs, only metadata, status, networks and the grace period are looked at.
func dropSpecs(object any) (any, error) {
	switch object := object.(type) {
	case *kubevirtv1.VirtualMachine:
		object.Spec = kubevirtv1.VirtualMachineSpec{}
	case *kubevirtv1.VirtualMachineInstance:
		object.Spec = kubevirtv1.VirtualMachineInstanceSpec{
			TerminationGracePeriodSeconds: object.Spec.TerminationGracePeriodSeconds, Networks: object.Spec.Networks,
		}
	}
	return cache.TransformStripManagedFields()(object)
}

// List reads the shoot's objects from memory. They are shared: the caller must not change what they point to.
func (c *Cache) List(ctx context.Context, into client.ObjectList) error {
	return c.list(ctx, into, &client.ListOptions{})
}

// ListIn is List for one namespace. Only Leases are watched in more than one.
func (c *Cache) ListIn(ctx context.Context, namespace string, into client.ObjectList) error {
	return c.list(ctx, into, client.InNamespace(namespace))
}

// ListLabelled is List for the objects with the given labels.
func (c *Cache) ListLabelled(ctx context.Context, into client.ObjectList, with map[string]string) error {
	return c.list(ctx, into, client.MatchingLabels(with))
}

func (c *Cache) list(ctx context.Context, into client.ObjectList, option client.ListOption) error {
	return c.read(ctx, kindOf(into), func(ctx context.Context) error {
		if err := c.cache.List(ctx, into, option, client.UnsafeDisableDeepCopy); err != nil {
			return err
		}
		return c.scope.dropForeignClaims(into)
	})
}

// Get reads one of the shoot's objects from memory, and reports whether it is there.
func (c *Cache) Get(ctx context.Context, name string, into client.Object) (found bool, err error) {
	err = c.read(ctx, kindOf(into), func(ctx context.Context) error {
		err := c.cache.Get(ctx, client.ObjectKey{Namespace: c.scope.Namespace(), Name: name}, into)
		found = err == nil
		return client.IgnoreNotFound(err)
	})
	return found, err
}

// Informer starts to watch the object's kind, and does not wait for the server.
func (c *Cache) Informer(ctx context.Context, object client.Object) (cache.Informer, error) {
	return c.cache.GetInformer(ctx, object, cache.BlockUntilSynced(false))
}

// MachineNames returns the nodes that the shoot has a VM for.
func (c *Cache) MachineNames(ctx context.Context) (sets.Set[string], error) {
	var vms kubevirtv1.VirtualMachineList
	err := c.List(ctx, &vms)
	names := sets.New[string]()
	for i := range vms.Items {
		if vms.Items[i].Labels[naming.LabelPool] != "" {
			names.Insert(vms.Items[i].Name)
		}
	}
	return names, err
}

// IsCurrent reports whether the watches have been working lately. One that an outdated Role forbids counts as failing.
func (c *Cache) IsCurrent() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	select {
	case <-c.stopped:
		return false
	default:
		return time.Since(c.lastFailure) > watchRecovery
	}
}

func (c *Cache) read(ctx context.Context, kind kind, read func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	informer, err := c.cache.GetInformerForKind(ctx, kind.GroupVersionKind, cache.BlockUntilSynced(false))
	if err != nil {
		return err
	}
	if _, watched := c.watched.LoadOrStore(kind, true); !watched {
		if _, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(any) { c.notify() },
			UpdateFunc: func(any, any) { c.notify() },
			DeleteFunc: func(object any) { c.noteDeletion(object); c.notify() },
		}); err != nil {
			return err
		}
	}
	return c.scope.classify(read(ctx), "watch", kind, client.ObjectKey{Namespace: c.scope.Namespace()})
}

func (c *Cache) notify() {
	c.mutex.Lock()
	close(c.nextEvent)
	c.nextEvent = make(chan struct{})
	c.mutex.Unlock()
	c.onEvent()
}

// Await calls done at every event and every few seconds, until it returns true, fails, or ctx or the cache ends.
func (c *Cache) Await(ctx context.Context, done func() (bool, error)) error {
	for {
		c.mutex.Lock()
		event := c.nextEvent
		c.mutex.Unlock()
		if finished, err := done(); finished || err != nil {
			return err
		}
		select {
		case <-event:
		case <-time.After(3 * time.Second):
		case <-c.stopped:
			return ErrCacheStopped
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
