package tenant

import (
	"context"
	"errors"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quota "k8s.io/apiserver/pkg/quota/v1"
	resourcehelpers "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
)

// minDevices is how many of each of the profiles' devices a team may use by default.
const minDevices = 8

// DefaultQuota returns a team's limits. Node ports are among them because a cluster has only 2,768.
func DefaultQuota(profiles Profiles) corev1.ResourceList {
	hard := sharedLimits(profiles)
	hard[corev1.ResourceRequestsMemory], hard[corev1.ResourceRequestsStorage] = resource.MustParse("1Ti"), resource.MustParse("10Ti")
	hard[corev1.ResourceServicesLoadBalancers] = resource.MustParse("20")
	return hard
}

// sharedLimits returns those that Sync adds to a quota which lacks them.
func sharedLimits(profiles Profiles) corev1.ResourceList {
	hard := corev1.ResourceList{corev1.ResourceRequestsCPU: resource.MustParse("256"), corev1.ResourceServicesNodePorts: resource.MustParse("100")}
	for _, size := range []corev1.ResourceName{"2Mi", "1Gi"} { // a guest on huge pages requests next to no other memory
		hard[corev1.ResourceRequestsHugePagesPrefix+size] = resource.MustParse("1Ti")
	}
	for _, profile := range profiles {
		for _, machineType := range profile.Config.MachineTypes {
			counts := map[string]int64{}
			for _, device := range slices.Concat(machineType.GPUs, machineType.HostDevices) {
				counts[device.DeviceName] += int64(ptr.Deref(device.Count, 1))
			}
			for name, count := range counts { // there must be room for a node and its successor
				hard = quota.Max(hard, corev1.ResourceList{
					corev1.ResourceName(corev1.DefaultResourceRequestsPrefix + name): *resource.NewQuantity(max(minDevices, 2*count), resource.DecimalSI),
				})
			}
		}
	}
	return hard
}

// completeQuota adds the limits that a team's quota lacks, each with room for twice what the team uses.
func completeQuota(ctx context.Context, api *providercluster.Client, team *Team, profiles Profiles) (corev1.ResourceList, error) {
	missing := sharedLimits(profiles)
	maps.DeleteFunc(missing, func(name corev1.ResourceName, _ resource.Quantity) bool { _, has := team.Quota[name]; return has })
	if len(team.Quota) == 0 || len(missing) == 0 {
		return team.Quota, nil
	}
	used := corev1.ResourceList{}
	err := errors.Join(
		providercluster.Each(ctx, api, &corev1.PodList{}, client.ListOptions{Namespace: team.Name, FieldSelector: capacity.UnfinishedPods()},
			func(pod *corev1.Pod) {
				for name, amount := range resourcehelpers.PodRequests(pod, resourcehelpers.PodResourcesOptions{}) {
					used = quota.Add(used, corev1.ResourceList{corev1.DefaultResourceRequestsPrefix + name: amount})
				}
			}),
		providercluster.Each(ctx, api, &corev1.ServiceList{}, client.ListOptions{Namespace: team.Name}, func(service *corev1.Service) {
			used = quota.Add(used, corev1.ResourceList{
				corev1.ResourceServicesNodePorts: *resource.NewQuantity(int64(len(service.Spec.Ports)), resource.DecimalSI),
			})
		}))
	used = quota.Mask(used, quota.ResourceNames(missing))
	return quota.Add(team.Quota, quota.Max(missing, quota.Add(used, used))), err
}
