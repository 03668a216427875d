package simulated

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// launcherName is unique to what the pod is made for: an instance, or one migration of it.
func launcherName(instance *kubevirtv1.VirtualMachineInstance, purpose types.UID) string {
	return fmt.Sprintf("virt-launcher-%s-%.5s", instance.Name, purpose)
}

// createLauncher creates the pod that the real scheduler places, with the demands of KubeVirt's own.
func (s *Simulator) createLauncher(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance, name string) error {
	spec := instance.Spec.DeepCopy()
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: instance.Namespace, Name: name,
			Labels: labels.Merge(instance.Labels,
				labels.Set{kubevirtv1.AppLabel: "virt-launcher", kubevirtv1.CreatedByLabel: string(instance.UID)}),
			Annotations: labels.Merge(instance.Annotations, labels.Set{kubevirtv1.DomainAnnotation: instance.Name}),
		},
		Spec: corev1.PodSpec{
			Containers:        []corev1.Container{{Name: "compute", Image: "virt-launcher", Resources: launcherResources(spec)}},
			Affinity:          spec.Affinity,
			NodeSelector:      hostSelector(spec),
			Tolerations:       spec.Tolerations,
			PriorityClassName: spec.PriorityClassName,
			DNSPolicy:         spec.DNSPolicy,
			DNSConfig:         spec.DNSConfig,
		},
	}
	if instance.IsRunning() { // the target of a migration goes to another host
		apart := &pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		*apart = append(*apart, corev1.PodAffinityTerm{
			LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{kubevirtv1.CreatedByLabel: string(instance.UID)}},
			TopologyKey:   corev1.LabelHostname,
		})
	}
	for _, device := range spec.Domain.Devices.Interfaces {
		if device.Binding != nil {
			if _, found := s.bindingPlugins(ctx)[device.Binding.Name]; !found {
				return fmt.Errorf("couldn't find configuration for network binding: %s", device.Binding.Name)
			}
		}
	}
	// KubeVirt 1.9 does not read the networks' definitions, so the pod asks for none of their devices.
	for _, network := range spec.Networks {
		if network.Multus != nil {
			pod.Annotations[annotationNetworks] += network.Multus.NetworkName + " "
		}
	}
	if err := s.addAutomaticLimits(ctx, pod, spec); err != nil {
		return err
	}
	for _, volume := range slices.DeleteFunc(spec.Volumes, isHotplugged) {
		var from corev1.VolumeSource
		if volume.DataVolume != nil {
			from.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: volume.DataVolume.Name}
		} else if name := bootSecret(volume); name != "" {
			from.Secret = &corev1.SecretVolumeSource{SecretName: name}
		}
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: volume.Name, VolumeSource: from})
	}
	if err := s.createOwned(ctx, instance, pod); err != nil {
		return fmt.Errorf("failed to create virtual machine pod: %w", err)
	}
	return nil
}

// annotationNetworks lists the Multus networks that a pod needs to start.
const annotationNetworks = "simulated.example.com/networks"

// addAutomaticLimits sets the limits that a ResourceQuota demands and the VM lacks.
func (s *Simulator) addAutomaticLimits(ctx context.Context, pod *corev1.Pod, spec *kubevirtv1.VirtualMachineInstanceSpec) error {
	var quotas corev1.ResourceQuotaList
	err := s.client.List(ctx, &quotas, client.InNamespace(pod.Namespace))
	resources, cpu := pod.Spec.Containers[0].Resources, spec.Domain.CPU
	for _, quota := range quotas.Items {
		if _, demanded := quota.Spec.Hard[corev1.ResourceLimitsMemory]; demanded && resources.Limits.Memory().IsZero() {
			add(resources.Limits, corev1.ResourceMemory, 2*resources.Requests.Memory().Value())
		}
		if _, demanded := quota.Spec.Hard[corev1.ResourceLimitsCPU]; demanded && resources.Limits.Cpu().IsZero() {
			add(resources.Limits, corev1.ResourceCPU, int64(cpu.Sockets*cpu.Cores*cpu.Threads))
		}
	}
	return err
}

