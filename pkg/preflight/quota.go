package preflight

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/model"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/poolbuilder"
)

func (s *survey) checkQuotas(ctx context.Context, shares []share) {
	const check = "quota"
	path, inNamespace := model.WorkersPath(), client.ListOptions{Namespace: s.api.Namespace()}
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
				quota.Add(podUsage(s.instanceOf(ctx, vm)), objectUsage(vm.Spec.DataVolumeTemplates)))
		case s.isOwn(vm):
			correction = quota.Add(correction, objectUsage(vm.Spec.DataVolumeTemplates))
		case isStarting(vm) && !vm.Status.Created:
			correction = quota.Subtract(correction, podUsage(s.instanceOf(ctx, vm)))
		}
	}
	for _, image := range poolbuilder.CachedImages(s.Resolved) {
		if found, _ := s.api.Read(ctx, client.ObjectKeyFromObject(image), &cdiv1beta1.DataVolume{}); !found {
			correction = quota.Subtract(correction, volumeUsage(image.Spec.Storage))
		}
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

func (s *survey) checkQuota(limit corev1.ResourceQuota, free corev1.ResourceList, shares []share) {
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
			left = take(left, quota.Add(podUsage(part.instance),
				objectUsage(poolbuilder.VMTemplate(s.Resolved, part.pool, part.zone).DataVolumeTemplates)), level.vms(part))
		}
		var short []string
		for _, name := range slices.Sorted(maps.Keys(limit.Spec.Hard)) {
			if amount := left[name]; amount.Sign() < 0 {
				amount.Neg()
				short = append(short, fmt.Sprintf("%s %s", &amount, name))
			}
		}
		if len(short) > 0 {
			s.report(level.severity, "quota", model.WorkersPath(), "raise it, or shrink the pools",
				"for the pools' %s, the ResourceQuota %s lacks %s", level.name, limit.Name, strings.Join(short, ", "))
			return
		}
	}
}

// podUsage returns a launcher pod's use of a quota, under each name by which a quota may limit it.
func podUsage(instance *kubevirtv1.VirtualMachineInstanceSpec) corev1.ResourceList {
	usage := corev1.ResourceList{"count/pods": one()}
	for name, amount := range demandOf(instance) {
		usage[name], usage["requests."+name], usage["limits."+name] = amount, amount, amount
		if limit := instance.Domain.Resources.Limits[name]; limit.Cmp(amount) > 0 {
			usage["limits."+name] = limit
		}
	}
	return usage
}

func objectUsage(disks []kubevirtv1.DataVolumeTemplateSpec) corev1.ResourceList {
	usage := corev1.ResourceList{
		"count/virtualmachines.kubevirt.io": one(), corev1.ResourceSecrets: one(), "count/secrets": one(),
	}
	for _, disk := range disks {
		usage = quota.Add(usage, volumeUsage(disk.Spec.Storage))
	}
	return usage
}

func volumeUsage(volume *cdiv1beta1.StorageSpec) corev1.ResourceList {
	usage := corev1.ResourceList{"count/persistentvolumeclaims": one()}
	ofClass := corev1.ResourceName(ptr.Deref(volume.StorageClassName, "") + ".storageclass.storage.k8s.io/")
	for _, prefix := range []corev1.ResourceName{"", ofClass} {
		usage[prefix+corev1.ResourceRequestsStorage], usage[prefix+
			corev1.ResourcePersistentVolumeClaims] = *volume.Resources.Requests.Storage(), one()
	}
	return usage
}
