package simulated

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func isHotplugged(volume kubevirtv1.Volume) bool {
	return volume.DataVolume != nil && volume.DataVolume.Hotpluggable
}

func diskNamed(spec *kubevirtv1.VirtualMachineInstanceSpec, name string) (_ kubevirtv1.Disk, found bool) {
	for _, disk := range spec.Domain.Devices.Disks {
		if disk.Name == name {
			return disk, true
		}
	}
	return kubevirtv1.Disk{}, false
}

// handOnHotplugged gives a running instance its VM's hot-plugged volumes. One that is still being unplugged waits for that.
func (s *Simulator) handOnHotplugged(ctx context.Context, vm *kubevirtv1.VirtualMachine, instance *kubevirtv1.VirtualMachineInstance) (err error) {
	wanted, before := &vm.Spec.Template.Spec, instance.Spec.DeepCopy()
	for _, volume := range before.Volumes {
		if _, stays := diskNamed(wanted, volume.Name); isHotplugged(volume) && !stays {
			err = errors.Join(err, removeVolume(&instance.Spec, kubevirtv1.RemoveVolumeOptions{Name: volume.Name}))
		}
	}
	for _, volume := range wanted.Volumes {
		_, isThere := diskNamed(before, volume.Name)
		if disk, _ := diskNamed(wanted, volume.Name); isHotplugged(volume) && !isThere && statusOf(instance, volume.Name).Phase == "" {
			instance.Spec.Volumes = append(instance.Spec.Volumes, volume)
			instance.Spec.Domain.Devices.Disks = append(instance.Spec.Domain.Devices.Disks, disk)
		}
	}
	if err != nil || equality.Semantic.DeepEqual(before, &instance.Spec) {
		return err
	}
	return s.client.Update(ctx, instance)
}

func statusOf(instance *kubevirtv1.VirtualMachineInstance, name string) kubevirtv1.VolumeStatus {
	for _, status := range instance.Status.VolumeStatus {
		if status.Name == name {
			return status
		}
	}
	return kubevirtv1.VolumeStatus{Name: name, HotplugVolume: &kubevirtv1.HotplugVolumeStatus{}}
}

// attachHotplugged takes each hot-plugged volume one phase further. No pod is made for them.
func (s *Simulator) attachHotplugged(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance) (result reconcile.Result, err error) {
	_, isHeld := s.heldHotplug.Load(instance.Namespace)
	var statuses []kubevirtv1.VolumeStatus
	for _, volume := range instance.Spec.Volumes {
		if isHotplugged(volume) {
			status := statusOf(instance, volume.Name)
			err = errors.Join(err, s.attach(ctx, instance, volume.DataVolume.Name, &status, isHeld))
			statuses = append(statuses, status)
		}
	}
	for _, status := range instance.Status.VolumeStatus {
		if _, stays := diskNamed(&instance.Spec, status.Name); stays {
			continue
		}
		if status.Phase == kubevirtv1.HotplugVolumeDetaching && !isHeld {
			if s.Hypervisor == nil {
				continue
			}
			failure := s.Hypervisor.Guest(instance.UID).Unplug(status.Name)
			if err = errors.Join(err, failure); failure == nil {
				continue
			}
		}
		// A volume that has never reached the guest goes at once.
		if status.Phase == kubevirtv1.VolumeReady || status.Phase == kubevirtv1.HotplugVolumeDetaching {
			status.Phase = kubevirtv1.HotplugVolumeDetaching
			statuses = append(statuses, status)
		}
	}
	if slices.ContainsFunc(statuses, func(status kubevirtv1.VolumeStatus) bool { return status.Phase != kubevirtv1.VolumeReady }) {
		result = retry // the volumes are not watched
	}
	if len(statuses) != len(instance.Status.VolumeStatus) {
		instance.Status.Conditions = slices.DeleteFunc(instance.Status.Conditions, func(condition kubevirtv1.VirtualMachineInstanceCondition) bool {
			return condition.Type == kubevirtv1.VirtualMachineInstanceIsMigratable
		})
		s.setMigratable(ctx, instance)
	}
	instance.Status.VolumeStatus = statuses
	return result, err
}

func (s *Simulator) attach(
	ctx context.Context, instance *kubevirtv1.VirtualMachineInstance, name string, status *kubevirtv1.VolumeStatus, isHeld bool,
) error {
	volume, claim, host := &cdiv1beta1.DataVolume{}, &corev1.PersistentVolumeClaim{}, instance.Status.NodeName
	if !s.find(ctx, instance.Namespace, name, volume) || !s.find(ctx, instance.Namespace, name, claim) || volume.Status.Phase != cdiv1beta1.Succeeded {
		status.Phase, status.Message = kubevirtv1.VolumePending, "PVC is in phase ClaimPending"
		if volume.Status.Phase != cdiv1beta1.PendingPopulation || claim.UID == "" || claim.Annotations[annotationSelectedNode] != "" {
			return nil
		}
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, annotationSelectedNode, host)
		return s.client.Update(ctx, claim)
	}
	status.PersistentVolumeClaimInfo = &kubevirtv1.PersistentVolumeClaimInfo{
		ClaimName: name, AccessModes: claim.Spec.AccessModes, VolumeMode: claim.Spec.VolumeMode, Capacity: claim.Status.Capacity,
	}
	if isFilesystem(claim) {
		status.PersistentVolumeClaimInfo.FilesystemOverhead = new(kubevirtv1.Percent(fmt.Sprint(overheadPercent / 100.0)))
	}
	lies := claim.Annotations[annotationSelectedNode]
	if status.Phase != kubevirtv1.VolumeReady && (status.Phase != kubevirtv1.VolumeBound || isHeld || lies != "" && lies != host) {
		status.Phase, status.Message = kubevirtv1.VolumeBound, "PVC is in phase ClaimBound"
		return nil
	}
	if disk, _ := diskNamed(&instance.Spec, status.Name); s.Hypervisor != nil {
		if err := s.Hypervisor.Plug(instance.UID, disk, claim.UID, visibleSize(volume, claim)); err != nil {
			return err
		}
	}
	status.Phase, status.Message = kubevirtv1.VolumeReady, "Successfully attach hotplugged volume "+name+" to VM"
	return nil
}

// visibleSize is the size of a disk in its guest. A file grows into what its file system and KubeVirt leave of the claim.
func visibleSize(volume *cdiv1beta1.DataVolume, claim *corev1.PersistentVolumeClaim) int64 {
	size := claim.Status.Capacity.Storage().Value()
	if !isFilesystem(claim) {
		return size
	}
	const share = 1 - overheadPercent/100.0
	return max(requestedSize(volume).Value(), int64(float64(size)*share*share)>>20<<20)
}
