// Package volumeaffinity ties a shoot's persistent volumes to the zone or host that their storage is in, which KubeVirt's
// CSI driver does not know. The scheduler then puts a pod only where its volume can attach.
package volumeaffinity

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	volumehelpers "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/cloudmanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// volumeIndex finds the attachments of a PersistentVolume.
const volumeIndex = "volume"

type reconciler struct {
	*cloudmanager.Manager
}

// AddToManager adds the controller, unless all hosts reach all storage.
func AddToManager(ctx context.Context, mgr *cloudmanager.Manager) error {
	if len(mgr.Config.BoundClasses) == 0 {
		return nil
	}
	volumeOf := func(attachment client.Object) string {
		return ptr.Deref(attachment.(*storagev1.VolumeAttachment).Spec.Source.PersistentVolumeName, "")
	}
	return errors.Join(
		mgr.GetFieldIndexer().IndexField(ctx, &storagev1.VolumeAttachment{},
			volumeIndex, func(attachment client.Object) []string {
				return []string{volumeOf(attachment)}
			}),
		mgr.NewController("volume-affinity", 2).
			For(&corev1.PersistentVolume{}).
			Watches(&storagev1.VolumeAttachment{},
				handler.EnqueueRequestsFromMapFunc(func(_ context.Context, attachment client.Object) []reconcile.Request {
					return []reconcile.Request{{NamespacedName: client.ObjectKey{Name: volumeOf(attachment)}}}
				})).
			Complete(reconciler{mgr}),
	)
}

func (r reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	shoot, volume, class, node := r.GetClient(), &corev1.PersistentVolume{}, &storagev1.StorageClass{}, &corev1.Node{}
	if err := shoot.Get(ctx, request.NamespacedName, volume); err != nil || volume.Spec.NodeAffinity != nil ||
		volume.Spec.CSI == nil || volume.Spec.CSI.Driver != naming.CSIDriverName {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if err := shoot.Get(ctx, client.ObjectKey{Name: volume.Spec.StorageClassName}, class); apierrors.IsNotFound(err) {
		return reconcile.Result{RequeueAfter: time.Minute}, nil // a class is made anew when its scope changes
	} else if err != nil {
		return reconcile.Result{}, err
	}
	label := map[v1alpha1.VolumeScope]string{
		v1alpha1.VolumeScopeZone: corev1.LabelTopologyZone, v1alpha1.VolumeScopeHost: naming.LabelHost,
	}[r.Config.BoundClasses[class.Parameters[naming.CSIClassParameter]]]
	if label == "" {
		return reconcile.Result{}, nil
	}
	nodeName, err := r.firstNode(ctx, volume)
	if nodeName == "" || err != nil {
		return reconcile.Result{}, err
	}
	if err := shoot.Get(ctx, client.ObjectKey{Name: nodeName}, node); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err) // its next attachment triggers another reconcile
	}
	place := node.Labels[label]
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

// firstNode returns a node whose VM reaches the volume, or will be the first to use it; or nothing if that is not known yet.
// The provider cluster places a volume when it is first attached. An affinity cannot be corrected, so this never guesses.
func (r reconciler) firstNode(ctx context.Context, volume *corev1.PersistentVolume) (string, error) {
	var attachments storagev1.VolumeAttachmentList
	if err := r.GetClient().List(ctx, &attachments, client.MatchingFields{volumeIndex: volume.Name}); err != nil {
		return "", err
	}
	for _, attachment := range attachments.Items {
		if attachment.Status.Attached {
			return attachment.Spec.NodeName, nil
		}
	}
	reference, claim := volume.Spec.ClaimRef, &corev1.PersistentVolumeClaim{}
	if reference == nil {
		return "", nil
	}
	// Claims are not worth a cache: each is read once.
	err := r.GetAPIReader().Get(ctx, client.ObjectKey{Namespace: reference.Namespace, Name: reference.Name}, claim)
	selected := claim.Annotations[volumehelpers.AnnSelectedNode]
	if claim.UID != reference.UID || slices.ContainsFunc(attachments.Items, func(attachment storagev1.VolumeAttachment) bool {
		return attachment.Spec.NodeName != selected
	}) {
		selected = ""
	}
	return selected, client.IgnoreNotFound(err)
}
