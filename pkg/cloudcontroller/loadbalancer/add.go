// Package loadbalancer keeps a Service with its endpoints in the provider cluster for each of a shoot's load balancers.
package loadbalancer

import (
	"cmp"
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	servicehelpers "k8s.io/cloud-provider/service/helpers"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/cloudmanager"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/batch"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// AddToManager adds the controllers. workers is how many Services are reconciled at once.
func AddToManager(mgr *cloudmanager.Manager, workers int) error {
	r := &reconciler{Manager: mgr, backendsChanged: make(chan event.GenericEvent, 1)}
	refresh := batch.After[client.Object](0)
	return errors.Join(
		mgr.NewController("backends", 1).
			Watches(&corev1.Node{}, refresh).
			WatchesRawSource(mgr.ProviderEvents(&kubevirtv1.VirtualMachineInstance{}, refresh)).
			WatchesRawSource(batch.AtStart()). // a shoot without any node has load balancers too
			Complete(reconcile.Func(r.refreshBackends)),
		mgr.NewController("load-balancers", workers).
			For(&corev1.Service{}).
			Watches(&discoveryv1.EndpointSlice{}, handler.EnqueueRequestsFromMapFunc(r.localServiceOf)).
			WatchesRawSource(source.Channel(r.backendsChanged, handler.EnqueueRequestsFromMapFunc(r.allLoadBalancers))).
			WatchesRawSource(mgr.ProviderEvents(&corev1.Service{}, handler.EnqueueRequestsFromMapFunc(serviceBehind))).
			WatchesRawSource(mgr.ProviderEvents(&discoveryv1.EndpointSlice{},
				handler.EnqueueRequestsFromMapFunc(r.serviceBehindSlice))).
			Complete(r),
	)
}

func (r *reconciler) allLoadBalancers(ctx context.Context, _ client.Object) (requests []reconcile.Request) {
	var services corev1.ServiceList
	if err := r.GetClient().List(ctx, &services, client.UnsafeDisableDeepCopy); err != nil {
		logf.FromContext(ctx).Error(err, "Cannot list the shoot's Services")
	}
	for i := range services.Items {
		if wantsLoadBalancer(&services.Items[i]) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&services.Items[i])})
		}
	}
	return requests
}

// localServiceOf maps one of the shoot's EndpointSlices to its Service, if that goes by where its pods are.
func (r *reconciler) localServiceOf(ctx context.Context, slice client.Object) []reconcile.Request {
	key, service := client.ObjectKey{
		Namespace: slice.GetNamespace(), Name: slice.GetLabels()[discoveryv1.LabelServiceName],
	}, &corev1.Service{}
	if r.GetClient().Get(ctx, key, service) != nil || !servicehelpers.RequestsOnlyLocalTraffic(service) {
		return nil
	}
	return []reconcile.Request{{NamespacedName: key}}
}

// serviceBehind maps a Service in the provider cluster to the shoot's. A bastion's stands for none.
func serviceBehind(_ context.Context, balancer client.Object) []reconcile.Request {
	if key := shootKey(balancer); key.Name != "" {
		return []reconcile.Request{{NamespacedName: key}}
	}
	return nil
}

func shootKey(balancer client.Object) client.ObjectKey {
	return client.ObjectKey{
		Namespace: balancer.GetLabels()[naming.LabelServiceNamespace], Name: balancer.GetLabels()[naming.LabelServiceName],
	}
}

func (r *reconciler) serviceBehindSlice(ctx context.Context, slice client.Object) []reconcile.Request {
	balancer, name := &corev1.Service{}, cmp.Or(slice.GetLabels()[discoveryv1.LabelServiceName], slice.GetLabels()[desirednetwork.LabelOVNServiceName])
	// If it is not in the cache yet, its own event follows.
	if found, _ := r.ProviderCache.Get(ctx, name, balancer); !found {
		return nil
	}
	return serviceBehind(ctx, balancer)
}
