// Package capacity models which hosts can run a VM, and what it takes of them and of a quota.
package capacity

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

// The launcher pod's second container, which keeps the serial console's log.
var (
	consoleRequests = corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("5m"), corev1.ResourceMemory: resource.MustParse("35M"),
	}
	consoleLimits = corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("15m"), corev1.ResourceMemory: resource.MustParse("60M"),
	}
)

// Demand estimates what the launcher pod of an instance requests. KubeVirt's overhead differs a little between
// versions and devices; this follows the main terms of v1.9.
func Demand(instance *kubevirtv1.VirtualMachineInstanceSpec) corev1.ResourceList {
	return withConsole(instance, computeRequests(instance), consoleRequests)
}

func withConsole(instance *kubevirtv1.VirtualMachineInstanceSpec, compute, console corev1.ResourceList) corev1.ResourceList {
	if !ptr.Deref(instance.Domain.Devices.LogSerialConsole, true) {
		return compute
	}
	return quota.Add(compute, console)
}

// busyThreads returns the guest's CPUs and its pool of IO threads, which KubeVirt counts alike.
func busyThreads(instance *kubevirtv1.VirtualMachineInstanceSpec) int64 {
	cpus, _ := GuestSize(instance)
	return cpus + int64(ptr.Deref(ptr.Deref(instance.Domain.IOThreads, kubevirtv1.DiskIOThreads{}).SupplementalPoolThreadCount, 0))
}

// Limits estimates the launcher pod's limits under a quota on them, where KubeVirt sets those that a VM leaves out.
func Limits(instance *kubevirtv1.VirtualMachineInstanceSpec) corev1.ResourceList {
	limits, given := computeRequests(instance), instance.Domain.Resources
	requested := limits.Memory().Value()
	_, guest := GuestSize(instance)
	if !ptr.Deref(instance.Domain.CPU, kubevirtv1.CPU{}).DedicatedCPUPlacement {
		limits[corev1.ResourceCPU] = *resource.NewMilliQuantity(cmp.Or(given.Limits.Cpu().MilliValue(), busyThreads(instance)*1000),
			resource.DecimalSI)
		limits[corev1.ResourceMemory] = size(2 * requested)
	}
	if limit := given.Limits.Memory().Value(); limit > 0 {
		overhead := max(requested-cmp.Or(given.Requests.Memory().Value(), guest.Value()), 0)
		limits[corev1.ResourceMemory] = size(limit + overhead)
	}
	return withConsole(instance, limits, consoleLimits)
}

// GuestSize returns the CPUs and the memory that a guest sees.
func GuestSize(instance *kubevirtv1.VirtualMachineInstanceSpec) (cpus int64, memory resource.Quantity) {
	domain := instance.Domain
	cpu := ptr.Deref(domain.CPU, kubevirtv1.CPU{})
	return int64(max(cpu.Sockets, 1)) * int64(max(cpu.Cores, 1)) * int64(max(cpu.Threads, 1)),
		ptr.Deref(ptr.Deref(domain.Memory, kubevirtv1.Memory{}).Guest, *domain.Resources.Requests.Memory())
}

// computeRequests are those of the container that runs the guest.
func computeRequests(instance *kubevirtv1.VirtualMachineInstanceSpec) corev1.ResourceList {
	domain := instance.Domain
	cpu, memory := ptr.Deref(domain.CPU, kubevirtv1.CPU{}), ptr.Deref(domain.Memory, kubevirtv1.Memory{})
	cpus, guest := GuestSize(instance)

	// Without a request, KubeVirt by default reserves a tenth of each virtual CPU.
	milliCPUs := cmp.Or(domain.Resources.Requests.Cpu().MilliValue(), busyThreads(instance)*100)
	if cpu.DedicatedCPUPlacement {
		milliCPUs = busyThreads(instance) * 1000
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
	devices := DeviceNames(instance)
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

// DeviceNames has one entry per device.
func DeviceNames(instance *kubevirtv1.VirtualMachineInstanceSpec) (names []string) {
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

// Take returns free without demand taken so many times.
func Take(free, demand corev1.ResourceList, times int64) corev1.ResourceList {
	total := demand.DeepCopy()
	for name, amount := range total {
		amount.Mul(times)
		total[name] = amount
	}
	return quota.Subtract(free, total)
}
