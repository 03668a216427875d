package provider

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	toolscache "k8s.io/client-go/tools/cache"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
)

// Mirror follows a shoot's objects by watch. It starts to follow a kind when that is first listed.
type Mirror struct {
	scope   *Scope
	cache   cache.Cache
	changed func()
	// followed holds the kinds whose events call changed.
	followed sync.Map
}

// Mirror watches until ctx ends, and calls changed whenever an object of a followed kind does.
func (s *Scope) Mirror(ctx context.Context, changed func()) (*Mirror, error) {
	httpClient, err := newHTTPClient(s.config, 0) // a watch lasts
	if err != nil {
		return nil, err
	}
	objects, err := cache.New(s.config, cache.Options{
		HTTPClient:           httpClient,
		Scheme:               Scheme,
		Mapper:               mapper,
		DefaultNamespaces:    map[string]cache.Config{s.Namespace(): {}},
		DefaultLabelSelector: labels.SelectorFromSet(naming.OwnerLabels(s.Owner)),
		DefaultTransform:     dropBulk,
	})
	if err != nil {
		return nil, err
	}
	go func() { _ = objects.Start(ctx) }() // fails only when started twice
	return &Mirror{scope: s, cache: objects, changed: changed}, nil
}

// dropBulk keeps the mirror small: of VMs, only metadata and status are looked at.
func dropBulk(object any) (any, error) {
	switch object := object.(type) {
	case *kubevirtv1.VirtualMachine:
		object.Spec = kubevirtv1.VirtualMachineSpec{}
	case *kubevirtv1.VirtualMachineInstance:
		object.Spec = kubevirtv1.VirtualMachineInstanceSpec{}
	}
	return cache.TransformStripManagedFields()(object)
}

// List reads the shoot's objects from memory. They are shared: the caller must not change what they point to.
func (m *Mirror) List(ctx context.Context, into client.ObjectList) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	kind := kindOf(into)
	informer, err := m.cache.GetInformerForKind(ctx, kind.GroupVersionKind, cache.BlockUntilSynced(false))
	if err != nil {
		return err
	}
	if _, followed := m.followed.LoadOrStore(kind, true); !followed {
		if _, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc:    func(any) { m.changed() },
			UpdateFunc: func(any, any) { m.changed() },
			DeleteFunc: func(any) { m.changed() },
		}); err != nil {
			return err
		}
	}
	return m.scope.classify(m.cache.List(ctx, into, client.UnsafeDisableDeepCopy), "watch", kind, client.ObjectKey{Namespace: m.scope.Namespace()})
}
