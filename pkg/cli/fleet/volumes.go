package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// PolicyUnknown is the policy of a volume that its shoot has never reported on.
const PolicyUnknown = "Unknown"

// Volume is a shoot's persistent disk or snapshot.
type Volume struct {
	Identity
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Claim is its PersistentVolumeClaim or VolumeSnapshot in the shoot, as namespace/name.
	Claim  string            `json:"claim,omitempty"`
	Size   resource.Quantity `json:"size"`
	Policy string            `json:"policy"`
	// Kept says that it outlives its shoot.
	Kept bool `json:"kept"`
	// Released says that the shoot no longer refers to it.
	Released bool `json:"released"`
	// ShootExists is unset without a garden to ask.
	ShootExists *bool `json:"shootExists,omitempty"`

	metadata providercluster.Volume
	record   providercluster.VolumeRecord
}

// Volumes returns those in a namespace, or with "" in all, sorted by shoot and name. garden may be nil.
func Volumes(ctx context.Context, api *providercluster.Client, garden client.Reader, namespace string) ([]Volume, error) {
	volumes := []Volume{}
	add := func(kind providercluster.VolumeKind, object metav1.ObjectMeta, size *resource.Quantity) {
		if providercluster.IsPersistent(&object) {
			volumes = append(volumes, newVolume(kind, object, ptr.Deref(size, resource.Quantity{})))
		}
	}
	owned := providercluster.Owned(namespace)
	if err := errors.Join(
		providercluster.Each(ctx, api, &cdiv1beta1.DataVolumeList{}, owned, func(disk *cdiv1beta1.DataVolume) {
			requests := ptr.Deref(disk.Spec.Storage, cdiv1beta1.StorageSpec{}).Resources.Requests
			add(providercluster.Disks, disk.ObjectMeta, requests.Storage())
		}),
		providercluster.Each(ctx, api, &snapshotv1.VolumeSnapshotList{}, owned, func(snapshot *snapshotv1.VolumeSnapshot) {
			add(providercluster.Snapshots, snapshot.ObjectMeta, ptr.Deref(snapshot.Status, snapshotv1.VolumeSnapshotStatus{}).RestoreSize)
		}),
	); err != nil {
		return nil, err
	}
	slices.SortFunc(volumes, func(a, b Volume) int { return cmp.Or(a.compare(b.Identity), cmp.Compare(a.Name, b.Name)) })
	if garden == nil {
		return volumes, nil
	}
	// The garden comes second, so that it has every living shoot whose volumes were seen.
	living, err := shootUIDs(ctx, garden)
	for i := range volumes {
		volumes[i].ShootExists = new(living.Has(volumes[i].ShootUID))
	}
	return volumes, err
}

func newVolume(kind providercluster.VolumeKind, object metav1.ObjectMeta, size resource.Quantity) Volume {
	record := providercluster.RecordOf(&object)
	volume := Volume{
		Identity: identityOf(&object), Kind: kind.Kind, Name: object.Name, Size: size,
		Policy: cmp.Or(string(record.Policy), PolicyUnknown), Kept: !record.IsDisposable(), Released: record.Released,
		metadata: providercluster.Volume{ObjectMeta: object}, record: record,
	}
	volume.metadata.SetGroupVersionKind(kind.GroupVersionKind)
	if record.Claim.Name != "" {
		volume.Claim = types.NamespacedName(record.Claim).String()
	}
	// An expansion changes the disk's claim, and not its DataVolume.
	if record.Spec != nil && record.Spec.Capacity.Storage().Sign() > 0 {
		volume.Size = *record.Spec.Capacity.Storage()
	}
	return volume
}

// Named returns the volumes of these names. It fails if one of the names has none.
func Named(volumes []Volume, names ...string) ([]Volume, error) {
	for _, name := range names {
		if !slices.ContainsFunc(volumes, func(volume Volume) bool { return volume.Name == name }) {
			return nil, fmt.Errorf("this provider namespace has no persistent disk or snapshot %q; `volumes -A` lists them", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(volumes), func(volume Volume) bool { return !slices.Contains(names, volume.Name) }), nil
}

// checkUnused refuses a volume that a living shoot has, or that is plugged into a VM: after a forced deletion, a shoot's
// VMs run on, and a shoot of another garden only seems to be gone.
func checkUnused(ctx context.Context, api *providercluster.Client, volumes []Volume) error {
	users := map[string]string{}
	note := func(vm string, spec *kubevirtv1.VirtualMachineInstanceSpec) {
		for _, volume := range spec.Volumes {
			if volume.DataVolume != nil {
				users[volume.DataVolume.Name] = vm
			} else if volume.PersistentVolumeClaim != nil {
				users[volume.PersistentVolumeClaim.ClaimName] = vm
			}
		}
	}
	inNamespace := client.ListOptions{Namespace: api.Namespace()}
	errs := []error{
		providercluster.Each(ctx, api, &kubevirtv1.VirtualMachineList{}, inNamespace, func(vm *kubevirtv1.VirtualMachine) {
			note(vm.Name, &cmp.Or(vm.Spec.Template, &kubevirtv1.VirtualMachineInstanceTemplateSpec{}).Spec)
		}),
		providercluster.Each(ctx, api, &kubevirtv1.VirtualMachineInstanceList{}, inNamespace,
			func(instance *kubevirtv1.VirtualMachineInstance) { note(instance.Name, &instance.Spec) }),
	}
	for _, volume := range volumes {
		if ptr.Deref(volume.ShootExists, true) && !volume.Released {
			errs = append(errs, fmt.Errorf("%s belongs to the living shoot %s of project %s; delete its PersistentVolume or "+
				"VolumeSnapshotContent there first", volume.Name, volume.Shoot, volume.Project))
		} else if vm := users[volume.Name]; vm != "" {
			errs = append(errs, fmt.Errorf("%s is plugged into the VM %s; if its shoot is gone, `orphans --delete` removes that VM",
				volume.Name, vm))
		}
	}
	return errors.Join(errs...)
}

// DeleteVolumes deletes all of these volumes of the client's namespace, or none if one is in use.
func DeleteVolumes(ctx context.Context, api *providercluster.Client, volumes []Volume) error {
	if err := checkUnused(ctx, api, volumes); err != nil {
		return fmt.Errorf("nothing is deleted: %w", err)
	}
	byOwner := map[v1alpha1.Owner][]providercluster.Volume{}
	for _, volume := range volumes {
		owner := naming.OwnerOfObject(&volume.metadata)
		byOwner[owner] = append(byOwner[owner], volume.metadata)
	}
	var errs []error
	for owner, owned := range byOwner {
		scope, err := api.ScopeIn(api.Namespace(), owner)
		if err == nil {
			err = scope.RemoveVolumes(ctx, owned)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
