package validation

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

var (
	pciAddressPattern = regexp.MustCompile(`^[\da-fA-F]{4}:[\da-fA-F]{2}:[\da-fA-F]{2}\.[0-7]$`)
	serialPattern     = regexp.MustCompile(`^[\w.+-]{0,256}$`)
)

func (f *findings) devices(pool *shootpkg.Pool, shoot *shootpkg.Shoot, path *field.Path) {
	devices := pool.Config.Devices
	if devices == nil {
		return
	}
	one, other := devices.NetworkInterfaceMultiqueue, devices.NetworkInterfaceMultiQueue
	f.forbiddenIf(one != nil && other != nil && *one != *other, path.Child("networkInterfaceMultiQueue"),
		"contradicts networkInterfaceMultiqueue; keep one of them")

	if f.tooMany(path.Child("disks"), len(devices.Disks), MaxDataVolumes+1) {
		return
	}
	names, addresses := sets.New[string](), sets.New[string]()
	for i, disk := range devices.Disks {
		at := path.Child("disks").Index(i)
		f.unique(names, at.Child("name"), disk.Name)
		f.invalidIf(!slices.ContainsFunc(pool.Disks, func(volume shootpkg.Disk) bool { return volume.Name == disk.Name }),
			at.Child("name"), disk.Name,
			fmt.Sprintf("must be %q or the name of one of the pool's dataVolumes", naming.RootDisk))
		f.disk(disk, at)
		if disk.Disk != nil && disk.Disk.PciAddress != "" {
			f.unique(addresses, at.Child("disk", "pciAddress"), strings.ToLower(disk.Disk.PciAddress))
			f.invalidIf(disk.Disk.PciAddress == naming.PodInterfacePCIAddress && shootnetworks.NodeNetwork(shoot.Networks) == nil,
				at.Child("disk", "pciAddress"), disk.Disk.PciAddress, "is taken by the interface on the pod network")
		}
	}
}

func (f *findings) ioThreads(pool *shootpkg.Pool, path *field.Path) {
	policy, at := pool.Config.IOThreadsPolicy, path.Child("ioThreads", "supplementalPoolThreadCount")
	oneOf(f, path.Child("ioThreadsPolicy"), policy,
		kubevirtv1.IOThreadsPolicyShared, kubevirtv1.IOThreadsPolicyAuto, kubevirtv1.IOThreadsPolicySupplementalPool)
	count := ptr.Deref(pool.Config.IOThreads, kubevirtv1.DiskIOThreads{}).SupplementalPoolThreadCount
	if count == nil {
		f.requiredIf(policy == kubevirtv1.IOThreadsPolicySupplementalPool, at, "the policy supplementalPool needs it")
		return
	}
	// KubeVirt would reserve CPUs for the threads, and start none.
	f.forbiddenIf(policy != kubevirtv1.IOThreadsPolicySupplementalPool, at, "needs ioThreadsPolicy: supplementalPool")
	f.invalidIf(*count < 1 || int64(*count) > pool.GuestCPUs(), at, int64(*count),
		fmt.Sprintf("must be between 1 and the guest's %d CPUs", pool.GuestCPUs()))
}

func (f *findings) disk(disk kubevirtv1.Disk, path *field.Path) {
	f.forbiddenIf(disk.BootOrder != nil && (disk.Name != naming.RootDisk || *disk.BootOrder != 1), path.Child("bootOrder"),
		"a node always boots from its root disk, whose bootOrder is 1")
	f.invalidIf(!serialPattern.MatchString(disk.Serial), path.Child("serial"),
		disk.Serial, "must be at most 256 letters, digits or characters of _.+-")
	oneOf(f, path.Child("cache"), disk.Cache, kubevirtv1.CacheNone, kubevirtv1.CacheWriteThrough, kubevirtv1.CacheWriteBack)
	oneOf(f, path.Child("io"), disk.IO, kubevirtv1.IONative, kubevirtv1.IOThreads)
	if policy := disk.ErrorPolicy; policy != nil {
		f.requiredIf(*policy == "", path.Child("errorPolicy"), "name a policy, or remove the field")
		oneOf(f, path.Child("errorPolicy"), *policy, kubevirtv1.DiskErrorPolicyStop, kubevirtv1.DiskErrorPolicyIgnore,
			kubevirtv1.DiskErrorPolicyReport, kubevirtv1.DiskErrorPolicyEnospace)
	}

	targets := 0
	for _, set := range []bool{disk.Disk != nil, disk.LUN != nil, disk.CDRom != nil} {
		if set {
			targets++
		}
	}
	if targets > 1 {
		f.add(field.Forbidden(path, "may have only one of disk, lun and cdrom"))
		return
	}

	disk = shootpkg.DefaultDisk(disk)
	target, bus := shootpkg.DiskTarget(&disk)
	busPath := path.Child(target, "bus")
	oneOf(f, busPath, *bus, kubevirtv1.DiskBusVirtio, kubevirtv1.DiskBusSCSI, kubevirtv1.DiskBusSATA, kubevirtv1.DiskBusUSB)
	f.invalidIf(disk.CDRom != nil && *bus == kubevirtv1.DiskBusVirtio, busPath, *bus, "a cdrom cannot be on this bus; use scsi")
	f.forbiddenIf(ptr.Deref(disk.DedicatedIOThread, false) && *bus != kubevirtv1.DiskBusVirtio,
		path.Child("dedicatedIOThread"), "needs the virtio bus")
	if disk.Disk != nil {
		f.forbiddenIf(ptr.Deref(disk.Shareable, false) && disk.Cache != "" &&
			disk.Cache != kubevirtv1.CacheNone, path.Child("shareable"), "needs cache: none")
		f.forbiddenIf(disk.Disk.ReadOnly && *bus == kubevirtv1.DiskBusSATA,
			path.Child("disk", "readonly"), "is not possible on the sata bus")
		if address := disk.Disk.PciAddress; address != "" {
			f.forbiddenIf(*bus != kubevirtv1.DiskBusVirtio, path.Child("disk", "pciAddress"), "needs the virtio bus")
			f.invalidIf(!pciAddressPattern.MatchString(address),
				path.Child("disk", "pciAddress"), address, "must look like 0000:02:00.0")
		}
	}
	if disk.BlockSize != nil && disk.BlockSize.Custom != nil {
		f.blockSize(*disk.BlockSize, *bus, path.Child("blockSize"))
	}
}

func (f *findings) blockSize(size kubevirtv1.BlockSize, bus kubevirtv1.DiskBus, path *field.Path) {
	const smallest, largest = 512, 2 << 20
	f.forbiddenIf(size.MatchVolume != nil && ptr.Deref(size.MatchVolume.Enabled, true),
		path.Child("matchVolume"), "cannot be combined with custom")

	path, custom := path.Child("custom"), size.Custom
	check := func(name string, value uint) {
		f.invalidIf(value < smallest || value > largest || value&(value-1) != 0, path.Child(name), value,
			fmt.Sprintf("must be a power of two from %d to %d", smallest, largest))
	}
	check("logical", custom.Logical)
	check("physical", custom.Physical)
	f.invalidIf(custom.Logical > custom.Physical, path.Child("logical"), custom.Logical, "must not exceed physical")
	f.invalidIf(bus == kubevirtv1.DiskBusSATA && custom.Logical != smallest,
		path.Child("logical"), custom.Logical, "must be 512 on the sata bus")
}
