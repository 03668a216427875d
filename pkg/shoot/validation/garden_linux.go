package validation

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// gardenLinuxWarnings returns why a pool probably cannot boot its image, or join with it. All that tells the flavour is
// the name of the image's source, so these are no errors.
func gardenLinuxWarnings(pool *shootpkg.Pool, path *field.Path) field.ErrorList {
	if pool.Image.Name != "gardenlinux" {
		return nil
	}
	// A DataSource's name cannot have Garden Linux's underscores.
	source := strings.ReplaceAll(pool.Image.SourceURL+" "+ptr.Deref(pool.Image.DataSource, v1alpha1.DataSourceReference{}).Name, "_", "-")
	isSigned := strings.Contains(source, "-trustedboot")
	needsEFI := isSigned || strings.Contains(source, "-usi-") || strings.Contains(source, "-usi.") || strings.HasSuffix(source, "-usi")
	bootloader, at := ptr.Deref(pool.Config.Bootloader, kubevirtv1.Bootloader{}), path.Child("providerConfig", "bootloader")

	switch {
	case needsEFI && strings.Contains(source, "kvm-"):
		return field.ErrorList{field.Forbidden(path.Child("machine", "image"), "Garden Linux's kvm flavours _usi and _trustedboot "+
			"have neither Ignition nor cloud-init, so the nodes would never join; ask the operator for kvm-gardener_prod")}
	case pool.Type.IsARM(): // it always boots with EFI, and without secure boot
	case needsEFI && bootloader.EFI == nil && (bootloader.BIOS != nil || pool.Type.Extension.Preference == nil):
		return field.ErrorList{field.Forbidden(at, "this flavour of Garden Linux boots only with EFI; set efi: {secureBoot: false}")}
	case bootloader.EFI != nil && ptr.Deref(bootloader.EFI.SecureBoot, true):
		return field.ErrorList{field.Forbidden(at.Child("efi"), "KubeVirt turns secure boot on unless it is told otherwise, "+
			"and its firmware probably refuses Garden Linux's boot loader; set secureBoot: false")}
	}
	return nil
}
