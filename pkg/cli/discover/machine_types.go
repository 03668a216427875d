package discover

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	instancetypev1beta1 "kubevirt.io/api/instancetype/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// The least that a node needs beside what Gardener reserves and runs on it.
const leastCPUs, leastMemory = 2, 4 << 30

// addMachineTypes offers some plain sizes, one per kind of GPU, and the instancetypes, as far as a host can run them.
func (d *draft) addMachineTypes() {
	for _, architecture := range d.architectures() {
		suffix := strings.TrimSuffix("-"+architecture, "-"+v1beta1constants.ArchitectureAMD64)
		for cpus := int64(leastCPUs); cpus <= 16; cpus *= 2 {
			d.offer(machineType(fmt.Sprint("standard-", cpus, suffix), cpus, cpus*2<<30, 0, architecture),
				v1alpha1.MachineType{}, nil)
		}
		for _, device := range d.gpus() {
			name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(path.Base(device)), "-"), "-")
			d.offer(machineType(naming.Name("gpu", name+suffix), 8, 32<<30, 1, architecture), v1alpha1.MachineType{
				GPUs: []v1alpha1.HostDevice{{DeviceName: device}}, Hosts: d.hostsWith(device),
			}, nil)
		}
	}
	var unfit []string
	for _, instancetype := range d.Instancetypes {
		spec := instancetype.Spec
		extension := v1alpha1.MachineType{Instancetype: &v1alpha1.KindReference{Name: instancetype.Name}}
		if len(spec.GPUs) > 0 {
			extension.Hosts = d.hostsWith(spec.GPUs[0].DeviceName)
		}
		if spec.CPU.Guest < leastCPUs || spec.Memory.Guest.CmpInt64(leastMemory) < 0 ||
			!slices.ContainsFunc(d.architectures(), func(architecture string) bool {
				return d.offer(machineType(instancetype.Name, int64(spec.CPU.Guest),
					spec.Memory.Guest.Value(), len(spec.GPUs), architecture),
					extension, &spec)
			}) {
			unfit = append(unfit, instancetype.Name)
		}
	}
	if len(unfit) > 0 {
		d.note("these instancetypes are left out, as they are too small for a node or no host can run them: %s",
			strings.Join(unfit, ", "))
	}
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func machineType(name string, cpus, memory int64, gpus int, architecture string) gardencorev1beta1.MachineType {
	return gardencorev1beta1.MachineType{
		Name: name, Architecture: &architecture, CPU: *resource.NewQuantity(cpus, resource.DecimalSI),
		Memory: *resource.NewQuantity(memory, resource.BinarySI), GPU: *resource.NewQuantity(int64(gpus), resource.DecimalSI),
	}
}

// offer adds a machine type that some zone can run, and makes it unavailable in the others.
func (d *draft) offer(
	offered gardencorev1beta1.MachineType, extension v1alpha1.MachineType,
	instancetype *instancetypev1beta1.VirtualMachineInstancetypeSpec,
) bool {
	extension.Name = offered.Name
	pool := shootpkg.NewProfile(
		&gardencorev1beta1.CloudProfileSpec{MachineTypes: []gardencorev1beta1.MachineType{offered}},
		&v1alpha1.CloudProfileConfig{MachineTypes: []v1alpha1.MachineType{extension}},
	).BarePool(offered.Name)
	if pool == nil ||
		slices.ContainsFunc(d.spec.MachineTypes, func(t gardencorev1beta1.MachineType) bool { return t.Name == offered.Name }) {
		return false
	}
	var without []*gardencorev1beta1.AvailabilityZone
	var runs bool
	for _, region := range d.spec.Regions {
		for i, zone := range region.Zones {
			instance := &desiredpool.VMTemplate(&shootpkg.Shoot{Region: region.Name}, pool, zone.Name).Template.Spec
			if instancetype != nil {
				capacity.ApplyInstancetype(instance, *instancetype)
			}
			if capacity.Obstacle(d.hosts, instance) == "" {
				runs = true
			} else {
				without = append(without, &region.Zones[i])
			}
		}
	}
	if !runs {
		return false
	}
	for _, zone := range without {
		zone.UnavailableMachineTypes = append(zone.UnavailableMachineTypes, offered.Name)
	}
	d.spec.MachineTypes = append(d.spec.MachineTypes, offered)
	if extension.Instancetype != nil || extension.GPUs != nil {
		d.config.MachineTypes = append(d.config.MachineTypes, extension)
	}
	return true
}

// gpuName matches the resources of NVIDIA's and AMD's devices, and containerGPU those of them that are for containers.
var gpuName, containerGPU = regexp.MustCompile(`^(nvidia|amd)\.com/`), regexp.MustCompile(`/(gpu|mig-)`)

// gpus returns the devices that KubeVirt permits and that seem to be GPUs. Without such a list, it permits all.
func (d *draft) gpus() []string {
	found := sets.New[string]()
	var permitted *kubevirtv1.PermittedHostDevices
	for _, installation := range d.KubeVirts {
		permitted = installation.Spec.Configuration.PermittedHostDevices
	}
	if permitted == nil {
		for _, host := range d.hosts {
			for name := range host.Status.Allocatable {
				if gpuName.MatchString(string(name)) && !containerGPU.MatchString(string(name)) {
					found.Insert(string(name))
				}
			}
		}
		return sets.List(found)
	}
	for _, device := range permitted.MediatedDevices {
		found.Insert(device.ResourceName)
	}
	for _, device := range permitted.PciHostDevices {
		vendor, _, _ := strings.Cut(strings.ToLower(device.PCIVendorSelector), ":")
		if vendor == "10de" || vendor == "1002" { // NVIDIA and AMD
			found.Insert(device.ResourceName)
		}
	}
	return sets.List(found)
}

// hostsWith tolerates the taints of the least tainted host that has a device, and so no more than it must.
func (d *draft) hostsWith(device string) *v1alpha1.Hosts {
	having := slices.DeleteFunc(slices.Clone(d.hosts), func(host *capacity.Host) bool {
		return host.Status.Allocatable.Name(corev1.ResourceName(device), resource.DecimalSI).IsZero()
	})
	if len(having) == 0 {
		return nil
	}
	var tolerations []corev1.Toleration
	for _, taint := range slices.MinFunc(having, func(a, b *capacity.Host) int {
		return len(a.Spec.Taints) - len(b.Spec.Taints)
	}).Spec.Taints {
		tolerations = append(tolerations,
			corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpEqual, Value: taint.Value, Effect: taint.Effect})
	}
	if tolerations == nil {
		return nil
	}
	return &v1alpha1.Hosts{Tolerations: tolerations}
}
