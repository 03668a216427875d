// Package machine builds the objects of one machine from its MachineClass: the VM, its boot data and its claims.
package machine

import (
	"cmp"
	"maps"
	"net/netip"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// Machine is one VM of a class.
type Machine struct {
	Class     *v1alpha1.MachineProviderSpec
	Namespace string
	Name      string
}

// ObjectMeta returns the metadata of one of the machine's objects, without the labels that its type has for the VM alone.
func (m Machine) ObjectMeta(name string) metav1.ObjectMeta {
	ofClass := map[string]string{naming.LabelPool: m.Class.Pool} // a class that could not be built has no template
	if m.Class.VM != nil {
		ofClass = m.Class.VM.Template.ObjectMeta.Labels
	}
	meta := naming.ObjectMeta(name, m.Namespace, m.Class.Owner, ofClass, map[string]string{naming.LabelMachine: m.Name})
	maps.DeleteFunc(meta.Labels, func(key, _ string) bool { return !naming.IsOurKey(key) })
	return meta
}

// VM returns the VirtualMachine.
func (m Machine) VM() *kubevirtv1.VirtualMachine {
	vm := &kubevirtv1.VirtualMachine{
		TypeMeta:   naming.TypeMeta(kubevirtv1.GroupVersion, "VirtualMachine"),
		ObjectMeta: m.ObjectMeta(m.Name),
		Spec:       *m.Class.VM.DeepCopy(),
	}
	diskLabels := vm.Labels
	vm.Labels = labels.Merge(vm.Spec.Template.ObjectMeta.Labels, vm.Labels)
	if m.Class.Project != "" {
		vm.Labels[naming.LabelProject] = m.Class.Project
	}
	vm.Annotations = maps.Clone(vm.Spec.Template.ObjectMeta.Annotations)
	vm.Spec.Template.ObjectMeta.Labels = maps.Clone(vm.Labels)
	instance := &vm.Spec.Template.Spec
	instance.Hostname = m.Name
	instance.Domain.Firmware = cmp.Or(instance.Domain.Firmware, &kubevirtv1.Firmware{})
	instance.Domain.Firmware.UUID = naming.FirmwareUUID(m.Namespace, m.Name)

	for i := range vm.Spec.DataVolumeTemplates {
		template := &vm.Spec.DataVolumeTemplates[i]
		template.Name, template.Labels = naming.Name(m.Name, template.Name), maps.Clone(diskLabels)
	}
	for _, volume := range instance.Volumes {
		if volume.DataVolume != nil {
			volume.DataVolume.Name = naming.Name(m.Name, volume.DataVolume.Name)
		}
	}
	guest := bootdata.Guest(m)
	guest.AddDisk(vm.Spec.Template)
	guest.AddInterfaces(instance)
	return vm
}

// BootSecret returns the Secret through which the guest gets its user data and its network data. addresses holds its
// addresses on each static network, by the network's name.
func (m Machine) BootSecret(userData []byte, addresses map[string][]netip.Addr) (*corev1.Secret, error) {
	data, err := bootdata.Guest(m).SecretData(userData, addresses)
	if err != nil {
		return nil, err
	}
	return &corev1.Secret{
		TypeMeta:   naming.TypeMeta(corev1.SchemeGroupVersion, "Secret"),
		ObjectMeta: m.ObjectMeta(naming.BootSecretName(m.Name)),
		Type:       corev1.SecretTypeOpaque,
		Data:       data,
	}, nil
}

// AddressClaim returns the object that reserves an address for this VM. Its name comes from the address alone, so the
// API server lets only one exist in a namespace: two networks may well be one segment under different names.
func (m Machine) AddressClaim(network string, address netip.Addr) *coordinationv1.Lease {
	claim := &coordinationv1.Lease{
		TypeMeta:   naming.TypeMeta(coordinationv1.SchemeGroupVersion, "Lease"),
		ObjectMeta: m.ObjectMeta("address-" + naming.AddressName(address)),
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &m.Name},
	}
	for _, candidate := range m.Class.Networks {
		if candidate.Name == network {
			claim.Namespace = cmp.Or(candidate.ClaimNamespace, m.Namespace)
		}
	}
	claim.Labels[naming.LabelAddress], claim.Labels[naming.LabelProviderNamespace] = "true", m.Namespace
	claim.Annotations = map[string]string{naming.AnnotationAddress: address.String(), naming.AnnotationNetwork: network}
	return claim
}
