// Package volumepolicy copies the policy of each persistent volume and snapshot onto its object in the provider cluster.
// That decides what a shoot's deletion keeps; CSI never tells a driver.
package volumepolicy

import (
	"context"
	"errors"
	"time"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cloudcontroller/cloudmanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/batch"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// batchTime gathers a burst of events into one list of the provider's volumes.
const batchTime = 500 * time.Millisecond

// adoptionRetry is how soon a volume is looked at again that is still another shoot's.
const adoptionRetry = time.Minute

// reconciler handles all of a shoot's volumes of one kind at once.
type reconciler struct {
	*cloudmanager.Manager
	kind providercluster.VolumeKind
	read func(context.Context) (records, error)
	// written is what the provider cluster is known to have, so that most events cost it no request.
	written records
}

// AddToManager adds a controller for disks and one for snapshots, if the shoot has the CSI driver.
func AddToManager(mgr *cloudmanager.Manager) error {
	if !mgr.Config.HasCSIDriver {
		return nil
	}
	claims, snapshots := corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"), snapshotv1.SchemeGroupVersion.WithKind("VolumeSnapshot")
	list := func(ctx context.Context, volumes client.ObjectList, ofUsers schema.GroupVersionKind) ([]metav1.PartialObjectMetadata, error) {
		users := &metav1.PartialObjectMetadataList{}
		users.SetGroupVersionKind(ofUsers.GroupVersion().WithKind(ofUsers.Kind + "List"))
		err := errors.Join(mgr.GetClient().List(ctx, volumes, client.UnsafeDisableDeepCopy), mgr.GetClient().List(ctx, users))
		return users.Items, err
	}
	return errors.Join(
		add("disk-policies", &corev1.PersistentVolume{}, claims, &reconciler{
			Manager: mgr, kind: providercluster.Disks, read: func(ctx context.Context) (records, error) {
				var volumes corev1.PersistentVolumeList
				users, err := list(ctx, &volumes, claims)
				return diskRecords(volumes.Items, users), err
			},
		}),
		add("snapshot-policies", &snapshotv1.VolumeSnapshotContent{}, snapshots, &reconciler{
			Manager: mgr, kind: providercluster.Snapshots, read: func(ctx context.Context) (records, error) {
				var contents snapshotv1.VolumeSnapshotContentList
				users, err := list(ctx, &contents, snapshots)
				return snapshotRecords(contents.Items, users), err
			},
		}),
	)
}

func add(name string, volume client.Object, ofUsers schema.GroupVersionKind, r *reconciler) error {
	user := &metav1.PartialObjectMetadata{}
	user.SetGroupVersionKind(ofUsers)
	all := batch.After[client.Object](batchTime)
	return r.NewController(name, 1).Watches(volume, all).Watches(user, all).WatchesRawSource(batch.AtStart()).Complete(r)
}

func (r *reconciler) Reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	wanted, err := r.read(ctx)
	if err != nil || r.written != nil && equality.Semantic.DeepEqual(wanted, r.written) {
		return reconcile.Result{}, err
	}
	r.written = nil
	ctx = providercluster.WithReason(ctx, "its policy or its claim in the shoot has changed")
	volumes, err := r.Provider.Volumes(ctx, r.kind)
	if err != nil {
		return reconcile.Result{}, err
	}
	unlisted := sets.KeySet(wanted)
	for _, volume := range volumes {
		unlisted.Delete(volume.Name)
	}
	// A list may be wrong, and a missed change from Delete to Retain would cost the data.
	var result reconcile.Result
	var errs []error
	for name := range unlisted {
		switch volume, err := r.Provider.Volume(ctx, r.kind, name); {
		case errorclass.Of(err) == errorclass.NameClash:
			result.RequeueAfter = adoptionRetry
		case volume != nil:
			volumes = append(volumes, *volume)
		default:
			errs = append(errs, err)
		}
	}
	for _, volume := range volumes {
		record, isUsed := wanted[volume.Name]
		if !isUsed {
			// Without a record, it may be so new that the shoot has no object for it yet.
			record = providercluster.RecordOf(&volume)
			record.Released = record.Policy != ""
		}
		if record.Policy != "" {
			errs = append(errs, r.Provider.SetRecord(ctx, &volume, record))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return cloudmanager.Result(err)
	}
	if result.IsZero() {
		r.written = wanted
	}
	return result, nil
}
