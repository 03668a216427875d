package validation

import (
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

func (f *findings) cpu(pool *shootpkg.Pool, path *field.Path) {
	cpu := pool.Config.CPU
	if cpu == nil {
		return
	}
	sockets, _, _ := pool.Topology()
	ceiling := pool.Type.Ceiling()
	sized := !pool.Type.HasInstancetype()
	if !sized && pool.Type.Extension.Preference == nil {
		sockets = uint32(pool.GuestCPUs()) //nolint:gosec // at most MaxInt32; KubeVirt gives an instancetype's CPUs a socket each
	}
	f.forbiddenIf(!sized && shootpkg.HasTopology(cpu), path,
		"sockets, cores and threads come from the instancetype of machine type "+pool.Type.Name)
	f.invalidIf(sized && pool.GuestCPUs() > max(ceiling.Cpu().Value(), 1), path, pool.GuestCPUs(),
		fmt.Sprintf("sockets × cores × threads must not exceed the %s CPUs that machine type %q allows",
			ceiling.Cpu(), pool.Type.Name))
	f.invalidIf(cpu.MaxSockets != 0 && (cpu.MaxSockets < sockets ||
		cpu.MaxSockets > math.MaxInt32), path.Child("maxSockets"), int64(cpu.MaxSockets),
		fmt.Sprintf("must be between sockets (%d) and %d", sockets, math.MaxInt32))
	// Hosts are chosen by labels with these names in them.
	f.invalidIf(cpu.Model != "" && len(k8svalidation.IsQualifiedName(kubevirtv1.CPUModelLabel+cpu.Model)) > 0,
		path.Child("model"), cpu.Model,
		"must be a CPU model as libvirt names it, such as Skylake-Server")
	features := sets.New[string]()
	for i, feature := range cpu.Features {
		at := path.Child("features").Index(i)
		f.invalidIf(len(k8svalidation.IsQualifiedName(kubevirtv1.CPUFeatureLabel+feature.Name)) > 0,
			at.Child("name"), feature.Name, "must be a CPU feature as libvirt names it, such as pcid")
		f.unique(features, at.Child("name"), feature.Name)
		oneOf(f, at.Child("policy"), feature.Policy, "force", "require", "optional", "disable", "forbid")
	}
	// An instancetype may supply what these rules ask for.
	if sized {
		f.pinning(pool, path)
	}
}

func (f *findings) pinning(pool *shootpkg.Pool, path *field.Path) {
	cpu := pool.Config.CPU
	passesNUMA := passesNUMA(cpu)
	if cpu.DedicatedCPUPlacement {
		f.dedicatedCPUs(pool, path)
	} else {
		const detail = "needs dedicatedCpuPlacement: true"
		f.forbiddenIf(cpu.IsolateEmulatorThread, path.Child("isolateEmulatorThread"), detail)
		f.forbiddenIf(passesNUMA, path.Child("numa", "guestMappingPassthrough"), detail)
		f.forbiddenIf(cpu.Realtime != nil, path.Child("realtime"), detail)
	}
	hasHugePages := pool.Config.Memory != nil && pool.Config.Memory.Hugepages != nil
	f.forbiddenIf(passesNUMA && !hasHugePages, path.Child("numa", "guestMappingPassthrough"), "needs memory.hugepages")
	f.forbiddenIf(cpu.Realtime != nil && !passesNUMA, path.Child("realtime"), "needs numa.guestMappingPassthrough")
}

func passesNUMA(cpu *kubevirtv1.CPU) bool {
	return cpu != nil && cpu.NUMA != nil && cpu.NUMA.GuestMappingPassthrough != nil
}

func (f *findings) dedicatedCPUs(pool *shootpkg.Pool, path *field.Path) {
	at, requests, limits := path.Child("dedicatedCpuPlacement"), pool.Type.Requests(), pool.Type.Limits()
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		request := requests[name]
		limit, limited := limits[name]
		f.forbiddenIf(limited && !limit.Equal(request), at, fmt.Sprintf(
			"needs a machine type whose %s request equals its limit, but %q has %s and %s",
			name, pool.Type.Name, &request, &limit))
	}
	request := requests.Cpu()
	if request.MilliValue()%1000 != 0 {
		f.add(field.Forbidden(at, fmt.Sprintf("needs whole CPUs, but machine type %q reserves %s", pool.Type.Name, request)))
	} else {
		f.invalidIf(pool.GuestCPUs() != request.Value(), path, pool.GuestCPUs(), fmt.Sprintf(
			"with dedicatedCpuPlacement, sockets × cores × threads must equal the %s CPUs that machine type %q reserves",
			request, pool.Type.Name))
	}
	_, _, threads := pool.Topology()
	f.invalidIf(threads > 2 || threads > 1 && pool.Type.IsARM(), path.Child("threads"),
		int64(threads), "with dedicatedCpuPlacement, must be at most 2, and 1 on arm64")
}

