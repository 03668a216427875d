package loadbalancer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	servicehelpers "k8s.io/cloud-provider/service/helpers"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/cloudmanager"
	desiredloadbalancer "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/loadbalancer"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/migration"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

type reconciler struct {
	*cloudmanager.Manager
	// backends is nil until the Nodes and VMs are known. No endpoint is touched before.
	backends        atomic.Pointer[backendSet]
	backendsChanged chan event.GenericEvent
	// These are nil until the provider cluster has been asked. Neither changes while it has VMs.
	enforcesSourceRanges atomic.Pointer[bool]
	primaryNetwork       atomic.Pointer[string]
}

// wantsLoadBalancer is false for a Service with a class, which another controller in the shoot serves.
func wantsLoadBalancer(service *corev1.Service) bool {
	return service.Spec.Type == corev1.ServiceTypeLoadBalancer && service.Spec.LoadBalancerClass == nil &&
		service.DeletionTimestamp == nil
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	ctx = providercluster.WithReason(ctx, "Service "+request.String()+" or the shoot's nodes have changed")
	service := &corev1.Service{}
	if err := r.GetClient().Get(ctx, request.NamespacedName, service); client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	err := r.removeAbandoned(ctx, request.NamespacedName, service)
	switch set := r.backends.Load(); {
	case wantsLoadBalancer(service) && set != nil:
		err = errors.Join(err, r.serve(ctx, service, set))
	case !wantsLoadBalancer(service) && hasOurFinalizer(service):
		err = errors.Join(err, r.release(ctx, service))
	}
	return cloudmanager.Result(err)
}

func (r *reconciler) serve(ctx context.Context, service *corev1.Service, set *backendSet) error {
	if err := r.patchFinalizer(ctx, service, controllerutil.AddFinalizer); err != nil {
		return err
	}
	balancer := desiredloadbalancer.LoadBalancer{Service: service, Config: r.Config}
	existing, err := r.find(ctx, balancer)
	if err == nil {
		err = r.settleSourceRanges(&balancer)
	}
	if err != nil {
		return errors.Join(err, r.report(ctx, service, unchanged(service).orFailure(err)))
	}
	refusal := balancer.Refusal()
	switch obstacle := balancer.Obstacle(existing); {
	case obstacle != "" || existing == nil && refusal != "":
		return errors.Join(r.stopTraffic(ctx, existing, service),
			r.report(ctx, service, state{reason: reasonUnsupported, message: cmp.Or(obstacle, refusal)}))
	case existing == nil:
		err = r.Provider.Create(ctx, balancer.New())
		fallthrough
	case existing.DeletionTimestamp != nil:
		return errors.Join(err, r.report(ctx, service, pending().orFailure(err)))
	}

	backends, err := r.backendsFor(ctx, service, set)
	if err != nil {
		return err
	}
	primaryNetwork, err := r.findPrimaryNetwork(ctx)
	if err != nil {
		return errors.Join(err, r.report(ctx, service, unchanged(service).orFailure(err)))
	}
	// The endpoints come first, as the update may take away those that a selector has given. Its event brings them in line again.
	err = r.setEndpoints(ctx, existing.Name,
		desirednetwork.WithTwins(desirednetwork.EndpointSlices(balancer.AsServed(existing), backends, set.sliceCount, r.Config.Owner), primaryNetwork))
	wanted, now := existing.DeepCopy(), stateOf(balancer, existing, backends)
	migration.ServiceFromV010(wanted, service)
	balancer.Adjust(wanted)
	if refusal != "" {
		now.reason, now.message = reasonUnsupported, refusal+" Until then, the load balancer keeps the ports that it has."
		wanted.Spec.Ports = existing.Spec.Ports
	}
	if err == nil || maps.Equal(existing.Spec.Selector, wanted.Spec.Selector) {
		err = errors.Join(err, r.update(ctx, existing, wanted))
	}
	return errors.Join(err, r.report(ctx, service, now.orFailure(err)))
}

// update writes the rest without the ports if those are refused, as it may narrow the source ranges.
func (r *reconciler) update(ctx context.Context, existing, wanted *corev1.Service) error {
	if equality.Semantic.DeepEqual(existing, wanted) {
		return nil
	}
	rest := wanted.DeepCopy()
	rest.Spec.Ports = existing.Spec.Ports
	changesPorts, err := !equality.Semantic.DeepEqual(rest, wanted), r.Provider.Update(ctx, wanted)
	if err == nil || cloudmanager.IsStale(err) || !changesPorts {
		return err
	}
	return errors.Join(err, r.update(ctx, existing, rest))
}

