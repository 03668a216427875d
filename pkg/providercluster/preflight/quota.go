package preflight

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

func (s *checker) checkQuotas(ctx context.Context, shares []share) {
	const check = "quota"
	path, inNamespace := shootpkg.WorkersPath(), client.ListOptions{Namespace: s.api.Namespace()}
	var quotas corev1.ResourceQuotaList
	var vms kubevirtv1.VirtualMachineList
	if !s.browse(ctx, check, path, "the namespace's quota", &quotas, inNamespace) || len(quotas.Items) == 0 ||
		!s.browse(ctx, check, path, "the VMs that use the quota", &vms, inNamespace) {
		return
	}

	// A quota's use includes the shoot's own VMs, which its pools count again, but not the pods that starting VMs will get.
	correction := corev1.ResourceList{}
	for i := range vms.Items {
		switch vm := &vms.Items[i]; {
		case s.isOwn(vm) && vm.Status.Created:
			correction = quota.Add(correction,
				quota.Add(podUsage(s.instanceOf(ctx, vm)), s.objectUsage(vm.Spec.DataVolumeTemplates)))
		case s.isOwn(vm):
			correction = quota.Add(correction, s.objectUsage(vm.Spec.DataVolumeTemplates))
		case isStarting(vm) && !vm.Status.Created:
			correction = quota.Subtract(correction, podUsage(s.instanceOf(ctx, vm)))
		}
	}
	var unfilled []cdiv1beta1.DataVolumeSpec
	for _, image := range desiredpool.CachedImages(s.Resolved) {
		if found, _ := s.api.Read(ctx, client.ObjectKeyFromObject(image), &cdiv1beta1.DataVolume{}); !found {
			correction, unfilled = quota.Subtract(correction, s.volumeUsage(image.Spec.Storage)), append(unfilled, image.Spec)
		}
	}
	for _, part := range shares {
		unfilled = append(unfilled, desiredpool.VMTemplate(s.Resolved, part.pool, part.zone).DataVolumeTemplates[0].Spec)
	}
	if importing := s.importUsage(unfilled); importing != nil {
		correction = quota.Subtract(correction, quota.Add(importing, importerUsage))
	}

	for _, limit := range quotas.Items {
		if len(limit.Spec.Scopes) > 0 || limit.Spec.ScopeSelector != nil {
			s.report(Unchecked, check, path, "compare it by hand",
				"the ResourceQuota %s has scopes, which may or may not cover VMs", limit.Name)
			continue
		}
		s.checkQuota(limit, quota.Add(quota.Subtract(limit.Spec.Hard, limit.Status.Used), correction), shares)
	}
}

func (s *checker) checkQuota(limit corev1.ResourceQuota, free corev1.ResourceList, shares []share) {
	for _, level := range []struct {
		severity Severity
		name     string
		vms      func(share) int64
	}{
		{Error, "minimum", func(part share) int64 { return part.minimum }},
		{Warning, "maximum plus surge", func(part share) int64 { return part.peak }},
	} {
		left := free
		for _, part := range shares {
			left = capacity.Take(left, quota.Add(podUsage(part.instance),
				s.objectUsage(desiredpool.VMTemplate(s.Resolved, part.pool, part.zone).DataVolumeTemplates)), level.vms(part))
		}
		var short []string
		for _, name := range slices.Sorted(maps.Keys(limit.Spec.Hard)) {
			if amount := left[name]; amount.Sign() < 0 {
				amount.Neg()
				short = append(short, fmt.Sprintf("%s %s", &amount, name))
			}
		}
		if len(short) > 0 {
			s.report(level.severity, "quota", shootpkg.WorkersPath(), "raise it, or shrink the pools",
				"for the pools' %s, the ResourceQuota %s lacks %s", level.name, limit.Name, strings.Join(short, ", "))
			return
		}
	}
}

// podUsage returns a launcher pod's use of a quota, under each name by which a quota may limit it.
func podUsage(instance *kubevirtv1.VirtualMachineInstanceSpec) corev1.ResourceList {
	return usageOf(capacity.Demand(instance), capacity.Limits(instance))
}

func usageOf(requests, limits corev1.ResourceList) corev1.ResourceList {
	usage := corev1.ResourceList{"count/pods": one(), corev1.ResourcePods: one()}
	for name, amount := range requests {
		usage[name], usage["requests."+name], usage["limits."+name] = amount, amount, limits[name]
	}
	return usage
}

// importerUsage is that of CDI's pod, with its default resources.
var importerUsage = usageOf(
	corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("60M")},
	corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("750m"), corev1.ResourceMemory: resource.MustParse("600M")})

// importUsage returns what the largest import holds, while it runs, beside the claim that it fills: a second claim that
// CDI fills in its stead, and scratch space. Imports that find no room wait for each other, so room for one is enough.
func (s *checker) importUsage(volumes []cdiv1beta1.DataVolumeSpec) (largest corev1.ResourceList) {
	for _, volume := range volumes {
		if source := volume.Source; source != nil && (source.HTTP != nil || source.Registry != nil) {
			scratch := claimUsage(volume.Storage, corev1.PersistentVolumeFilesystem)
			largest = quota.Max(largest, quota.Add(s.volumeUsage(volume.Storage), scratch))
		}
	}
	return largest
}

func one() resource.Quantity { return *resource.NewQuantity(1, resource.DecimalSI) }

func (s *checker) objectUsage(disks []kubevirtv1.DataVolumeTemplateSpec) corev1.ResourceList {
	usage := corev1.ResourceList{
		"count/virtualmachines.kubevirt.io": one(), corev1.ResourceSecrets: one(), "count/secrets": one(),
	}
	for _, disk := range disks {
		usage = quota.Add(usage, s.volumeUsage(disk.Spec.Storage))
	}
	return usage
}

func (s *checker) volumeUsage(volume *cdiv1beta1.StorageSpec) corev1.ResourceList {
	mode := s.claimProperties[ptr.Deref(volume.StorageClassName, "")].VolumeMode
	return claimUsage(volume, ptr.Deref(mode, corev1.PersistentVolumeFilesystem))
}

func claimUsage(volume *cdiv1beta1.StorageSpec, mode corev1.PersistentVolumeMode) corev1.ResourceList {
	const filesystemOverhead, alignment = 1.06, 1 << 20 // CDI's defaults
	size := *volume.Resources.Requests.Storage()
	if mode == corev1.PersistentVolumeFilesystem {
		size = *resource.NewQuantity(int64(math.Ceil(float64(size.Value())*filesystemOverhead/alignment))*alignment,
			resource.BinarySI)
	}
	usage := corev1.ResourceList{"count/persistentvolumeclaims": one()}
	ofClass := corev1.ResourceName(ptr.Deref(volume.StorageClassName, "") + ".storageclass.storage.k8s.io/")
	for _, prefix := range []corev1.ResourceName{"", ofClass} {
		usage[prefix+corev1.ResourceRequestsStorage], usage[prefix+corev1.ResourcePersistentVolumeClaims] = size, one()
	}
	return usage
}
