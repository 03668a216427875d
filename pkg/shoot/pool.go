package shoot

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	extensionsworker "github.com/gardener/gardener/extensions/pkg/controller/worker"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// Pool is a worker pool with every reference into the CloudProfile looked up.
type Pool struct {
	extensionsv1alpha1.WorkerPool

	// Config is never nil.
	Config *v1alpha1.WorkerConfig
	Type   MachineType
	Image  v1alpha1.MachineImage
	// Disks starts with the root disk. The others follow by name, as their order in the Shoot means nothing.
	Disks []Disk
	// RootDiskIsBound says that only the hosts of one zone, or one host, reach the root disk's storage.
	RootDiskIsBound bool
}

// SmallestVolume is the least size, in bytes, that CDI accepts.
const SmallestVolume = 1 << 20

// Disk is a root or data volume.
type Disk struct {
	Name string
	// StorageClass is empty for the provider's default class.
	StorageClass string
	Size         resource.Quantity
}

// WorkersPath is where a Shoot has its pools. Findings use the Shoot's paths everywhere, as that is what users edit.
func WorkersPath() *field.Path {
	return field.NewPath("spec", "provider", "workers")
}

// ResolvePool decodes a pool's config and looks up its machine type, image and volume types.
// It returns a pool beside findings if it can, so that they do not hide later ones; nil without a machine type.
func ResolvePool(spec extensionsv1alpha1.WorkerPool, profile Profile, path *field.Path) (*Pool, field.ErrorList) {
	config, errs := decode.Config[v1alpha1.WorkerConfig](spec.ProviderConfig, path.Child("providerConfig"))
	pool := &Pool{WorkerPool: spec, Config: config}

	var ok bool
	if pool.Type, ok = profile.MachineType(spec.MachineType); !ok {
		return nil, append(errs,
			field.Invalid(path.Child("machine", "type"), spec.MachineType, "is not a machine type of the CloudProfile"))
	}
	if profile.IsOutOfRange(spec.MachineType) {
		return nil, append(errs,
			field.Invalid(path.Child("machine", "type"), spec.MachineType, "has a quantity above 8Pi in the CloudProfile"))
	}
	if pool.Image, ok = profile.Image(spec.MachineImage.Name,
		spec.MachineImage.Version, pool.Type.Capabilities, pool.Type.Arch); !ok {
		errs = append(errs, field.Invalid(path.Child("machine", "image"), spec.MachineImage.Name+" "+spec.MachineImage.Version,
			fmt.Sprintf("has no source for the %s machine type %q in the CloudProfile's providerConfig.machineImages; "+
				"choose another, or have one added", pool.Type.Arch, pool.Type.Name)))
	}

	if profile.outOfRange.Has(entry{spec.MachineImage.Name, spec.MachineImage.Version}) {
		pool.Image.Size = nil
		errs = append(errs,
			field.Invalid(path.Child("machine", "image"), spec.MachineImage.Name, "has a size above 8Pi in the CloudProfile"))
	}
	var data []Disk
	for i, volume := range spec.DataVolumes {
		disk, diskErrs := pool.resolveDisk(volume, profile, path.Child("dataVolumes").Index(i))
		data, errs = append(data, disk), append(errs, diskErrs...)
	}
	slices.SortStableFunc(data, func(a, b Disk) int { return cmp.Compare(a.Name, b.Name) })
	root, rootErrs := pool.resolveRootDisk(profile, path.Child("volume"))
	pool.Disks = append([]Disk{root}, data...)
	_, pool.RootDiskIsBound = profile.BoundClasses()[root.StorageClass]
	return pool, append(errs, rootErrs...)
}

func (p *Pool) resolveRootDisk(profile Profile, path *field.Path) (Disk, field.ErrorList) {
	storage := p.Type.Storage
	switch {
	case p.Volume != nil:
		volume := extensionsv1alpha1.DataVolume{
			Name: naming.RootDisk, Type: p.Volume.Type, Size: p.Volume.Size, Encrypted: p.Volume.Encrypted,
		}
		if volume.Type == nil && storage != nil {
			volume.Type = &storage.Type
		}
		return p.resolveDisk(volume, profile, path)
	case storage != nil && storage.StorageSize != nil:
		return Disk{Name: naming.RootDisk, StorageClass: storage.Class, Size: Bytes(*storage.StorageSize)}, nil
	}
	return Disk{Name: naming.RootDisk}, field.ErrorList{
		field.Required(path, fmt.Sprintf("machine type %q has no storage size of its own", p.Type.Name)),
	}
}

