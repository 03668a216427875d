// Package volumeaffinity ties a shoot's persistent volumes to the zone or host that their storage is in, where the CSI
// driver could not know that when it made them. The scheduler then puts a pod only where its volume can attach.
package volumeaffinity

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/cloudmanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// handleIndex finds a PersistentVolume by the name of its disk, which is also that of the VM's volume.
const handleIndex = "handle"

type reconciler struct {
	*cloudmanager.Manager
}

// AddToManager adds the controller, unless all hosts reach all storage.
func AddToManager(ctx context.Context, mgr *cloudmanager.Manager) error {
	if len(mgr.Config.BoundClasses) == 0 {
		return nil
	}
	r := reconciler{mgr}
	return errors.Join(
		mgr.GetFieldIndexer().IndexField(ctx, &corev1.PersistentVolume{}, handleIndex, func(volume client.Object) []string {
			return []string{ptr.Deref(volume.(*corev1.PersistentVolume).Spec.CSI, corev1.CSIPersistentVolumeSource{}).VolumeHandle}
		}),
		mgr.NewController("volume-affinity", 2).
			For(&corev1.PersistentVolume{}).
			WatchesRawSource(mgr.ProviderEvents(&kubevirtv1.VirtualMachineInstance{}, handler.EnqueueRequestsFromMapFunc(r.volumesOf))).
			Complete(r),
	)
}

func (r reconciler) volumesOf(ctx context.Context, instance client.Object) (requests []reconcile.Request) {
	for _, plugged := range instance.(*kubevirtv1.VirtualMachineInstance).Status.VolumeStatus {
		var volumes corev1.PersistentVolumeList
		if err := r.GetClient().List(ctx, &volumes, client.MatchingFields{handleIndex: plugged.Name}); err != nil {
			logf.FromContext(ctx).Error(err, "Cannot list the shoot's PersistentVolumes")
		}
		for _, volume := range volumes.Items {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Name: volume.Name}})
		}
	}
	return requests
}

func (r reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	shoot, volume, class := r.GetClient(), &corev1.PersistentVolume{}, &storagev1.StorageClass{}
	if err := shoot.Get(ctx, request.NamespacedName, volume); err != nil || volume.Spec.NodeAffinity != nil ||
		volume.Spec.CSI == nil || volume.Spec.CSI.Driver != naming.CSIDriverName {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if err := shoot.Get(ctx, client.ObjectKey{Name: volume.Spec.StorageClassName}, class); apierrors.IsNotFound(err) {
		return reconcile.Result{RequeueAfter: time.Minute}, nil // a class is made anew when its scope changes
	} else if err != nil {
		return reconcile.Result{}, err
	}
	label := naming.PlaceLabel(r.Config.BoundClasses[class.Parameters[naming.CSIClassParameter]])
	if label == "" {
		return reconcile.Result{}, nil
	}
	instance, err := r.instanceWith(ctx, volume.Spec.CSI.VolumeHandle)
	if instance == nil {
		return reconcile.Result{}, err
	}
	place := naming.Name(instance.Status.NodeName) // a Node's label follows its VM a little later
	if label != naming.LabelHost {
		node := &corev1.Node{}
		if err := shoot.Get(ctx, client.ObjectKey{Name: instance.Name}, node); client.IgnoreNotFound(err) != nil {
			return reconcile.Result{}, err
		}
		place = node.Labels[label]
	}
	if place == "" { // a new Node gets its labels a little later
		return reconcile.Result{RequeueAfter: time.Second}, nil
	}
	patch := client.MergeFrom(volume.DeepCopy())
	volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{
			{Key: label, Operator: corev1.NodeSelectorOpIn, Values: []string{place}},
		},
	}}}}
	if err := shoot.Patch(ctx, volume, patch); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	logf.FromContext(ctx).Info("Set the node affinity of a PersistentVolume", "label", label, "value", place)
	return reconcile.Result{}, nil
}

// instanceWith returns the VM in which KubeVirt reports the disk as ready, or nil. An affinity cannot be corrected, and
// nothing else proves where the disk is: a VM may have moved since its attach.
func (r reconciler) instanceWith(ctx context.Context, disk string) (*kubevirtv1.VirtualMachineInstance, error) {
	var instances kubevirtv1.VirtualMachineInstanceList
	err := r.ProviderCache.List(ctx, &instances)
	for i, instance := range instances.Items {
		if instance.IsRunning() && slices.ContainsFunc(instance.Status.VolumeStatus, func(status kubevirtv1.VolumeStatus) bool {
			return status.Name == disk && status.Phase == kubevirtv1.VolumeReady
		}) {
			return &instances.Items[i], nil
		}
	}
	return nil, err
}