func (f *findings) memory(pool *shootpkg.Pool, path *field.Path) {
	memory := pool.Config.Memory
	if memory == nil {
		return
	}
	if guest := memory.Guest; guest != nil && pool.Type.HasInstancetype() {
		f.add(field.Forbidden(path.Child("guest"), "comes from the instancetype of machine type "+pool.Type.Name))
	} else if guest != nil {
		ceiling := pool.Type.Ceiling()
		f.invalidIf(guest.CmpInt64(minMemory) < 0, path.Child("guest"), guest.String(), tooLittleMemory)
		f.invalidIf(guest.Cmp(*ceiling.Memory()) > 0, path.Child("guest"), guest.String(),
			fmt.Sprintf("must not exceed the %s that machine type %q allows", ceiling.Memory(), pool.Type.Name))
	}
	if memory.Hugepages != nil {
		f.hugePages(pool, path)
	}
	if memory.MaxGuest != nil {
		f.memoryHotplug(pool, path.Child("maxGuest"))
	}
}

const (
	// minMemory is below what any node boots with. A bare number is in bytes, and was meant in a larger unit.
	minMemory       = 256 << 20
	tooLittleMemory = "must be at least 256Mi; is the unit missing, as in 8Gi?"
	// minRequest is the least that KubeVirt lets a VM request.
	minRequest      = 1_000_000
	tooSmallRequest = "must be at least 1M; is the unit missing, as in 8Gi?"
)

func (f *findings) hugePages(pool *shootpkg.Pool, path *field.Path) {
	at, text := path.Child("hugepages", "pageSize"), pool.Config.Memory.Hugepages.PageSize
	page, err := bounded.ParseQuantity(text)
	if err != nil || page.Value() <= 0 {
		f.add(field.Invalid(at, text, "must be a page size, such as 2Mi or 1Gi"))
		return
	}
	requests, guest := pool.Type.Requests(), pool.GuestMemory()
	request := requests.Memory()
	f.invalidIf(request.Value() < page.Value() || request.Value()%page.Value() != 0, at, text,
		fmt.Sprintf("must divide the %s that machine type %q reserves", request, pool.Type.Name))
	f.invalidIf(guest.Cmp(*request) < 0 && guest.Value()%page.Value() != 0,
		path.Child("guest"), guest.String(), "must be a multiple of the page size "+text)
	f.invalidIf(guest.Cmp(*request) > 0, path.Child("guest"), guest.String(),
		fmt.Sprintf("with hugepages, must not exceed the %s that machine type %q reserves", request, pool.Type.Name))
}

// memoryHotplug holds the rules of KubeVirt's default rollout strategy, LiveUpdate.
func (f *findings) memoryHotplug(pool *shootpkg.Pool, path *field.Path) {
	const smallestGuest = 1 << 30
	config, guest := pool.Config, pool.GuestMemory()
	maxGuest := config.Memory.MaxGuest
	f.forbiddenIf(passesNUMA(config.CPU) || config.CPU != nil && config.CPU.Realtime != nil,
		path, "cannot be combined with cpu.realtime or cpu.numa.guestMappingPassthrough")
	f.forbiddenIf(config.LaunchSecurity != nil || pool.Type.IsARM(), path, "is possible neither with launchSecurity nor on arm64")
	f.forbiddenIf(guest.CmpInt64(smallestGuest) < 0, path, "needs a guest of at least 1Gi")
	f.invalidIf(maxGuest.Cmp(guest) < 0, path, maxGuest.String(), fmt.Sprintf("must be at least the guest's %s", &guest))

	block := resource.MustParse("2Mi")
	if pages := config.Memory.Hugepages; pages != nil {
		if page, err := bounded.ParseQuantity(pages.PageSize); err == nil && page.CmpInt64(1<<30) == 0 {
			block = page
		}
	}
	f.invalidIf(maxGuest.Value()%block.Value() != 0 || guest.Value()%block.Value() != 0, path, maxGuest.String(),
		fmt.Sprintf("this and the guest's %s must be multiples of %s", &guest, &block))
}

// pinnedMemoryWarnings is for overcommitted memory: a device that is passed through needs all of the guest's in the host's RAM.
func pinnedMemoryWarnings(pool *shootpkg.Pool, networks []v1alpha1.NetworkStatus, path *field.Path) field.ErrorList {
	hasDevices := len(pool.Type.Extension.GPUs)+len(pool.Type.Extension.HostDevices) > 0 ||
		slices.ContainsFunc(networks, func(network v1alpha1.NetworkStatus) bool { return network.Binding == v1alpha1.BindingSRIOV })
	requests, guest := pool.Type.Requests(), pool.GuestMemory()
	if !hasDevices || guest.Cmp(*requests.Memory()) <= 0 {
		return nil
	}
	return field.ErrorList{field.Forbidden(path.Child("machine", "type"), fmt.Sprintf(
		"a passed-through device pins all %s of the guest's memory, but the VM reserves %s, so its host can run out of memory; "+
			"use a machine type that reserves all of it", &guest, requests.Memory()))}
}