// find returns the provider's Service, or nil. Only the server can say that there is none: the cache may be behind or
// wrong, and holds no stranger's Service.
func (r *reconciler) find(ctx context.Context, balancer desiredloadbalancer.LoadBalancer) (*corev1.Service, error) {
	existing := &corev1.Service{}
	found, err := r.ProviderCache.Get(ctx, balancer.Name(), existing)
	if !found && err == nil {
		found, err = r.Provider.Get(ctx, balancer.Name(), existing)
	}
	if !found {
		return nil, err
	}
	return existing, nil
}

// stopTraffic takes all traffic from a load balancer, if there is one. It stays, so that its address is not lost.
func (r *reconciler) stopTraffic(ctx context.Context, existing, service *corev1.Service) error {
	if existing == nil {
		return nil
	}
	err, migrated := r.setEndpoints(ctx, existing.Name, nil), existing.DeepCopy()
	if migration.ServiceFromV010(migrated, service); !equality.Semantic.DeepEqual(existing, migrated) {
		err = errors.Join(err, r.Provider.Update(ctx, migrated))
	}
	return err
}

func (r *reconciler) setEndpoints(ctx context.Context, balancer string, wanted []*discoveryv1.EndpointSlice) error {
	unwanted := map[string]*discoveryv1.EndpointSlice{}
	for _, label := range []string{discoveryv1.LabelServiceName, desirednetwork.LabelOVNServiceName} {
		var present discoveryv1.EndpointSliceList
		if err := r.ProviderCache.ListLabelled(ctx, &present, map[string]string{label: balancer, discoveryv1.LabelManagedBy: naming.ExtensionName}); err != nil {
			return err
		}
		for i := range present.Items {
			unwanted[present.Items[i].Name] = &present.Items[i]
		}
	}
	var errs []error
	for _, slice := range wanted {
		existing := unwanted[slice.Name]
		delete(unwanted, slice.Name)
		if existing == nil {
			errs = append(errs, r.Provider.EnsureEndpoints(ctx, slice))
		} else if cloudmanager.Digest(existing) != cloudmanager.Digest(slice) {
			slice.ResourceVersion = existing.ResourceVersion
			errs = append(errs, r.Provider.Update(ctx, slice))
		}
	}
	for _, slice := range unwanted {
		errs = append(errs, r.Provider.Delete(ctx, slice))
	}
	return errors.Join(errs...)
}

// release deletes a Service's load balancer, and lets the Service go once that is gone. Its endpoints go with it.
func (r *reconciler) release(ctx context.Context, service *corev1.Service) error {
	existing := &corev1.Service{}
	found, err := r.Provider.Get(ctx, desiredloadbalancer.LoadBalancer{Service: service}.Name(), existing)
	if found {
		err = r.Provider.Delete(ctx, existing)
	}
	if err != nil && errorclass.Of(err) != errorclass.NameClash {
		return errors.Join(err, r.report(ctx, service, state{reason: reasonFailed, message: err.Error()}))
	}
	if found { // its deletion triggers the next reconcile
		return nil
	}
	if err := r.report(ctx, service, state{}); err != nil {
		return err
	}
	return r.patchFinalizer(ctx, service, controllerutil.RemoveFinalizer)
}

// removeAbandoned deletes the load balancers of Services that have lost their finalizer by force.
func (r *reconciler) removeAbandoned(ctx context.Context, key client.ObjectKey, service *corev1.Service) error {
	var balancers corev1.ServiceList
	if err := r.ProviderCache.ListLabelled(ctx, &balancers,
		map[string]string{naming.LabelServiceNamespace: key.Namespace, naming.LabelServiceName: key.Name}); err != nil {
		return err
	}
	for _, balancer := range balancers.Items {
		isInUseBy := func(service *corev1.Service) bool {
			return balancer.Name == desiredloadbalancer.LoadBalancer{Service: service}.Name() &&
				(wantsLoadBalancer(service) || hasOurFinalizer(service))
		}
		if isInUseBy(service) {
			continue
		}
		// A deleted address may never come back, so the API server is asked, and not only the cache.
		live := &corev1.Service{}
		err := client.IgnoreNotFound(r.GetAPIReader().Get(ctx, key, live))
		if err == nil && !isInUseBy(live) {
			err = r.Provider.Delete(providercluster.WithReason(ctx, "the shoot has no such load balancer any more"), &balancer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reconciler) patchFinalizer(ctx context.Context, service *corev1.Service, change func(client.Object, string) bool) error {
	patch := client.MergeFromWithOptions(service.DeepCopy(), client.MergeFromWithOptimisticLock{})
	if !change(service, servicehelpers.LoadBalancerCleanupFinalizer) {
		return nil
	}
	return r.GetClient().Patch(ctx, service, patch)
}

// hasOurFinalizer is false for a Service of a class, as the controller of that class may use the same finalizer.
func hasOurFinalizer(service *corev1.Service) bool {
	return servicehelpers.HasLBFinalizer(service) && service.Spec.LoadBalancerClass == nil
}
