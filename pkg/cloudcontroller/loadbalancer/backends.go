package loadbalancer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	servicehelpers "k8s.io/cloud-provider/service/helpers"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// taintScaleDown is on a Node that the cluster autoscaler is about to remove.
const taintScaleDown = "ToBeDeletedByClusterAutoscaler"

// unwatchedInterval is how often a VM is read that the cache lacks.
const unwatchedInterval = 30 * time.Second

// backendSet is what all load balancers of a shoot choose their endpoints from.
type backendSet struct {
	backends   []desirednetwork.Backend
	sliceCount int
}

// refreshBackends has every load balancer reconciled if the backends have changed. Most events of Nodes and VMs end here.
func (r *reconciler) refreshBackends(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	var nodes corev1.NodeList
	var instances kubevirtv1.VirtualMachineInstanceList
	if err := errors.Join(r.GetClient().List(ctx, &nodes, client.UnsafeDisableDeepCopy),
		r.ProviderCache.List(ctx, &instances)); err != nil {
		return reconcile.Result{}, err
	}
	byName := make(map[string]*kubevirtv1.VirtualMachineInstance, len(instances.Items))
	for i := range instances.Items {
		byName[instances.Items[i].Name] = &instances.Items[i]
	}
	var result reconcile.Result
	last, set := r.backends.Load(), &backendSet{sliceCount: desirednetwork.SliceCount(len(nodes.Items))}
	for i := range nodes.Items {
		node := &nodes.Items[i]
		instance := byName[node.Name]
		// A VM that vanishes while it serves may be missing only from a wrong list.
		if instance == nil && (last == nil || slices.ContainsFunc(last.backends, func(b desirednetwork.Backend) bool { return b.Node == node.Name })) {
			instance = &kubevirtv1.VirtualMachineInstance{}
			found, err := r.Provider.Get(ctx, node.Name, instance)
			if err != nil && errorclass.Of(err) != errorclass.NameClash {
				return reconcile.Result{}, err
			} else if !found {
				continue
			}
			result.RequeueAfter = unwatchedInterval
		}
		if instance != nil {
			set.backends = append(set.backends, backendsOf(node, instance)...)
		}
	}
	slices.SortFunc(set.backends, func(a, b desirednetwork.Backend) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), a.Address.Compare(b.Address))
	})
	if r.backends.Store(set); last == nil || last.sliceCount != set.sliceCount ||
		!slices.Equal(last.backends, set.backends) {
		select {
		case r.backendsChanged <- event.GenericEvent{Object: &corev1.Node{}}:
		default: // an event is waiting already
		}
	}
	return result, nil
}

// backendsOf returns a backend for each address of a node that may be able to serve.
func backendsOf(node *corev1.Node, instance *kubevirtv1.VirtualMachineInstance) (backends []desirednetwork.Backend) {
	if !canServe(node, instance) {
		return nil
	}
	leaving := node.Spec.Unschedulable ||
		slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == taintScaleDown })
	reported := vmstatus.NodeAddresses(instance)
	for _, address := range vmstatus.InternalIPs(node) {
		// An address that the VM has lost may be a stranger's by now. Without a guest agent, none is reported.
		if address.IsGlobalUnicast() && (len(reported) == 0 || slices.Contains(reported, address)) {
			backends = append(backends,
				desirednetwork.Backend{
					Node: node.Name, Host: instance.Status.NodeName, Address: address, Leaving: leaving, Unready: !isReady(node, instance),
				})
		}
	}
	return backends
}

func canServe(node *corev1.Node, instance *kubevirtv1.VirtualMachineInstance) bool {
	value, labelled := node.Labels[corev1.LabelNodeExcludeBalancers]
	if excluded, err := strconv.ParseBool(value); labelled && (excluded || err != nil) {
		return false
	}
	return node.DeletionTimestamp == nil && vmstatus.Holds(instance, kubevirtv1.VirtualMachineInstanceReady) &&
		instance.IsRunning() && instance.DeletionTimestamp == nil
}

func isReady(node *corev1.Node, instance *kubevirtv1.VirtualMachineInstance) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		// While its VM boots again, a Node is still Ready by the word of the kubelet before.
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue &&
			!condition.LastHeartbeatTime.Before(&instance.CreationTimestamp)
	})
}

func (r *reconciler) backendsFor(
	ctx context.Context, service *corev1.Service, set *backendSet,
) ([]desirednetwork.Backend, error) {
	if !servicehelpers.RequestsOnlyLocalTraffic(service) {
		return choose(set.backends, nil), nil
	}
	pods, err := r.nodesWithPods(ctx, service)
	return choose(set.backends, pods), err
}

// choose returns the nodes that get a Service's traffic. pods is nil unless that must stay on the node that it reaches.
//
// Nodes that are leaving get it only if no other can. Unready ones come last: while the shoot's control plane is away,
// all Nodes and pods seem to be down, and go on serving.
func choose(all []desirednetwork.Backend, pods *podPlaces) []desirednetwork.Backend {
	for _, qualifies := range []func(desirednetwork.Backend) bool{
		func(b desirednetwork.Backend) bool { return !b.Unready && (pods == nil || pods.ready.Has(b.Node)) },
		func(b desirednetwork.Backend) bool { return !b.Unready && pods != nil && pods.terminating.Has(b.Node) },
		func(b desirednetwork.Backend) bool { return b.Unready && (pods == nil || pods.present.Has(b.Node)) },
	} {
		backends := filter(all, qualifies)
		if staying := filter(backends, func(b desirednetwork.Backend) bool { return !b.Leaving }); len(staying) > 0 {
			return staying
		} else if len(backends) > 0 {
			return backends
		}
	}
	return nil
}

func filter(backends []desirednetwork.Backend, keep func(desirednetwork.Backend) bool) []desirednetwork.Backend {
	return slices.DeleteFunc(slices.Clone(backends), func(backend desirednetwork.Backend) bool { return !keep(backend) })
}

// podPlaces holds the nodes with a ready pod of a Service, those with a terminating one that still serves, and those with any.
type podPlaces struct {
	ready, terminating, present sets.Set[string]
}

func (r *reconciler) nodesWithPods(ctx context.Context, service *corev1.Service) (*podPlaces, error) {
	var endpointSlices discoveryv1.EndpointSliceList
	err := r.GetClient().List(ctx, &endpointSlices, client.InNamespace(service.Namespace),
		client.MatchingLabels{discoveryv1.LabelServiceName: service.Name}, client.UnsafeDisableDeepCopy)
	places := &podPlaces{sets.New[string](), sets.New[string](), sets.New[string]()}
	for _, slice := range endpointSlices.Items {
		for _, endpoint := range slice.Endpoints {
			node, conditions := ptr.Deref(endpoint.NodeName, ""), endpoint.Conditions
			places.present.Insert(node)
			switch {
			case ptr.Deref(conditions.Ready, true):
				places.ready.Insert(node)
			case ptr.Deref(conditions.Serving, true) && ptr.Deref(conditions.Terminating, false):
				places.terminating.Insert(node)
			}
		}
	}
	return places, err
}
