// Package endpoints points load balancers at a shoot's VMs, where those are not on the provider's pod network.
package endpoints

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/networkbuilder"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

// AddToManager adds the controller.
func AddToManager(mgr *drivermanager.Manager) error {
	return mgr.AddController("load-balancers", reconcileEndpoints)
}

// reconcileEndpoints keeps the endpoints of the load balancers that the cloud controller makes without a selector,
// which it does when the node network is not the provider's pod network.
func reconcileEndpoints(ctx context.Context, connection *drivermanager.Connection) (reconcile.Result, error) {
	ctx = provider.WithReason(ctx, "the shoot's load balancers or VMs have changed")
	var services corev1.ServiceList
	if err := connection.Cache.List(ctx, &services); err != nil {
		return reconcile.Result{}, err
	}
	services.Items = slices.DeleteFunc(services.Items, func(service corev1.Service) bool {
		return len(service.Spec.Selector) > 0 || service.DeletionTimestamp != nil || service.Labels[naming.LabelCCMCluster] == ""
	})
	if len(services.Items) == 0 {
		return reconcile.Result{}, nil // a deleted Service takes its slices with it
	}

	var instances kubevirtv1.VirtualMachineInstanceList
	var endpointSlices discoveryv1.EndpointSliceList
	if err := errors.Join(connection.Cache.List(ctx, &instances), connection.Cache.List(ctx, &endpointSlices)); err != nil {
		return reconcile.Result{}, err
	}
	nodes := slices.DeleteFunc(instances.Items, func(instance kubevirtv1.VirtualMachineInstance) bool {
		return instance.Labels[naming.LabelPool] == ""
	})
	// Kubernetes copies a Service's labels to the slices that it makes itself.
	unwanted := map[string]discoveryv1.EndpointSlice{}
	for _, slice := range endpointSlices.Items {
		if slice.Labels[discoveryv1.LabelManagedBy] == naming.ExtensionName {
			unwanted[slice.Name] = slice
		}
	}

	var errs []error
	for _, service := range services.Items {
		for _, wanted := range networkbuilder.EndpointSlices(&service, nodes, connection.Owner) {
			known := unwanted[wanted.Name]
			delete(unwanted, wanted.Name)
			if !equality.Semantic.DeepEqual(known.Endpoints, wanted.Endpoints) ||
				!equality.Semantic.DeepEqual(known.Ports, wanted.Ports) {
				errs = append(errs, connection.EnsureEndpoints(ctx, wanted))
			}
		}
	}
	for _, slice := range unwanted {
		errs = append(errs, connection.Delete(ctx, &slice))
	}
	return reconcile.Result{}, errors.Join(errs...)
}