func (p *Pool) resolveDisk(volume extensionsv1alpha1.DataVolume, profile Profile, path *field.Path) (Disk, field.ErrorList) {
	var errs field.ErrorList
	disk := Disk{Name: volume.Name}

	if size, err := bounded.ParseQuantity(volume.Size); err != nil || size.CmpInt64(SmallestVolume) < 0 {
		errs = append(errs,
			field.Invalid(path.Child("size"), volume.Size, "must be a size of at least 1Mi, such as 40Gi, and at most 8Pi"))
	} else {
		disk.Size = Bytes(size)
	}
	if volume.Type != nil {
		var ok bool
		if storage := p.Type.Storage; storage != nil && storage.Type == *volume.Type {
			disk.StorageClass = storage.Class
		} else if disk.StorageClass, ok = profile.StorageClass(*volume.Type); !ok {
			errs = append(errs, field.Invalid(path.Child("type"), *volume.Type, "is not a volume type of the CloudProfile"))
		}
	}
	if ptr.Deref(volume.Encrypted, false) {
		errs = append(errs, field.Forbidden(path.Child("encrypted"),
			"KubeVirt cannot promise encryption; remove this, and choose a volume type whose storage encrypts"))
	}
	return disk, errs
}

// Bytes gives equal amounts one spelling, whatever unit they came in.
func Bytes(amount resource.Quantity) resource.Quantity {
	return *resource.NewQuantity(amount.Value(), resource.BinarySI)
}

// RolloutBounds returns the share of maxSurge and maxUnavailable that falls to one of so many zones.
func (p *Pool) RolloutBounds(index, count int32) (surge, unavailable intstr.IntOrString) {
	surge = extensionsworker.DistributePositiveIntOrPercent(index, p.MaxSurge, count, p.Maximum)
	unavailable = extensionsworker.DistributePositiveIntOrPercent(index, p.MaxUnavailable, count, p.Minimum)
	// A zone whose share of both is nothing would be rolled by taking a node away first, against the pool's wish.
	if isNone(surge) && !isNone(p.MaxSurge) && isNone(p.MaxUnavailable) {
		surge = intstr.FromInt32(1)
	}
	return surge, unavailable
}

// isNone recognises both 0 and 0%.
func isNone(bound intstr.IntOrString) bool {
	count, _ := intstr.GetScaledValueFromIntOrPercent(&bound, 100, true)
	return count == 0
}

// HasRolloutBounds reports whether maxSurge and maxUnavailable can be read. Gardener's distribution panics on others.
func HasRolloutBounds(spec extensionsv1alpha1.WorkerPool) bool {
	_, surgeErr := intstr.GetScaledValueFromIntOrPercent(&spec.MaxSurge, 0, true)
	_, unavailableErr := intstr.GetScaledValueFromIntOrPercent(&spec.MaxUnavailable, 0, true)
	return surgeErr == nil && unavailableErr == nil
}

// Peak returns the most VMs that the pool has during a rollout. Each zone surges, and rounds up, on its own.
func (p *Pool) Peak() int64 {
	peak, zones := int64(p.Maximum), int32(max(len(p.Zones), 1)) //nolint:gosec // a Shoot cannot hold 2³¹ zones
	if !HasRolloutBounds(p.WorkerPool) {
		return peak // validation reports it
	}
	for index := range zones {
		bound, _ := p.RolloutBounds(index, zones)
		surge, _ := intstr.GetScaledValueFromIntOrPercent(&bound,
			int(extensionsworker.DistributeOverZones(index, p.Maximum, zones)), true)
		peak += int64(surge)
	}
	return peak
}

// HasTopology reports whether a CPU config replaces the machine type's number of CPUs.
func HasTopology(cpu *kubevirtv1.CPU) bool {
	return cpu != nil && cpu.Sockets|cpu.Cores|cpu.Threads != 0
}

// Topology returns the sockets, cores and threads that the guest sees.
func (p *Pool) Topology() (sockets, cores, threads uint32) {
	if cpu := p.Config.CPU; HasTopology(cpu) {
		return max(cpu.Sockets, 1), max(cpu.Cores, 1), max(cpu.Threads, 1)
	}
	return 1, uint32(min(max(p.Type.CPU.Value(), 1), math.MaxInt32)), 1
}

// GuestCPUs returns the number of CPUs that the guest sees, or MaxInt32 if that is less.
func (p *Pool) GuestCPUs() int64 {
	sockets, cores, threads := p.Topology()
	count := int64(1)
	for _, factor := range []uint32{sockets, cores, threads} {
		count = min(count*int64(factor), math.MaxInt32)
	}
	return count
}

// GuestMemory returns the memory that the guest sees.
func (p *Pool) GuestMemory() resource.Quantity {
	if memory := p.Config.Memory; memory != nil && memory.Guest != nil {
		return Bytes(*memory.Guest)
	}
	return Bytes(p.Type.Memory)
}

// Placement returns the pool's placement, with its defaults.
func (p *Pool) Placement() v1alpha1.Placement {
	given := ptr.Deref(p.Config.Placement, v1alpha1.Placement{})
	return v1alpha1.Placement{
		Spread: cmp.Or(given.Spread, v1alpha1.SpreadPreferred), TopologyKey: cmp.Or(given.TopologyKey, corev1.LabelHostname),
	}
}

// BarePool returns a pool of a machine type that has no settings, image or storage of its own; nil for an unknown type.
func (p Profile) BarePool(machineType string) *Pool {
	pool, _ := ResolvePool(extensionsv1alpha1.WorkerPool{Name: machineType, MachineType: machineType, Zones: []string{""}},
		p, nil)
	return pool
}
