package seedcluster

import (
	"context"
	"net/netip"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

// A pod that runs is probed, and has its volumes refreshed, at these intervals.
const (
	startingInterval = time.Second
	readyInterval    = 5 * time.Second
)

// kubelet puts every pod on the node, and runs those of its containers for which there is a Program.
type kubelet struct {
	cluster  *Cluster
	programs map[string]Program

	mutex       sync.Mutex
	pods        map[client.ObjectKey]*admittedPod
	lastAddress netip.Addr
	// replicas maps a ReplicaSet of a Program with OneReplica to the pod that runs.
	replicas map[types.UID]*admittedPod
}

type admittedPod struct {
	// spec is the pod as it was admitted.
	spec    *corev1.Pod
	address netip.Addr
	// serving is set while the pod is ready in its own right.
	serving atomic.Bool
	// sandbox is nil unless containers run.
	sandbox *podSandbox
}

func newKubelet(cluster *Cluster, programs map[string]Program) *kubelet {
	return &kubelet{
		cluster: cluster, programs: programs,
		pods: map[client.ObjectKey]*admittedPod{}, replicas: map[types.UID]*admittedPod{},
	}
}

func (k *kubelet) addToManager() error {
	k.lastAddress = k.cluster.Pods.Addr().Next() // the router's
	// This runs once the manager has stopped.
	k.cluster.runner.Defer(func() {
		for key := range k.pods {
			k.remove(key, 0)
		}
	})
	return builder.ControllerManagedBy(k.cluster.Manager).For(&corev1.Pod{}).WithOptions(controller.Options{
		MaxConcurrentReconciles: 32,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, time.Second),
	}).Complete(k)
}

func (k *kubelet) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	// grace is shorter than most pods ask for: an API server would use all of its minute to drain connections.
	const grace = 5 * time.Second
	api, pod := k.cluster.cache, &corev1.Pod{}
	err := api.Get(ctx, request.NamespacedName, pod)
	switch {
	case apierrors.IsNotFound(err):
		k.remove(request.NamespacedName, 0)
		return reconcile.Result{}, nil
	case err != nil:
		return reconcile.Result{}, err
	case pod.DeletionTimestamp != nil:
		k.remove(request.NamespacedName, grace)
		return reconcile.Result{}, client.IgnoreNotFound(
			api.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID}))
	case pod.Spec.NodeName == "":
		return reconcile.Result{}, api.SubResource("binding").Create(ctx, pod, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Kind: "Node", Name: nodeName},
		})
	}
	return k.sync(ctx, pod, k.admit(pod))
}

func (k *kubelet) sync(ctx context.Context, pod *corev1.Pod, admitted *admittedPod) (result reconcile.Result, err error) {
	state := simulated.PodState{Address: admitted.address, Host: k.cluster.Node, Ready: true}
	switch runner := k.runnerOf(admitted); runner {
	case nil:
		admitted.serving.Store(true)
	case admitted:
		if admitted.sandbox == nil {
			if admitted.sandbox, err = k.newSandbox(ctx, admitted); err != nil {
				return result, err
			}
		}
		if err := admitted.sandbox.sync(ctx); err != nil {
			return result, err
		}
		state.Ready, state.Restarts = admitted.sandbox.isReady(ctx), admitted.sandbox.restarts()
		admitted.serving.Store(state.Ready)
		if result.RequeueAfter = startingInterval; state.Ready {
			result.RequeueAfter = readyInterval
		}
	default:
		state.Ready, result.RequeueAfter = runner.serving.Load(), startingInterval
	}
	return result, state.Report(ctx, k.cluster.cache, pod)
}

func (k *kubelet) admit(pod *corev1.Pod) *admittedPod {
	key := client.ObjectKeyFromObject(pod)
	if known := k.find(key); known != nil && known.spec.UID == pod.UID {
		return known
	}
	k.remove(key, 0) // a StatefulSet's pod has its predecessor's name
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.lastAddress = k.lastAddress.Next()
	k.pods[key] = &admittedPod{spec: pod.DeepCopy(), address: k.lastAddress}
	return k.pods[key]
}

func (k *kubelet) find(key client.ObjectKey) *admittedPod {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.pods[key]
}

func (k *kubelet) remove(key client.ObjectKey, grace time.Duration) {
	admitted := k.find(key)
	if admitted == nil {
		return
	}
	if admitted.serving.Store(false); admitted.sandbox != nil {
		admitted.sandbox.remove(grace)
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	delete(k.pods, key)
	if owner := metav1.GetControllerOf(admitted.spec); owner != nil && k.replicas[owner.UID] == admitted {
		delete(k.replicas, owner.UID)
	}
}

func (k *kubelet) programOf(container corev1.Container) (Program, bool) {
	name := path.Base(container.Image)
	if end := strings.IndexAny(name, ":@"); end >= 0 {
		name = name[:end]
	}
	program, found := k.programs[name]
	return program, found
}

// runnerOf returns the pod that runs this pod's programs: itself, another replica, or nil if it has none.
func (k *kubelet) runnerOf(admitted *admittedPod) *admittedPod {
	for _, container := range admitted.spec.Spec.Containers {
		program, found := k.programOf(container)
		if !found {
			continue
		}
		owner := metav1.GetControllerOf(admitted.spec)
		if !program.OneReplica || owner == nil {
			return admitted
		}
		k.mutex.Lock()
		defer k.mutex.Unlock()
		if k.replicas[owner.UID] == nil {
			k.replicas[owner.UID] = admitted
		}
		return k.replicas[owner.UID]
	}
	return nil
}

// podAt returns the pod with that address, or nil.
func (k *kubelet) podAt(address netip.Addr) *corev1.Pod {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for _, admitted := range k.pods {
		if admitted.address == address {
			return admitted.spec
		}
	}
	return nil
}

// servingAt returns a pod's address, and whether a Service may send it connections.
func (k *kubelet) servingAt(pod *corev1.Pod) (netip.Addr, bool) {
	admitted := k.find(client.ObjectKeyFromObject(pod))
	if admitted == nil {
		return netip.Addr{}, false
	}
	return admitted.address, admitted.serving.Load()
}
