package providercluster

import (
	"context"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// VolumeRecord is what the shoot has last said of one of its persistent disks or snapshots. It is kept on that object, as
// the shoot's API server may be gone when it is needed. Its JSON form is stored.
type VolumeRecord struct {
	// Policy is the reclaim policy of the PersistentVolume, or the deletion policy of the VolumeSnapshotContent.
	Policy corev1.PersistentVolumeReclaimPolicy `json:"policy,omitempty"`
	// Claim is the PersistentVolumeClaim or VolumeSnapshot in the shoot.
	Claim ClaimName `json:"claim,omitzero"`
	// Spared says that Gardener leaves the claim alone when it deletes the shoot.
	Spared bool `json:"spared,omitempty"`
	// Released says that nothing in the shoot refers to it any more.
	Released bool `json:"released,omitempty"`
	// Spec holds what another shoot needs to use a disk in the same way.
	Spec *corev1.PersistentVolumeSpec `json:"spec,omitempty"`
}

// ClaimName is a types.NamespacedName for JSON.
type ClaimName struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// IsDisposable reports whether the volume goes with its shoot. One of which nothing is known stays, and so does one that
// has outlived its PersistentVolume.
func (r VolumeRecord) IsDisposable() bool {
	return r.Policy == corev1.PersistentVolumeReclaimDelete && !r.Spared && !r.Released
}

// Place returns the zone or host that the volume is tied to by a label of naming.PlaceLabel, or nothing.
func (r VolumeRecord) Place(label string) string {
	if r.Spec == nil || r.Spec.NodeAffinity == nil || r.Spec.NodeAffinity.Required == nil {
		return ""
	}
	for _, term := range r.Spec.NodeAffinity.Required.NodeSelectorTerms {
		for _, requirement := range term.MatchExpressions {
			if requirement.Key == label && requirement.Operator == corev1.NodeSelectorOpIn && len(requirement.Values) == 1 {
				return requirement.Values[0]
			}
		}
	}
	return ""
}

// RecordOf returns the record on a disk or snapshot, which is empty if it has none that can be read.
func RecordOf(volume metav1.Object) VolumeRecord {
	var record VolumeRecord
	// A team can write it.
	text, _, err := bounded.ScanJSON([]byte(volume.GetAnnotations()[naming.AnnotationVolumeRecord]))
	if err != nil || json.Unmarshal(text, &record) != nil || bounded.Quantities(record, bounded.MaxAmount) != nil {
		return VolumeRecord{}
	}
	return record
}

// IsPersistent tells the disks and snapshots of a shoot's users from those of its nodes, bastions and images.
func IsPersistent(volume metav1.Object) bool {
	labels := volume.GetLabels()
	return labels[naming.LabelMachine] == "" && labels[naming.LabelImage] == "" && labels[naming.LabelBastion] == ""
}

// Volume is the metadata of a persistent disk's DataVolume, or of a VolumeSnapshot.
type Volume = metav1.PartialObjectMetadata

// VolumeKind says whether disks or snapshots are meant.
type VolumeKind struct{ kind }

// The kinds of volumes.
var (
	Disks     = VolumeKind{dataVolumes}
	Snapshots = VolumeKind{snapshots}
)

// holdsData reports whether the object is a persistent volume, or a claim that stands for one.
func holdsData(kind kind, object metav1.Object) bool {
	return (kind == dataVolumes || kind == snapshots || kind == persistentVolumeClaims) && IsPersistent(object)
}

// Volumes returns the shoot's persistent volumes of these kinds.
func (s *Scope) Volumes(ctx context.Context, kinds ...VolumeKind) (volumes []Volume, _ error) {
	for _, kind := range kinds {
		objects, err := s.listMetadata(ctx, kind.kind, nil)
		if err != nil {
			return nil, err
		}
		volumes = append(volumes, slices.DeleteFunc(objects, func(object Volume) bool { return !IsPersistent(&object) })...)
	}
	return volumes, nil
}

// Volume returns one of the shoot's persistent volumes, or nil.
func (s *Scope) Volume(ctx context.Context, kind VolumeKind, name string) (*Volume, error) {
	volume := kind.metadata()
	if found, err := s.Get(ctx, name, volume); !found || !IsPersistent(volume) {
		return nil, err
	}
	volume.SetGroupVersionKind(kind.GroupVersionKind)
	return volume, nil
}

// CountVolumesInUse returns how many disks and snapshots the shoot is not known to have released.
func (s *Scope) CountVolumesInUse(ctx context.Context) (int, error) {
	volumes, err := s.Volumes(ctx, Disks, Snapshots)
	return len(slices.DeleteFunc(volumes, func(volume Volume) bool { return RecordOf(&volume).Released })), err
}

// SetRecord writes a volume's record, unless it has that one.
func (s *Scope) SetRecord(ctx context.Context, volume *Volume, record VolumeRecord) error {
	return s.patchMetadata(ctx, volume, func() { annotate(volume, record) })
}

func annotate(volume *Volume, record VolumeRecord) {
	text, _ := json.Marshal(record) // it has no value that JSON lacks
	metav1.SetMetaDataAnnotation(&volume.ObjectMeta, naming.AnnotationVolumeRecord, string(text))
}

// AdoptVolume makes another owner's volume the shoot's. It is kept until the shoot itself says otherwise.
func (s *Scope) AdoptVolume(ctx context.Context, volume *Volume) error {
	relabel := func(object *Volume) { object.Labels = naming.OwnerLabels(s.Owner, object.Labels) }
	// The DataVolume comes last, so that an adoption which was cut off can be repeated.
	if claim := persistentVolumeClaims.metadata(); volume.Kind == dataVolumes.Kind {
		found, err := s.Read(ctx, client.ObjectKeyFromObject(volume), claim)
		if found && metav1.IsControlledBy(claim, volume) {
			claim.SetGroupVersionKind(persistentVolumeClaims.GroupVersionKind)
			err = s.patchMetadata(ctx, claim, func() { relabel(claim) })
		}
		if err != nil {
			return err
		}
	}
	record := RecordOf(volume)
	record.Policy, record.Spared, record.Released = corev1.PersistentVolumeReclaimRetain, false, false
	return s.patchMetadata(ctx, volume, func() { relabel(volume); annotate(volume, record) })
}

// RemoveVolumes deletes volumes whatever their records say, and returns once they are gone or ctx ends.
func (s *Scope) RemoveVolumes(ctx context.Context, volumes []Volume) error {
	uids := sets.New[types.UID]()
	for _, volume := range volumes {
		uids.Insert(volume.UID)
		if err := s.Delete(ctx, &volume); err != nil {
			return err
		}
	}
	if len(uids) == 0 {
		return nil
	}
	// A disk's claim goes with its DataVolume, and is never deleted by itself.
	return s.awaitGone(ctx, func() (remaining []metav1.PartialObjectMetadata, _ error) {
		for _, kind := range []kind{snapshots, dataVolumes, persistentVolumeClaims} {
			objects, err := s.listMetadata(ctx, kind, nil)
			if err != nil {
				return nil, err
			}
			remaining = append(remaining, slices.DeleteFunc(objects, func(object metav1.PartialObjectMetadata) bool {
				return !uids.Has(object.UID) && !uids.Has(ptr.Deref(metav1.GetControllerOf(&object), metav1.OwnerReference{}).UID)
			})...)
		}
		return remaining, nil
	})
}

// removeDisposableVolumes names the others in the log.
func (s *Scope) removeDisposableVolumes(ctx context.Context) error {
	volumes, err := s.Volumes(ctx, Snapshots, Disks)
	if err != nil {
		return err
	}
	return s.RemoveVolumes(ctx, slices.DeleteFunc(volumes, func(volume Volume) bool {
		stays := !RecordOf(&volume).IsDisposable()
		if stays {
			s.logChange(WithReason(ctx, "it is not known to be disposable"), "Kept", &volume)
		}
		return stays
	}))
}
