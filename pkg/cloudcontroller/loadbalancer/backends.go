package loadbalancer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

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
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// taintScaleDown is on a Node that the cluster autoscaler is about to remove.
const taintScaleDown = "ToBeDeletedByClusterAutoscaler"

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
	set := &backendSet{sliceCount: desirednetwork.SliceCount(len(nodes.Items))}
	for i := range nodes.Items {
		if instance := byName[nodes.Items[i].Name]; instance != nil {
			set.backends = append(set.backends, backendsOf(&nodes.Items[i], instance)...)
		}
	}
	slices.SortFunc(set.backends, func(a, b desirednetwork.Backend) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), a.Address.Compare(b.Address))
	})
	if last := r.backends.Swap(set); last == nil || last.sliceCount != set.sliceCount ||
		!slices.Equal(last.backends, set.backends) {
		select {
		case r.backendsChanged <- event.GenericEvent{Object: &corev1.Node{}}:
		default: // an event is waiting already
		}
	}
	return reconcile.Result{}, nil
}

// backendsOf returns a backend for each address of a node that can serve.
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
				desirednetwork.Backend{Node: node.Name, Host: instance.Status.NodeName, Address: address, Leaving: leaving})
		}
	}
	return backends
}

func canServe(node *corev1.Node, instance *kubevirtv1.VirtualMachineInstance) bool {
	value, labelled := node.Labels[corev1.LabelNodeExcludeBalancers]
	if excluded, err := strconv.ParseBool(value); labelled && (excluded || err != nil) {
		return false
	}
	nodeIsReady := slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
		// While its VM boots again, a Node is still Ready by the word of the kubelet before.
		return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue &&
			!condition.LastHeartbeatTime.Before(&instance.CreationTimestamp)
	})
	return nodeIsReady && node.DeletionTimestamp == nil && vmstatus.Holds(instance, kubevirtv1.VirtualMachineInstanceReady) &&
		instance.IsRunning() && instance.DeletionTimestamp == nil
}

// backendsFor returns the nodes that get a Service's traffic. Those that are leaving get it only if no other can.
func (r *reconciler) backendsFor(
	ctx context.Context, service *corev1.Service, set *backendSet,
) ([]desirednetwork.Backend, error) {
	backends := set.backends
	if servicehelpers.RequestsOnlyLocalTraffic(service) {
		ready, terminating, err := r.nodesWithPods(ctx, service)
		if err != nil {
			return nil, err
		}
		if backends = filter(set.backends, func(b desirednetwork.Backend) bool { return ready.Has(b.Node) }); len(backends) == 0 {
			backends = filter(set.backends, func(b desirednetwork.Backend) bool { return terminating.Has(b.Node) })
		}
	}
	if staying := filter(backends, func(b desirednetwork.Backend) bool { return !b.Leaving }); len(staying) > 0 {
		return staying, nil
	}
	return backends, nil
}

func filter(backends []desirednetwork.Backend, keep func(desirednetwork.Backend) bool) []desirednetwork.Backend {
	return slices.DeleteFunc(slices.Clone(backends), func(backend desirednetwork.Backend) bool { return !keep(backend) })
}

// nodesWithPods returns the nodes with a ready pod of the Service, and those with a terminating one that still serves.
func (r *reconciler) nodesWithPods(
	ctx context.Context, service *corev1.Service,
) (ready, terminating sets.Set[string], err error) {
	var endpointSlices discoveryv1.EndpointSliceList
	err = r.GetClient().List(ctx, &endpointSlices, client.InNamespace(service.Namespace),
		client.MatchingLabels{discoveryv1.LabelServiceName: service.Name}, client.UnsafeDisableDeepCopy)
	ready, terminating = sets.New[string](), sets.New[string]()
	for _, slice := range endpointSlices.Items {
		for _, endpoint := range slice.Endpoints {
			switch node, conditions := ptr.Deref(endpoint.NodeName, ""), endpoint.Conditions; {
			case ptr.Deref(conditions.Ready, true):
				ready.Insert(node)
			case ptr.Deref(conditions.Serving, true) && ptr.Deref(conditions.Terminating, false):
				terminating.Insert(node)
			}
		}
	}
	return ready, terminating, err
}
