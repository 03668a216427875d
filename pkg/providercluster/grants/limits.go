package grants

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredloadbalancer "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/loadbalancer"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// List names one of the lists in policy.yaml.
type List string

// The lists.
const (
	StorageClasses          List = "storageClasses"
	ImageServers            List = "imageServers"
	Networks                List = "networks"
	BindingPlugins          List = "bindingPlugins"
	NodeRanges              List = "nodeRanges"
	Devices                 List = "devices"
	Instancetypes           List = "instancetypes"
	Tolerations             List = "tolerations"
	PriorityClasses         List = "priorityClasses"
	VMAnnotations           List = "vmAnnotations"
	LoadBalancerClasses     List = "loadBalancerClasses"
	LoadBalancerAnnotations List = "loadBalancerAnnotations"
	FixedAnnotations        List = "fixedAnnotations"
	AllowedAnnotations      List = "allowedAnnotations"
	AllowedAddresses        List = "allowedAddresses"
)

// Entry is one thing that a team may use.
type Entry struct {
	List  List
	Value string
}

// Limits are all that a team may use.
type Limits = sets.Set[Entry]

// AnyAddress is among the NodeRanges if a network's range is not known.
var AnyAddress = Entry{NodeRanges, "0.0.0.0/0"}

type collector struct{ Limits }

func (c collector) add(list List, values ...string) {
	for _, value := range values {
		if value != "" {
			c.Insert(Entry{list, value})
		}
	}
}

func (c collector) addPairs(list List, pairs map[string]string) {
	for key, value := range pairs {
		c.add(list, key+"="+value)
	}
}

// addRanges spells ranges as CEL takes them.
func (c collector) addRanges(list List, cidrs ...string) {
	for _, text := range cidrs {
		if prefix, err := netip.ParsePrefix(text); err == nil && !prefix.Addr().Is4In6() {
			c.add(list, prefix.Masked().String())
		}
	}
}

// LimitsOf returns what the shoots of a profile may need in a provider namespace. It takes in the types that are no
// longer usable, as pools keep those.
func LimitsOf(profile shootpkg.Profile, namespace string) Limits {
	c, config := collector{Limits{}}, profile.Config
	for _, volumeType := range profile.Spec.VolumeTypes {
		c.add(StorageClasses, volumeType.Class)
	}
	for _, machineType := range profile.Spec.MachineTypes {
		c.add(StorageClasses, ptr.Deref(machineType.Storage, gardencorev1beta1.MachineTypeStorage{}).Class)
	}
	for _, image := range config.MachineImages {
		for _, version := range image.Versions {
			c.add(ImageServers, serverOf(version.SourceURL))
			for _, flavor := range version.CapabilityFlavors {
				c.add(ImageServers, serverOf(flavor.SourceURL))
			}
		}
	}
	for _, machineType := range config.MachineTypes {
		c.addMachineType(machineType)
	}
	c.addNetworks(config, namespace)

	balancers := ptr.Deref(config.LoadBalancers, v1alpha1.LoadBalancers{})
	c.Insert(Entry{LoadBalancerClasses, balancers.ClassName})
	c.addPairs(LoadBalancerAnnotations, balancers.Annotations)
	c.add(FixedAnnotations, slices.Collect(maps.Keys(balancers.Annotations))...)
	c.add(AllowedAnnotations, balancers.AllowedAnnotations...)
	c.addRanges(AllowedAddresses, balancers.AllowedAddresses...)
	return c.Limits
}

// LimitsOfAll is LimitsOf for a team with several profiles. An annotation that one of them leaves to the shoots is not fixed.
func LimitsOfAll(profiles []shootpkg.Profile, namespace string) Limits {
	limits := Limits{}
	for _, profile := range profiles {
		maps.Copy(limits, LimitsOf(profile, namespace))
	}
	for _, profile := range profiles {
		balancers := ptr.Deref(profile.Config.LoadBalancers, v1alpha1.LoadBalancers{})
		maps.DeleteFunc(limits, func(entry Entry, _ sets.Empty) bool {
			_, isFixedHere := balancers.Annotations[entry.Value]
			return entry.List == FixedAnnotations && !isFixedHere && desiredloadbalancer.AllowsAnnotation(balancers, entry.Value)
		})
	}
	return limits
}

func (c collector) addMachineType(machineType v1alpha1.MachineType) {
	for _, device := range slices.Concat(machineType.GPUs, machineType.HostDevices) {
		c.add(Devices, device.DeviceName)
	}
	if reference := machineType.Instancetype; reference != nil {
		c.add(Instancetypes, cmp.Or(reference.Kind, naming.KindClusterInstancetype)+"/"+reference.Name)
	}
	if reference := machineType.Preference; reference != nil {
		c.add(Instancetypes, cmp.Or(reference.Kind, naming.KindClusterPreference)+"/"+reference.Name)
	}
	c.addTolerations(ptr.Deref(machineType.Hosts, v1alpha1.Hosts{}).Tolerations)
	settings := ptr.Deref(machineType.VM, v1alpha1.VMSettings{})
	c.add(PriorityClasses, settings.PriorityClassName)
	c.addPairs(VMAnnotations, settings.Annotations)
}

