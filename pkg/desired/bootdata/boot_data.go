// Package bootdata builds what a guest reads when it boots: its user data, and the settings of its network interfaces.
package bootdata

import (
	"bytes"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// The keys of a VM's boot Secret. KubeVirt looks for these two; IgnitionQEMU has a key per interface for the second.
const (
	UserDataKey    = "userdata"
	NetworkDataKey = "networkdata"
)

// Guest is the guest of one VM of a class.
type Guest struct {
	Class     *v1alpha1.MachineProviderSpec
	Namespace string
	Name      string
}

// AddDisk gives the VM the disk, and whatever else its image needs, to find the boot Secret's content.
func (g Guest) AddDisk(template *kubevirtv1.VirtualMachineInstanceTemplateSpec) {
	secret := &corev1.LocalObjectReference{Name: naming.BootSecretName(g.Name)}
	volume := kubevirtv1.Volume{Name: naming.BootDataDisk}
	switch g.Class.UserDataFormat {
	case v1alpha1.Ignition:
		volume.CloudInitConfigDrive = &kubevirtv1.CloudInitConfigDriveSource{UserDataSecretRef: secret}
	case v1alpha1.ConfigDrive:
		volume.CloudInitConfigDrive = &kubevirtv1.CloudInitConfigDriveSource{
			UserDataSecretRef: secret, NetworkDataSecretRef: secret,
		}
	case v1alpha1.IgnitionQEMU:
		volume.Secret = &kubevirtv1.SecretVolumeSource{SecretName: secret.Name, VolumeLabel: bootDiskLabel}
		template.ObjectMeta.Annotations = labels.Merge(template.ObjectMeta.Annotations, ignitionAnnotations(g.Name))
	default:
		volume.CloudInitNoCloud = &kubevirtv1.CloudInitNoCloudSource{UserDataSecretRef: secret, NetworkDataSecretRef: secret}
	}
	instance := &template.Spec
	instance.Volumes = append(instance.Volumes, volume)
	instance.Domain.Devices.Disks = append(instance.Domain.Devices.Disks, kubevirtv1.Disk{
		Name: volume.Name, DiskDevice: kubevirtv1.DiskDevice{Disk: &kubevirtv1.DiskTarget{Bus: kubevirtv1.DiskBusVirtio}},
	})
}

// SecretData returns the user data, byte for byte, and the network data, by their keys in the boot Secret. addresses holds
// the guest's addresses on each static network, by the network's name.
func (g Guest) SecretData(userData []byte, addresses map[string][]netip.Addr) (map[string][]byte, error) {
	if g.Class.UserDataFormat == v1alpha1.IgnitionQEMU && len(userData) > 0 && !bytes.HasPrefix(userData, []byte("#!")) {
		return nil, errorclass.Errorf(errorclass.InvalidInput,
			"the user data of %s is no script, and the userDataFormat IgnitionQEMU can only run one; "+
				"correct that field of the image in the CloudProfile", g.Name)
	}
	data, err := g.networkFiles(addresses)
	if err != nil {
		return nil, err
	}
	room := corev1.MaxSecretSize
	for _, content := range data {
		room -= len(content)
	}
	if len(userData) > room {
		return nil, errorclass.Errorf(errorclass.InvalidInput,
			"the user data of %s has %d bytes, but its Secret has room for %d; "+
				"shrink what the operating system's extension puts into it", g.Name, len(userData), room)
	}
	data[UserDataKey] = userData
	return data, nil
}

// networkFiles returns the guest's network settings in the form that its image reads, by their keys in the Secret.
func (g Guest) networkFiles(addresses map[string][]netip.Addr) (map[string][]byte, error) {
	if g.Class.UserDataFormat == v1alpha1.Ignition {
		return map[string][]byte{}, nil
	}
	interfaces, err := g.guestInterfaces(addresses)
	if err != nil {
		return nil, err
	}
	render := networkData
	switch g.Class.UserDataFormat {
	case v1alpha1.IgnitionQEMU:
		return networkdFiles(interfaces)
	case v1alpha1.ConfigDrive:
		render = configDriveNetworkData
	}
	content, err := render(interfaces)
	return map[string][]byte{NetworkDataKey: content}, err
}
