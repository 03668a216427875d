package guests

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// qemuCommand lays out a VM as KubeVirt and libvirt do. disks maps the name of each volume to its file.
func qemuCommand(launch Launch, disks map[string]string, guest *Guest) ([]string, error) {
	instance := launch.Instance
	domain := instance.Spec.Domain
	if bootloader := domain.Firmware.Bootloader; instance.Spec.Architecture != "amd64" ||
		bootloader != nil && bootloader.EFI != nil {
		return nil, errors.New("the landscape's real guests are amd64, and boot with BIOS")
	}
	command := []string{
		"qemu-system-x86_64", "-nodefaults", "-display", "none", "-no-shutdown",
		"-machine", "q35", "-uuid", string(domain.Firmware.UUID),
		// With a thread for each CPU, a kernel that patches its own code can panic. The model has no AVX, which is slow.
		"-accel", "tcg,thread=single", "-cpu", "Westmere",
		"-smp", fmt.Sprintf("sockets=%d,cores=%d,threads=%d", domain.CPU.Sockets, domain.CPU.Cores, domain.CPU.Threads),
		"-m", fmt.Sprint(domain.Memory.Guest.Value() >> 20),
		"-chardev", "file,id=console,append=on,path=" + guest.Console, "-serial", "chardev:console",
		"-monitor", "unix:" + filepath.Join(guest.dir, "monitor") + ",server=on,wait=off",
		"-chardev", "socket,id=agent,server=on,wait=off,path=" + filepath.Join(guest.dir, "agent"),
	}
	buses := newPCIBuses(instance)
	if config := instance.Annotations[kubevirtv1.IgnitionAnnotation]; config != "" && buses.onRootComplex {
		// Without the other annotation, KubeVirt loses this one on the way to QEMU.
		path := filepath.Join(guest.dir, "data.ign")
		if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
			return nil, err
		}
		command = append(command, "-fw_cfg", "name=opt/com.coreos/config,file="+path)
	}

	var devices []string
	add := func(format string, args ...any) { devices = append(devices, "-device", fmt.Sprintf(format, args...)) }
	for i, device := range domain.Devices.Interfaces {
		command = append(command, "-netdev", fmt.Sprintf("tap,id=%[1]s,ifname=%[1]s,script=no,downscript=no", tapName(i)))
		add("virtio-net-pci,romfile=,netdev=%s,mac=%s,%s", tapName(i),
			launch.Links[device.Name].MAC, buses.place(device.PciAddress))
	}
	add("virtio-scsi-pci,id=scsi,%s", buses.place(""))
	add("virtio-serial-pci,%s", buses.place(""))
	if !launch.WithoutAgent {
		add("virtserialport,chardev=agent,name=org.qemu.guest_agent.0")
	}
	for i, disk := range domain.Devices.Disks {
		if disks[disk.Name] == "" { // it is hot-plugged
			continue
		}
		format := "qcow2"
		if launch.Volumes[disk.Name].Files != nil {
			format = "raw"
		}
		command = append(command, "-drive",
			fmt.Sprintf("if=none,id=disk%d,format=%s,cache=unsafe,file=%s", i, format, disks[disk.Name]))
		options := fmt.Sprint("drive=disk", i)
		if disk.Serial != "" {
			options += ",serial=" + disk.Serial
		}
		if disk.BootOrder != nil {
			options += fmt.Sprint(",bootindex=", *disk.BootOrder)
		}
		switch target := ptr.Deref(disk.Disk, kubevirtv1.DiskTarget{}); target.Bus {
		case kubevirtv1.DiskBusVirtio:
			add("virtio-blk-pci,%s,%s", options, buses.place(target.PciAddress))
		case kubevirtv1.DiskBusSCSI:
			add("scsi-hd,bus=scsi.0,%s", options)
		default:
			return nil, fmt.Errorf("disk %s: the landscape's real guests have only disks on the virtio and scsi buses", disk.Name)
		}
	}
	if domain.Devices.Rng != nil {
		add("virtio-rng-pci,%s", buses.place(""))
	}
	return slices.Concat(command, buses.ports(), devices), nil
}

// pciBuses gives each device a PCIe port of its own, whose number is that of its bus, or else a slot of the root bus.
type pciBuses struct {
	onRootComplex bool
	// takenPorts holds the numbers of the ports in use, and takenSlots those of the root bus's slots.
	takenPorts, takenSlots sets.Set[int]
	// multifunction holds the bus and slot of devices with several functions, which have other names in the guest.
	multifunction sets.Set[[2]int]
}

func newPCIBuses(instance *kubevirtv1.VirtualMachineInstance) *pciBuses {
	b := &pciBuses{
		onRootComplex: instance.Annotations[kubevirtv1.PlacePCIDevicesOnRootComplex] == "true",
		takenPorts:    sets.New(0),
		takenSlots:    sets.New(0, 1, 0x1f),
		multifunction: sets.New[[2]int](),
	}
	devices := instance.Spec.Domain.Devices
	for _, device := range devices.Interfaces {
		b.take(device.PciAddress)
	}
	for _, disk := range devices.Disks {
		b.take(ptr.Deref(disk.Disk, kubevirtv1.DiskTarget{}).PciAddress)
	}
	return b
}

// take reserves a given address, and returns QEMU's options for it; nothing if none is given.
func (b *pciBuses) take(address string) string {
	var bus, slot, function int
	if _, err := fmt.Sscanf(address, "0000:%x:%x.%x", &bus, &slot, &function); err != nil {
		return ""
	}
	if b.takenPorts.Insert(bus); bus == 0 {
		b.takenSlots.Insert(slot)
	}
	if function > 0 {
		b.multifunction.Insert([2]int{bus, slot})
	}
	return fmt.Sprintf("bus=pcie.%d,addr=%x.%x,multifunction=%t", bus, slot, function, b.multifunction.Has([2]int{bus, slot}))
}

// place returns QEMU's options for a device, whose address may be empty.
func (b *pciBuses) place(address string) string {
	switch {
	case address != "":
		return b.take(address)
	case b.onRootComplex:
		return fmt.Sprintf("bus=pcie.0,addr=%x", takeLowest(b.takenSlots))
	}
	return fmt.Sprint("bus=pcie.", takeLowest(b.takenPorts))
}

// ports returns the arguments for all ports up to the last one in use, eight to a slot.
func (b *pciBuses) ports() (args []string) {
	var slot int
	for index := range slices.Max(b.takenPorts.UnsortedList()) {
		if index%8 == 0 {
			slot = takeLowest(b.takenSlots)
		}
		args = append(args, "-device", fmt.Sprintf(
			"pcie-root-port,id=pcie.%[1]d,chassis=%[1]d,bus=pcie.0,addr=%x.%x,multifunction=on", index+1, slot, index%8))
	}
	return args
}

func takeLowest(taken sets.Set[int]) (number int) {
	for taken.Has(number) {
		number++
	}
	taken.Insert(number)
	return number
}
