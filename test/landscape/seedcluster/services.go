package seedcluster

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const addressIndex = "address"

// addLoadBalancers gives each load balancer an address, and indexes all Services by theirs.
func (c *Cluster) addLoadBalancers(ctx context.Context) error {
	if err := c.Manager.GetFieldIndexer().IndexField(ctx, &corev1.Service{}, addressIndex, func(object client.Object) []string {
		service := object.(*corev1.Service)
		addresses := []string{service.Spec.ClusterIP}
		for _, ingress := range service.Status.LoadBalancer.Ingress {
			addresses = append(addresses, ingress.IP)
		}
		return addresses
	}); err != nil {
		return err
	}
	return builder.ControllerManagedBy(c.Manager).For(&corev1.Service{}).Complete(reconcile.AsReconciler(c.cache,
		ObjectFunc[*corev1.Service](func(ctx context.Context, service *corev1.Service) error {
			if service.Spec.Type != corev1.ServiceTypeLoadBalancer || len(service.Status.LoadBalancer.Ingress) > 0 {
				return nil
			}
			address := c.Network.next(&c.Network.lastLoadBalancer)
			service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: address.String()}}
			return c.cache.Status().Update(ctx, service)
		})))
}

// ObjectFunc is a reconciler that needs no timer.
type ObjectFunc[T client.Object] func(context.Context, T) error

// Reconcile calls the function.
func (f ObjectFunc[T]) Reconcile(ctx context.Context, object T) (reconcile.Result, error) {
	return reconcile.Result{}, f(ctx, object)
}

func (c *Cluster) serviceAt(ctx context.Context, address netip.Addr) *corev1.Service {
	var services corev1.ServiceList
	if c.cache.List(ctx, &services, client.MatchingFields{addressIndex: address.String()}) != nil || len(services.Items) == 0 {
		return nil
	}
	return &services.Items[0]
}

// backend picks a ready pod for a Service's port.
func (c *Cluster) backend(ctx context.Context, service *corev1.Service, port uint16) (endpoint, error) {
	index := slices.IndexFunc(service.Spec.Ports, func(given corev1.ServicePort) bool { return given.Port == int32(port) })
	if index < 0 {
		return endpoint{}, fmt.Errorf("the Service %s has no port %d", client.ObjectKeyFromObject(service), port)
	}
	target := service.Spec.Ports[index].TargetPort
	if service.Namespace == metav1.NamespaceDefault && service.Name == "kubernetes" {
		return endpoint{address: netip.AddrPortFrom(c.Node, portNumber(target, nil))}, nil
	}
	var pods corev1.PodList
	if err := c.cache.List(ctx, &pods, client.InNamespace(service.Namespace), client.MatchingLabels(service.Spec.Selector)); err != nil {
		return endpoint{}, err
	}
	for _, pod := range pods.Items {
		if address, serves := c.kubelet.servingAt(&pod); serves && len(service.Spec.Selector) > 0 {
			return endpoint{c, &pod, netip.AddrPortFrom(address, portNumber(target, pod.Spec.Containers))}, nil
		}
	}
	return endpoint{}, fmt.Errorf("the Service %s has no ready pod", client.ObjectKeyFromObject(service))
}

// portNumber returns 0 for a name that none of the containers has.
func portNumber(port intstr.IntOrString, containers []corev1.Container) uint16 {
	for _, container := range containers {
		for _, named := range container.Ports {
			if port.Type == intstr.String && named.Name == port.StrVal {
				return uint16(named.ContainerPort)
			}
		}
	}
	return uint16(port.IntValue())
}
