package preflight

import (
	"cmp"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quota "k8s.io/apiserver/pkg/quota/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

const mebibyte = 1 << 20

// demandOf estimates what the launcher pod of an instance requests. KubeVirt's overhead differs a little between
// versions and devices; this follows the main terms of v1.9.
func demandOf(instance *kubevirtv1.VirtualMachineInstanceSpec) corev1.ResourceList {
	domain := instance.Domain
	cpu, memory := ptr.Deref(domain.CPU, kubevirtv1.CPU{}), ptr.Deref(domain.Memory, kubevirtv1.Memory{})
	cpus := int64(max(cpu.Sockets, 1)) * int64(max(cpu.Cores, 1)) * int64(max(cpu.Threads, 1))
	guest := ptr.Deref(memory.Guest, *domain.Resources.Requests.Memory())

	// Without a request, KubeVirt by default reserves a tenth of each virtual CPU.
	milliCPUs := cmp.Or(domain.Resources.Requests.Cpu().MilliValue(), cpus*100)
	if cpu.DedicatedCPUPlacement {
		milliCPUs = cpus * 1000
	}
	if cpu.IsolateEmulatorThread {
		milliCPUs += 1000
	}
	demand := corev1.ResourceList{
		corev1.ResourceCPU: *resource.NewMilliQuantity(milliCPUs, resource.DecimalSI), corev1.ResourcePods: one(),
	}

	reserved := cmp.Or(domain.Resources.Requests.Memory().Value(), guest.Value())
	overhead := reserved/512 + (280+8*cpus)*mebibyte
	if pages := memory.Hugepages; pages != nil {
		inPages := min(reserved, guest.Value())
		demand[corev1.ResourceName(corev1.ResourceHugePagesPrefix+pages.PageSize)], reserved = size(inPages), reserved-inPages
	}
	devices := deviceNames(instance)
	for _, name := range devices {
		demand = quota.Add(demand, corev1.ResourceList{corev1.ResourceName(name): one()})
	}
	if len(devices) > 0 {
		overhead += 1024 * mebibyte
	}
	if !domain.Resources.OvercommitGuestOverhead {
		reserved += overhead
	}
	demand[corev1.ResourceMemory] = size(reserved)
	return demand
}

// deviceNames has one entry per device.
func deviceNames(instance *kubevirtv1.VirtualMachineInstanceSpec) (names []string) {
	for _, gpu := range instance.Domain.Devices.GPUs {
		names = append(names, gpu.DeviceName)
	}
	for _, device := range instance.Domain.Devices.HostDevices {
		names = append(names, device.DeviceName)
	}
	return names
}

func one() resource.Quantity { return *resource.NewQuantity(1, resource.DecimalSI) }

func size(bytes int64) resource.Quantity { return *resource.NewQuantity(bytes, resource.BinarySI) }

// timesFitting returns how often demand fits into free, and the resource that runs out first.
func timesFitting(demand, free corev1.ResourceList) (times int64, scarce corev1.ResourceName) {
	times = math.MaxInt32
	for _, name := range slices.Sorted(maps.Keys(demand)) {
		each, left := demand[name], free[name]
		if each.Sign() <= 0 {
			continue
		}
		if fits := int64(min(max(left.AsApproximateFloat64()/each.AsApproximateFloat64()+1e-9, 0), math.MaxInt32)); fits < times {
			times, scarce = fits, name
		}
	}
	return times, scarce
}

// take returns free without demand taken so many times.
func take(free, demand corev1.ResourceList, times int64) corev1.ResourceList {
	total := demand.DeepCopy()
	for name, amount := range total {
		amount.Mul(times)
		total[name] = amount
	}
	return quota.Subtract(free, total)
}