func (c collector) addTolerations(tolerations []corev1.Toleration) {
	for _, t := range tolerations {
		c.add(Tolerations, fmt.Sprintf("%s:%s:%s:%s", t.Key, cmp.Or(t.Operator, corev1.TolerationOpEqual), t.Value, t.Effect))
	}
}

func (c collector) addNetworks(config *v1alpha1.CloudProfileConfig, namespace string) {
	pod := ptr.Deref(config.PodNetwork, v1alpha1.PodNetwork{})
	c.add(BindingPlugins, pod.BindingPlugin)
	c.addRanges(NodeRanges, cmp.Or(pod.CIDR, AnyAddress.Value))
	for _, network := range config.Networks {
		c.add(Networks, cmp.Or(network.Definition.Namespace, namespace)+"/"+network.Definition.Name)
		c.add(BindingPlugins, network.BindingPlugin)
		switch addressing := (v1alpha1.Attachment{Addressing: network.Addressing}).EffectiveAddressing(); addressing.Type {
		case v1alpha1.AddressingStatic:
			for _, family := range addressing.StaticFamilies() {
				c.addRanges(NodeRanges, family.Subnet)
			}
		case v1alpha1.AddressingDHCP:
			c.add(NodeRanges, AnyAddress.Value, "::/0")
		}
	}
}

// serverOf cuts a URL after its host. A new version of an image then needs no new policy.
func serverOf(url string) string {
	return serverPattern.FindString(url)
}

var serverPattern = regexp.MustCompile(`^[^/]*//[^/?]*`)

// NeedsOf returns the entries that a VM like this one needs, and all its annotations.
func NeedsOf(vm *kubevirtv1.VirtualMachine) Limits {
	c, template := collector{Limits{}}, ptr.Deref(vm.Spec.Template, kubevirtv1.VirtualMachineInstanceTemplateSpec{})
	for _, disk := range vm.Spec.DataVolumeTemplates {
		c.Insert(DiskNeeds(disk.Spec).UnsortedList()...)
	}
	for _, network := range template.Spec.Networks {
		c.add(Networks, ptr.Deref(network.Multus, kubevirtv1.MultusNetwork{}).NetworkName)
	}
	devices := template.Spec.Domain.Devices
	for _, nic := range devices.Interfaces {
		c.add(BindingPlugins, ptr.Deref(nic.Binding, kubevirtv1.PluginBinding{}).Name)
	}
	for _, gpu := range devices.GPUs {
		c.add(Devices, gpu.DeviceName)
	}
	for _, device := range devices.HostDevices {
		c.add(Devices, device.DeviceName)
	}
	if matcher := vm.Spec.Instancetype; matcher != nil {
		c.add(Instancetypes, matcher.Kind+"/"+matcher.Name)
	}
	if matcher := vm.Spec.Preference; matcher != nil {
		c.add(Instancetypes, matcher.Kind+"/"+matcher.Name)
	}
	c.addTolerations(template.Spec.Tolerations)
	c.add(PriorityClasses, template.Spec.PriorityClassName)
	c.addPairs(VMAnnotations, template.ObjectMeta.Annotations)
	return c.Limits
}

// DiskNeeds returns the entries that a disk like this one needs.
func DiskNeeds(disk cdiv1beta1.DataVolumeSpec) Limits {
	c, source := collector{Limits{}}, ptr.Deref(disk.Source, cdiv1beta1.DataVolumeSource{})
	c.add(StorageClasses, ptr.Deref(ptr.Deref(disk.Storage, cdiv1beta1.StorageSpec{}).StorageClassName, ""))
	c.add(ImageServers, serverOf(ptr.Deref(source.HTTP, cdiv1beta1.DataVolumeSourceHTTP{}).URL),
		serverOf(ptr.Deref(ptr.Deref(source.Registry, cdiv1beta1.DataVolumeSourceRegistry{}).URL, "")))
	return c.Limits
}

// ServiceNeeds returns the class and all annotations of a Service. Until its shoot is reconciled, new ones are made like it.
func ServiceNeeds(service *corev1.Service) Limits {
	c := collector{sets.New(Entry{LoadBalancerClasses, ptr.Deref(service.Spec.LoadBalancerClass, "")})}
	c.addPairs(LoadBalancerAnnotations, service.Annotations)
	return c.Limits
}
