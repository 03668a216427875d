// Package node initializes a shoot's Nodes, and keeps their addresses and host label those of their VMs.
// It never deletes a Node: a VM may only be restarting, and machine-controller-manager decides that.
package node

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"sync"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	cloudproviderapi "k8s.io/cloud-provider/api"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/cloudmanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

const workers = 4

type reconciler struct {
	*cloudmanager.Manager
	// lastEvents holds the last message on each Node, so that it is not repeated.
	lastEvents sync.Map
}

// AddToManager adds the controller.
func AddToManager(mgr *cloudmanager.Manager) error {
	nodeNamed := func(name func(client.Object) string) handler.EventHandler {
		return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, object client.Object) []reconcile.Request {
			return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: name(object)}}}
		})
	}
	nodes := mgr.NewController("nodes", workers).
		For(&corev1.Node{}).
		WatchesRawSource(mgr.ProviderEvents(&kubevirtv1.VirtualMachineInstance{}, nodeNamed(client.Object.GetName)))
	if !mgr.Config.OnPodNetwork {
		nodes.WatchesRawSource(mgr.ProviderEvents(&coordinationv1.Lease{},
			nodeNamed(func(claim client.Object) string { return claim.GetLabels()[naming.LabelMachine] })))
	}
	return nodes.Complete(&reconciler{Manager: mgr})
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	node, instance := &corev1.Node{}, &kubevirtv1.VirtualMachineInstance{}
	if err := r.GetClient().Get(ctx, request.NamespacedName, node); err != nil {
		r.lastEvents.Delete(request.Name)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	found, err := r.ProviderCache.Get(ctx, node.Name, instance)
	if err != nil {
		return reconcile.Result{}, err
	}
	if !found || !instance.IsRunning() { // the Node stays as it is
		if isUninitialized(node) {
			r.event(node, corev1.EventTypeWarning, "NoVM",
				"This shoot has no running VM of this name, so the node is not initialized.")
		}
		return reconcile.Result{}, nil
	}
	if host := instance.Status.EvacuationNodeName; host != "" {
		r.event(node, corev1.EventTypeNormal, "HostMaintenance",
			"Host "+host+" is being drained. This node's VM is migrated, or the node is drained and replaced.")
	}
	var static providercluster.StaticAddresses
	if vmstatus.NodeNetworkName(instance) != "" {
		if static, err = r.ProviderCache.StaticAddresses(ctx, node.Name); err != nil {
			return reconcile.Result{}, err
		}
	}
	addresses, missing := choose(static.OnNodeNetwork(instance), vmstatus.InternalIPs(node), vmstatus.Families(instance, r.Config.IPFamilies[0]))
	if missing != "" {
		if isUninitialized(node) {
			r.event(node, corev1.EventTypeWarning, "NoAddress", "The VM has no "+string(missing)+" address on the node network, so the node is not "+
				"initialized. With DHCP from outside the provider cluster, its image must run the QEMU guest agent.")
		}
		return reconcile.Result{}, nil
	}
	// The address comes first: nothing may be scheduled to a node that has none.
	if err := r.setAddresses(ctx, node, addresses); err != nil {
		return cloudmanager.Result(client.IgnoreNotFound(err))
	}
	return cloudmanager.Result(client.IgnoreNotFound(r.initialize(ctx, node, instance.Status.NodeName)))
}

// choose returns one address of each family, or else a family that has none. It keeps the Node's own while the VM has
// that, as a further address may be a virtual one that moves between nodes.
func choose(offered, current []netip.Addr, families []corev1.IPFamily) (chosen []netip.Addr, missing corev1.IPFamily) {
	kept := slices.DeleteFunc(current, func(address netip.Addr) bool { return !slices.Contains(offered, address) })
	candidates := slices.Concat(kept, offered)
	for _, family := range families {
		index := slices.IndexFunc(candidates, func(address netip.Addr) bool { return vmstatus.FamilyOf(address) == family })
		if index < 0 {
			return nil, family
		}
		chosen = append(chosen, candidates[index])
	}
	return chosen, ""
}

func (r *reconciler) setAddresses(ctx context.Context, node *corev1.Node, addresses []netip.Addr) error {
	if slices.Equal(addresses, vmstatus.InternalIPs(node)) {
		return nil
	}
	patch := client.MergeFromWithOptions(node.DeepCopy(), client.MergeFromWithOptimisticLock{})
	var entries []corev1.NodeAddress
	for _, address := range addresses {
		entries = append(entries, corev1.NodeAddress{Type: corev1.NodeInternalIP, Address: address.String()})
	}
	node.Status.Addresses = slices.Concat(entries, slices.DeleteFunc(node.Status.Addresses, func(entry corev1.NodeAddress) bool {
		return entry.Type == corev1.NodeInternalIP
	}))
	if err := r.GetClient().Status().Patch(ctx, node, patch); err != nil {
		return err
	}
	logf.FromContext(ctx).Info("Set the addresses of a Node", "addresses", addresses)
	return nil
}

func isUninitialized(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Spec.Taints, isCloudTaint)
}

func isCloudTaint(taint corev1.Taint) bool {
	return taint.Key == cloudproviderapi.TaintExternalCloudProvider
}

// initialize sets no label for zone or instance type: machine-controller-manager keeps those, from the Shoot.
func (r *reconciler) initialize(ctx context.Context, node *corev1.Node, host string) error {
	before, label := node.DeepCopy(), naming.Name(host) // a host's name may be too long for a label
	node.Spec.ProviderID = cmp.Or(node.Spec.ProviderID, naming.ProviderID(node.Name))
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, isCloudTaint)
	metav1.SetMetaDataLabel(&node.ObjectMeta, naming.LabelHost, label)
	if equality.Semantic.DeepEqual(before, node) {
		return nil
	}
	if err := r.GetClient().Patch(ctx, node,
		client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	if previous := before.Labels[naming.LabelHost]; previous != "" && previous != label {
		r.event(node, corev1.EventTypeNormal, "HostChanged", "This node's VM has moved from host "+previous+" to "+host+".")
	} else if isUninitialized(before) {
		r.event(node, corev1.EventTypeNormal, "Initialized", "This node's VM runs on host "+host+".")
	}
	return nil
}

func (r *reconciler) event(node *corev1.Node, kind, reason, message string) {
	if last, _ := r.lastEvents.Swap(node.Name, message); last != message {
		r.Recorder.Event(node, kind, reason, message)
	}
}