func launcherResources(spec *kubevirtv1.VirtualMachineInstanceSpec) corev1.ResourceRequirements {
	domain := spec.Domain
	requests, limits := corev1.ResourceList{}, corev1.ResourceList{}
	maps.Copy(requests, domain.Resources.Requests)
	maps.Copy(limits, domain.Resources.Limits)
	for _, gpu := range domain.Devices.GPUs {
		add(limits, corev1.ResourceName(gpu.DeviceName), 1)
	}
	for _, device := range domain.Devices.HostDevices {
		add(limits, corev1.ResourceName(device.DeviceName), 1)
	}

	cpus := int64(domain.CPU.Sockets * domain.CPU.Cores * domain.CPU.Threads)
	overhead := requests.Memory().Value()/512 + (280+8*cpus)<<20
	if pages := domain.Memory.Hugepages; pages != nil {
		name, amount := corev1.ResourceName(corev1.ResourceHugePagesPrefix+pages.PageSize),
			min(requests.Memory().Value(), domain.Memory.Guest.Value())
		add(limits, name, amount)
		add(requests, corev1.ResourceMemory, -amount)
	}
	if !domain.Resources.OvercommitGuestOverhead {
		add(requests, corev1.ResourceMemory, overhead)
	}
	if _, limited := limits[corev1.ResourceMemory]; limited {
		add(limits, corev1.ResourceMemory, overhead)
	}
	return corev1.ResourceRequirements{Requests: requests, Limits: limits}
}

func add(list corev1.ResourceList, name corev1.ResourceName, amount int64) {
	sum := list[name].DeepCopy()
	sum.Add(*resource.NewQuantity(amount, resource.BinarySI))
	list[name] = sum
}

func hostSelector(spec *kubevirtv1.VirtualMachineInstanceSpec) map[string]string {
	selector := labels.Merge(spec.NodeSelector,
		labels.Set{kubevirtv1.NodeSchedulable: "true", corev1.LabelArchStable: cmp.Or(spec.Architecture, "amd64")})
	cpu := spec.Domain.CPU
	if spec.Domain.LaunchSecurity != nil {
		selector[kubevirtv1.SEVLabel] = "true"
	}
	if cpu.DedicatedCPUPlacement {
		selector[LabelCPUManager] = "true"
	}
	if cpu.Model != "" && cpu.Model != kubevirtv1.CPUModeHostModel && cpu.Model != kubevirtv1.CPUModeHostPassthrough {
		selector[kubevirtv1.CPUModelLabel+cpu.Model] = "true"
	}
	for _, feature := range cpu.Features {
		if feature.Policy == "" || feature.Policy == "require" {
			selector[kubevirtv1.CPUFeatureLabel+feature.Name] = "true"
		}
	}
	return selector
}

// LabelCPUManager marks the hosts that can pin CPUs.
const LabelCPUManager = "kubevirt.io/cpumanager"

// reconcilePod is a host's kubelet.
func (s *Simulator) reconcilePod(ctx context.Context, pod *corev1.Pod) (reconcile.Result, error) {
	switch {
	case pod.Spec.NodeName == "":
		return reconcile.Result{}, nil
	case s.isCutOff(ctx, pod.Spec.NodeName):
		return retry, nil
	case pod.DeletionTimestamp != nil:
		return reconcile.Result{}, client.IgnoreNotFound(s.client.Delete(ctx, pod, client.GracePeriodSeconds(0)))
	case pod.Status.Phase == corev1.PodRunning:
		return reconcile.Result{}, nil
	}
	for _, volume := range pod.Spec.Volumes {
		if volume.Secret != nil && !s.find(ctx, pod.Namespace, volume.Secret.SecretName, &corev1.Secret{}) {
			return retry, nil
		}
	}
	for network := range strings.FieldsSeq(pod.Annotations[annotationNetworks]) {
		if _, err := s.networkDefinition(ctx, network); err != nil {
			return retry, nil // Multus fails, and nothing but an event of the pod tells
		}
	}
	before := pod.DeepCopy()
	pod.Status.Phase = corev1.PodRunning
	pod.Status.PodIP = s.addresses.lease(leaseHolder{object: pod.UID}, podRange, netip.Addr{}).String()
	pod.Status.Conditions = append(pod.Status.Conditions,
		corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue})
	return reconcile.Result{}, s.updateStatus(ctx, before, pod)
}
