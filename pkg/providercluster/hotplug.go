package providercluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// Plug asks KubeVirt to plug a DataVolume into one of the shoot's VMs, as a disk of the same name. It does not wait.
// apierrors.IsConflict recognises the error for a VM that has the volume, or a request about it.
func (s *Scope) Plug(ctx context.Context, vm string, disk kubevirtv1.Disk) error {
	return s.changeVolumes(ctx, vm, "addvolume", disk.Name, kubevirtv1.AddVolumeOptions{
		Name: disk.Name, Disk: &disk,
		VolumeSource: &kubevirtv1.HotplugVolumeSource{DataVolume: &kubevirtv1.DataVolumeSource{Name: disk.Name, Hotpluggable: true}},
	})
}

// Unplug is the counterpart of Plug. A VM that lacks the volume is a conflict.
func (s *Scope) Unplug(ctx context.Context, vm, volume string) error {
	return s.changeVolumes(ctx, vm, "removevolume", volume, kubevirtv1.RemoveVolumeOptions{Name: volume})
}

func (s *Scope) changeVolumes(ctx context.Context, vm, action, volume string, options any) error {
	key := client.ObjectKey{Namespace: s.Namespace(), Name: vm}
	err := s.putSubresource(ctx, virtualMachines, key, action, options)
	if err == nil {
		logf.FromContext(ctx).Info("Changed a VM's volumes in the provider cluster",
			"shoot", s.Owner.TechnicalID, "object", virtualMachines.Kind+" "+key.String(), "action", action, "volume", volume)
	}
	return s.classify(err, "update", kind{
		GroupVersionKind: subresources.WithKind("the volumes of VM"), resource: virtualMachines.resource + "/" + action, product: productKubeVirt,
	}, key)
}

// GrowClaim asks for more space for the claim of one of the shoot's disks, unless another has changed it since it was read.
func (s *Scope) GrowClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim, size resource.Quantity) error {
	patch := client.MergeFromWithOptions(claim.DeepCopy(), client.MergeFromWithOptimisticLock{})
	claim.Spec.Resources.Requests[corev1.ResourceStorage] = size
	err := s.api.Patch(ctx, claim, patch)
	if err == nil {
		s.logChange(ctx, "Updated", claim)
	}
	return s.classify(err, "patch", persistentVolumeClaims, client.ObjectKeyFromObject(claim))
}
