package desired

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
)

// The keys under which KubeVirt looks in a VM's boot Secret.
const (
	UserDataKey    = "userdata"
	NetworkDataKey = "networkdata"
)

// Machine is one VM of a class.
type Machine struct {
	Class     *v1alpha1.MachineProviderSpec
	Namespace string
	Name      string
}

func (m Machine) objectMeta(name string) metav1.ObjectMeta {
	return objectMeta(name, m.Namespace, m.Class.Owner, m.Class.VM.Template.ObjectMeta.Labels, map[string]string{kubevirt.LabelMachine: m.Name})
}

// VM returns the VirtualMachine.
func (m Machine) VM() *kubevirtv1.VirtualMachine {
	vm := &kubevirtv1.VirtualMachine{
		TypeMeta:   typeMeta(kubevirtv1.GroupVersion, "VirtualMachine"),
		ObjectMeta: m.objectMeta(m.Name),
		Spec:       *m.Class.VM.DeepCopy(),
	}
	vm.Spec.Template.ObjectMeta.Labels = maps.Clone(vm.Labels)
	instance := &vm.Spec.Template.Spec
	instance.Hostname = m.Name
	instance.Domain.Firmware = cmp.Or(instance.Domain.Firmware, &kubevirtv1.Firmware{})
	instance.Domain.Firmware.UUID = kubevirt.FirmwareUUID(m.Namespace, m.Name)

	for i := range vm.Spec.DataVolumeTemplates {
		template := &vm.Spec.DataVolumeTemplates[i]
		template.Name, template.Labels = kubevirt.Name(m.Name, template.Name), maps.Clone(vm.Labels)
	}
	for _, volume := range instance.Volumes {
		if volume.DataVolume != nil {
			volume.DataVolume.Name = kubevirt.Name(m.Name, volume.DataVolume.Name)
		}
	}
	instance.Volumes = append(instance.Volumes, kubevirtv1.Volume{Name: kubevirt.BootDataDisk, VolumeSource: m.bootVolume()})
	instance.Domain.Devices.Disks = append(instance.Domain.Devices.Disks, kubevirt.DefaultDisk(kubevirtv1.Disk{Name: kubevirt.BootDataDisk}))

	for _, nic := range m.nics() {
		instance.Domain.Devices.Interfaces = append(instance.Domain.Devices.Interfaces, nic.device())
		instance.Networks = append(instance.Networks, nic.source())
	}
	return vm
}

func (m Machine) bootVolume() kubevirtv1.VolumeSource {
	secret := &corev1.LocalObjectReference{Name: kubevirt.BootSecretName(m.Name)}
	return kubevirtv1.VolumeSource{CloudInitNoCloud: &kubevirtv1.CloudInitNoCloudSource{UserDataSecretRef: secret, NetworkDataSecretRef: secret}}
}

// BootSecret returns the Secret through which the guest gets its user data, byte for byte, and its network data.
func (m Machine) BootSecret(userData []byte) (*corev1.Secret, error) {
	networkData, err := m.networkData()
	if err != nil {
		return nil, err
	}
	if room := corev1.MaxSecretSize - len(networkData); len(userData) > room {
		return nil, kubevirt.Errorf(kubevirt.InvalidInput, "the user data of %s has %d bytes, but its Secret has room for %d; "+
			"shrink what the operating system's extension puts into it", m.Name, len(userData), room)
	}
	return &corev1.Secret{
		TypeMeta:   typeMeta(corev1.SchemeGroupVersion, "Secret"),
		ObjectMeta: m.objectMeta(kubevirt.BootSecretName(m.Name)),
		Type:       corev1.SecretTypeOpaque,
		Data:       map[string][]byte{UserDataKey: userData, NetworkDataKey: networkData},
	}, nil
}
