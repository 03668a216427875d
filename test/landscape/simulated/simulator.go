// Package simulated is the stand-in for KubeVirt, CDI, Multus and the kubelets. It writes the objects and statuses
// that the originals would, and waits or refuses where they do. No image is fetched, and guests are simulated too
// unless it is given a Hypervisor.
package simulated

import (
	"context"
	"errors"
	"sync"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
)

// Simulator acts on one provider cluster.
type Simulator struct {
	// Hypervisor, if it is set before the manager starts, boots a real guest for each VM.
	Hypervisor *guests.Hypervisor

	client client.Client
	// reader is uncached, for the objects that are too many or too fresh for the cache.
	reader client.Reader

	addresses addressPools
	// agentless holds the shoots' technical IDs and the namespaces whose guests have no agent.
	agentless sync.Map
	// heldLoadBalancers holds the namespaces in which no Service gets an address.
	heldLoadBalancers sync.Map
	// shoots maps the URL of a shoot's API server to a client for it.
	shoots *sync.Map
	// guests maps a running VMI's UID to the client of the shoot that it has joined.
	guests sync.Map
	// joinRequests maps a running VMI's UID to its JoinRequest.
	joinRequests sync.Map
	// heldVolumes holds the namespaces in which no volume finishes.
	heldVolumes sync.Map
	// heldHotplug holds the namespaces in which no disk is plugged in or out.
	heldHotplug sync.Map
	// migrationOutcomes maps a namespace to the phase in which its migrations end, if that is not Succeeded.
	migrationOutcomes sync.Map
	// crashing holds the crash of each namespace in which one kind of pod keeps crashing.
	crashing sync.Map
	// deadHosts holds the hosts whose kubelet and virt-handler are gone.
	deadHosts sync.Map
}

// retry is how soon the stand-ins look again for something that they do not watch.
var retry = reconcile.Result{RequeueAfter: 500 * time.Millisecond}

// AddToManager adds the stand-in's controllers and webhooks. Its guests reach the same shoots as those of another, which may be nil.
func AddToManager(mgr manager.Manager, other *Simulator) (*Simulator, error) {
	s := &Simulator{client: mgr.GetClient(), reader: mgr.GetAPIReader(), shoots: &sync.Map{}}
	if other != nil {
		s.shoots = other.shoots
	}
	s.registerWebhooks(mgr)
	s.registerSubresources(mgr)
	return s, errors.Join(
		run(mgr, &kubevirtv1.VirtualMachine{}, s.reconcileVM, &kubevirtv1.VirtualMachineInstance{}, &cdiv1beta1.DataVolume{}),
		run(mgr, &kubevirtv1.VirtualMachineInstance{}, s.reconcileInstance, &corev1.Pod{}),
		run(mgr, &cdiv1beta1.DataVolume{}, s.reconcileDataVolume, &corev1.PersistentVolumeClaim{}, &corev1.Pod{}),
		run(mgr, &corev1.PersistentVolume{}, s.reclaimVolume),
		run(mgr, &corev1.PersistentVolumeClaim{}, s.expandClaim),
		run(mgr, &snapshotv1.VolumeSnapshot{}, s.reconcileSnapshot),
		run(mgr, &corev1.Pod{}, s.reconcilePod),
		run(mgr, &kubevirtv1.VirtualMachineInstanceMigration{}, s.reconcileMigration),
		run(mgr, &corev1.Service{}, s.reconcileLoadBalancer),
	)
}

func run[T client.Object](
	mgr manager.Manager, kind T, step func(context.Context, T) (reconcile.Result, error), owned ...client.Object,
) error {
	definition := builder.ControllerManagedBy(mgr).For(kind).WithOptions(controller.Options{
		MaxConcurrentReconciles: 8,
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](20*time.Millisecond,
			2*time.Second),
	})
	for _, object := range owned {
		definition = definition.Owns(object)
	}
	return definition.Complete(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		object := kind.DeepCopyObject().(T)
		if err := mgr.GetClient().Get(ctx, request.NamespacedName, object); err != nil {
			return reconcile.Result{}, client.IgnoreNotFound(err)
		}
		result, err := step(ctx, object)
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			return retry, nil // the cache is behind
		}
		return result, err
	}))
}

// AddShoot lets guests join the cluster, if their user data names its URL.
func (s *Simulator) AddShoot(server string, shootClient client.Client) {
	s.shoots.Store(server, shootClient)
}

// HoldVolumes makes imports, clones, snapshots and expansions in a namespace slow: none finishes until release is called.
func (s *Simulator) HoldVolumes(namespace string) (release func()) {
	s.heldVolumes.Store(namespace, true)
	return func() { s.heldVolumes.Delete(namespace) }
}

// HoldHotplug keeps a namespace's disks from being plugged in or out until release is called, as a lack of quota would.
func (s *Simulator) HoldHotplug(namespace string) (release func()) {
	s.heldHotplug.Store(namespace, true)
	return func() { s.heldHotplug.Delete(namespace) }
}

// HoldLoadBalancers gives a namespace's Services no address until release is called.
func (s *Simulator) HoldLoadBalancers(namespace string) (release func()) {
	s.heldLoadBalancers.Store(namespace, true)
	return func() { s.heldLoadBalancers.Delete(namespace) }
}

// WithoutAgents boots the guests of a shoot or a namespace without the QEMU guest agent, until restore is called.
func (s *Simulator) WithoutAgents(technicalIDOrNamespace string) (restore func()) {
	s.agentless.Store(technicalIDOrNamespace, true)
	return func() { s.agentless.Delete(technicalIDOrNamespace) }
}

// PodKind is a kind of pod that KubeVirt or CDI runs.
type PodKind string

// The pods that can be made to crash.
const (
	Launchers PodKind = "virt-launcher"
	Copiers   PodKind = "cdi"
)

type crash struct {
	namespace string
	kind      PodKind
}

// Crash makes a namespace's pods of one kind crash whenever they start, until heal is called.
func (s *Simulator) Crash(namespace string, kind PodKind) (heal func()) {
	s.crashing.Store(crash{namespace, kind}, true)
	return func() { s.crashing.Delete(crash{namespace, kind}) }
}

func (s *Simulator) crashes(namespace string, kind PodKind) bool {
	_, found := s.crashing.Load(crash{namespace, kind})
	return found
}

// find reads an object from the cache, and reports whether it exists.
func (s *Simulator) find(ctx context.Context, namespace, name string, into client.Object) bool {
	return s.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into) == nil
}

func (s *Simulator) createOwned(ctx context.Context, owner, object client.Object) error {
	if err := controllerutil.SetControllerReference(owner, object, s.client.Scheme()); err != nil {
		return err
	}
	return s.client.Create(ctx, object)
}

func (s *Simulator) updateStatus(ctx context.Context, before runtime.Object, object client.Object) error {
	if equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	if _, isInstance := object.(*kubevirtv1.VirtualMachineInstance); isInstance { // these have no status subresource
		return client.IgnoreNotFound(s.client.Update(ctx, object))
	}
	return client.IgnoreNotFound(s.client.Status().Update(ctx, object))
}

func (s *Simulator) release(ctx context.Context, object client.Object, finalizer string) error {
	if !controllerutil.RemoveFinalizer(object, finalizer) {
		return nil
	}
	return client.IgnoreNotFound(s.client.Update(ctx, object))
}
