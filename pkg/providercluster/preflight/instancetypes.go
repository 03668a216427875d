package preflight

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	instancetypev1beta1 "kubevirt.io/api/instancetype/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

func (s *checker) checkInstancetype(ctx context.Context, pool *shootpkg.Pool, path *field.Path) {
	const check = "instancetype"
	reference := pool.Type.Extension.Instancetype
	if reference == nil {
		return
	}
	key, object, spec := instancetypeTarget(reference.Kind, s.api.Namespace(), reference.Name)
	if !s.need(ctx, Error, check, path, "instancetype", key, object) {
		return
	}
	s.instancetypes[pool.Name] = *spec

	machineType := pool.Type
	gpusDiffer := len(machineType.Extension.GPUs) == 0 && machineType.GPU.CmpInt64(int64(len(spec.GPUs))) != 0
	if machineType.CPU.CmpInt64(int64(spec.CPU.Guest)) != 0 || !machineType.Memory.Equal(spec.Memory.Guest) || gpusDiffer {
		s.report(Warning, check, path, "make them equal in the CloudProfile: the autoscaler goes by the machine type",
			"instancetype %s has %d CPUs, %s and %d GPUs, but machine type %s has %s, %s and %s",
			reference.Name, spec.CPU.Guest, &spec.Memory.Guest, len(spec.GPUs),
			machineType.Name, &machineType.CPU, &machineType.Memory, &machineType.GPU)
	}
	if both := setByBoth(desiredpool.VMTemplate(s.Resolved, pool, "").Template.Spec, *spec); len(both) > 0 {
		s.report(Error, check, path, "set each in one place only",
			"KubeVirt refuses a VM that sets what its instancetype %s sets too: %s", reference.Name, strings.Join(both, ", "))
	}
}

// instancetypeTarget returns where an instancetype of either kind is, what to read it into, and where its spec will be.
func instancetypeTarget(kind, namespace, name string) (client.ObjectKey, client.Object, *instancetypev1beta1.VirtualMachineInstancetypeSpec) {
	// KubeVirt takes the kind in any case, and in the plural.
	if strings.EqualFold(strings.TrimSuffix(kind, "s"), naming.KindInstancetype) {
		object := &instancetypev1beta1.VirtualMachineInstancetype{}
		return client.ObjectKey{Namespace: namespace, Name: name}, object, &object.Spec
	}
	object := &instancetypev1beta1.VirtualMachineClusterInstancetype{}
	return client.ObjectKey{Name: name}, object, &object.Spec
}

// setByBoth returns KubeVirt's conflicts that depend on the instancetype's content. Equal values conflict too.
func setByBoth(
	instance kubevirtv1.VirtualMachineInstanceSpec, instancetype instancetypev1beta1.VirtualMachineInstancetypeSpec,
) []string {
	domain := instance.Domain
	cpu, memory := ptr.Deref(domain.CPU, kubevirtv1.CPU{}), ptr.Deref(domain.Memory, kubevirtv1.Memory{})
	conflicts := map[string]bool{
		"cpu.model":                 cpu.Model != "" && instancetype.CPU.Model != nil,
		"cpu.dedicatedCpuPlacement": cpu.DedicatedCPUPlacement && instancetype.CPU.DedicatedCPUPlacement != nil,
		"cpu.isolateEmulatorThread": cpu.IsolateEmulatorThread && instancetype.CPU.IsolateEmulatorThread != nil,
		"cpu.numa":                  cpu.NUMA != nil && instancetype.CPU.NUMA != nil,
		"cpu.realtime":              cpu.Realtime != nil && instancetype.CPU.Realtime != nil,
		"memory.hugepages":          memory.Hugepages != nil && instancetype.Memory.Hugepages != nil,
		"memory.maxGuest":           memory.MaxGuest != nil && instancetype.Memory.MaxGuest != nil,
		"ioThreadsPolicy":           domain.IOThreadsPolicy != nil && instancetype.IOThreadsPolicy != nil,
		"launchSecurity":            domain.LaunchSecurity != nil && instancetype.LaunchSecurity != nil,
		"hosts.nodeSelector":        instance.NodeSelector != nil && instancetype.NodeSelector != nil,
		"gpus":                      len(domain.Devices.GPUs) > 0 && len(instancetype.GPUs) > 0,
		"hostDevices":               len(domain.Devices.HostDevices) > 0 && len(instancetype.HostDevices) > 0,
	}
	maps.DeleteFunc(conflicts, func(_ string, conflict bool) bool { return !conflict })
	return slices.Sorted(maps.Keys(conflicts))
}

func (s *checker) checkPreference(ctx context.Context, pool *shootpkg.Pool, path *field.Path) {
	const check = "preference"
	reference := pool.Type.Extension.Preference
	if reference == nil {
		return
	}
	global, inNamespace := &instancetypev1beta1.VirtualMachineClusterPreference{}, &instancetypev1beta1.VirtualMachinePreference{}
	key, object, spec := client.ObjectKey{Name: reference.Name}, client.Object(global), &global.Spec
	if reference.Kind == naming.KindPreference {
		key.Namespace, object, spec = s.api.Namespace(), inNamespace, &inNamespace.Spec
	}
	if !s.need(ctx, Error, check, path, "preference", key, object) || spec.Requirements == nil {
		return
	}

	domain := s.instanceSpec(pool, "").Domain
	if required := spec.Requirements.Memory; required != nil && domain.Memory.Guest.Cmp(required.Guest) < 0 {
		s.report(Error, check, path, "use a larger machine type", "preference %s requires %s of memory, but the guest has %s",
			reference.Name, &required.Guest, domain.Memory.Guest)
	}
	if required := spec.Requirements.CPU; required != nil {
		// Without an instancetype, KubeVirt counts only the preferred part of the topology.
		cpu, topology := domain.CPU, ptr.Deref(ptr.Deref(spec.CPU, instancetypev1beta1.CPUPreferences{}).PreferredCPUTopology,
			instancetypev1beta1.Sockets)
		unit := strings.ToLower(strings.TrimPrefix(string(topology), "prefer"))
		count, single := map[string]uint32{"sockets": cpu.Sockets, "cores": cpu.Cores, "threads": cpu.Threads}[unit]
		if !single || pool.Type.HasInstancetype() {
			unit, count = "CPUs", cpu.Sockets*cpu.Cores*cpu.Threads
		}
		if count < required.Guest {
			s.report(Error, check, path, "set the topology in the pool's providerConfig.cpu, or use a larger machine type",
				"preference %s requires %d %s, but the guest has %d", reference.Name, required.Guest, unit, count)
		}
	}
}

// instanceSpec returns what a pool's VMs run as: their template with the instancetype applied.
// Where that could not be read, the machine type's size stands in.
func (s *checker) instanceSpec(pool *shootpkg.Pool, zone string) *kubevirtv1.VirtualMachineInstanceSpec {
	instance := desiredpool.VMTemplate(s.Resolved, pool, zone).Template.Spec.DeepCopy()
	if pool.Type.HasInstancetype() {
		instancetype, found := s.instancetypes[pool.Name]
		if !found {
			_, instancetype.CPU.Guest, _ = pool.Topology()
			instancetype.Memory.Guest = pool.Type.Memory
		}
		capacity.ApplyInstancetype(instance, instancetype)
	}
	return instance
}
