package naming

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"strings"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/types"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

const shortHashLength = 10

// Digest hashes a list of strings. Different lists give different input to the hash, however they are split.
func Digest(parts ...string) []byte {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(fmt.Appendf(nil, "%d:%s", len(part), part))
	}
	return hash.Sum(nil)
}

// ShortHash is a Digest that is short enough to be part of a name.
func ShortHash(parts ...string) string {
	return hex.EncodeToString(Digest(parts...))[:shortHashLength]
}

// Name joins parts with dashes. A result too long for a DNS label is cut, and ends in a hash of the whole.
func Name(parts ...string) string {
	name := strings.Join(parts, "-")
	if len(name) <= k8svalidation.DNS1123LabelMaxLength {
		return name
	}
	return strings.TrimRight(name[:k8svalidation.DNS1123LabelMaxLength-shortHashLength-1], "-.") + "-" + ShortHash(name)
}

// BootSecretName names the Secret with a VM's user data and network data.
func BootSecretName(vmName string) string {
	return Name(vmName, BootDataDisk)
}

// TenantNetworkName names a tenant network's NetworkAttachmentDefinition.
func TenantNetworkName(owner v1alpha1.Owner, network string) string {
	return Name(owner.TechnicalID, network)
}

// ProviderID returns a VM's ID in the form that the cloud controller gives its Node.
func ProviderID(vmName string) string {
	return Type + "://" + vmName
}

// FirmwareUUID returns a VM's stable UUID. cloud-init takes a new one for a new machine.
func FirmwareUUID(namespace, vmName string) types.UID {
	return types.UID(uuid.NewSHA1(uuid.NameSpaceURL, Digest(namespace, vmName)).String())
}

// MACAddress returns the stable, locally administered address of a VM on a network.
func MACAddress(namespace, vmName, network string) string {
	return net.HardwareAddr(append([]byte{0x02}, Digest(namespace, vmName, network)[:5]...)).String()
}
