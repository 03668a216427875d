package capacity

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	instancetypev1beta1 "kubevirt.io/api/instancetype/v1beta1"
)

// ApplyInstancetype gives an instance what its instancetype says of its size, devices and hosts.
func ApplyInstancetype(
	instance *kubevirtv1.VirtualMachineInstanceSpec, instancetype instancetypev1beta1.VirtualMachineInstancetypeSpec,
) {
	domain := &instance.Domain
	domain.CPU, domain.Memory = cmp.Or(domain.CPU, &kubevirtv1.CPU{}), cmp.Or(domain.Memory, &kubevirtv1.Memory{})
	domain.CPU.Sockets, domain.CPU.Cores, domain.CPU.Threads = instancetype.CPU.Guest, 1, 1
	domain.CPU.Model = ptr.Deref(instancetype.CPU.Model, domain.CPU.Model)
	domain.CPU.DedicatedCPUPlacement = ptr.Deref(instancetype.CPU.DedicatedCPUPlacement, domain.CPU.DedicatedCPUPlacement)
	domain.Memory.Guest, domain.Memory.Hugepages = &instancetype.Memory.Guest,
		cmp.Or(instancetype.Memory.Hugepages, domain.Memory.Hugepages)
	reserved := instancetype.Memory.Guest.Value() / 100 * int64(100-instancetype.Memory.OvercommitPercent)
	if instancetype.Memory.OvercommitPercent > 0 {
		domain.Resources.Requests = corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(reserved, resource.BinarySI)}
	}
	domain.Devices.GPUs = append(domain.Devices.GPUs, instancetype.GPUs...)
	domain.Devices.HostDevices = append(domain.Devices.HostDevices, instancetype.HostDevices...)
	domain.LaunchSecurity = cmp.Or(instancetype.LaunchSecurity, domain.LaunchSecurity)
	instance.NodeSelector = labels.Merge(instance.NodeSelector, instancetype.NodeSelector)
}
