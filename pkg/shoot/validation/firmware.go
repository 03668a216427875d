package validation

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

func (f *findings) firmware(pool *shootpkg.Pool, path *field.Path) {
	config := pool.Config
	bootloader := ptr.Deref(config.Bootloader, kubevirtv1.Bootloader{})
	f.forbiddenIf(bootloader.BIOS != nil && bootloader.EFI != nil, path.Child("bootloader"), "may have only one of bios and efi")

	security, at := config.LaunchSecurity, path.Child("launchSecurity")
	switch {
	case security == nil:
	case pool.Type.IsARM():
		f.add(field.Forbidden(at, "is not possible on arm64"))
	case security.SEV == nil:
		f.add(field.Required(at.Child("sev"), "or remove launchSecurity"))
	default:
		// A preference may supply the bootloader.
		undecided := bootloader == kubevirtv1.Bootloader{} && pool.Type.Extension.Preference != nil
		f.forbiddenIf(!undecided && (bootloader.EFI == nil ||
			ptr.Deref(bootloader.EFI.SecureBoot, true)), at.Child("sev"), "needs bootloader.efi with secureBoot: false")
		f.forbiddenIf(security.SEV.Attestation != nil, at.Child("sev", "attestation"),
			"needs a VM that starts paused, which a node cannot")
	}
}

// architecture holds the rules that KubeVirt applies only to a VM's instance, so long after it has accepted the VM.
func (f *findings) architecture(pool *shootpkg.Pool, path *field.Path) {
	f.invalidIf(ptr.Deref(pool.Architecture, pool.Type.Arch) != pool.Type.Arch,
		path.Child("machine", "architecture"), pool.Architecture,
		fmt.Sprintf("machine type %q is %s", pool.Type.Name, pool.Type.Arch))
	if !pool.Type.IsARM() {
		return
	}
	config, path := pool.Config, path.Child("providerConfig")
	bootloader := ptr.Deref(config.Bootloader, kubevirtv1.Bootloader{})
	f.forbiddenIf(bootloader.BIOS != nil, path.Child("bootloader", "bios"), "arm64 boots with EFI only")
	f.forbiddenIf(bootloader.EFI != nil && ptr.Deref(bootloader.EFI.SecureBoot, false),
		path.Child("bootloader", "efi", "secureBoot"), "is not possible on arm64")
	if config.CPU != nil {
		oneOf(f, path.Child("cpu", "model"), config.CPU.Model, kubevirtv1.CPUModeHostPassthrough)
	}
	for i, disk := range ptr.Deref(config.Devices, v1alpha1.Devices{}).Disks {
		target, bus := shootpkg.DiskTarget(new(shootpkg.DefaultDisk(disk)))
		f.invalidIf(*bus == kubevirtv1.DiskBusSATA || *bus == kubevirtv1.DiskBusUSB,
			path.Child("devices", "disks").Index(i).Child(target, "bus"), *bus, "arm64 has only virtio and scsi")
	}
}
