package validation

import (
	"fmt"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"go4.org/netipx"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/cni"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// Infrastructure decodes and validates a shoot's InfrastructureConfig. The config is never nil.
func Infrastructure(
	raw *runtime.RawExtension, shoot *gardencorev1beta1.Shoot, profile *v1alpha1.CloudProfileConfig, providerNamespace string,
) (*v1alpha1.InfrastructureConfig, field.ErrorList) {
	config, errs := decode.Config[v1alpha1.InfrastructureConfig](raw, shootnetworks.InfrastructurePath())
	f := &findings{errs}
	networking := ptr.Deref(shoot.Spec.Networking, gardencorev1beta1.Networking{})
	f.requiredIf(networking.Nodes == nil, field.NewPath("spec", "networking", "nodes"),
		"must cover the node network, as Gardener's VPN is built from it; without a default network, that is the provider "+
			"cluster's pod range. Admission fills it in from a Static network's subnet, or the CloudProfile's podNetwork.cidr")

	path := shootnetworks.InfrastructurePath().Child("networks")
	shared, tenant := config.Networks.SharedNetworks, config.Networks.TenantNetworks
	if f.tooMany(path, len(config.Networks.ProfileNetworks)+len(shared)+len(tenant), MaxNetworks) {
		return &v1alpha1.InfrastructureConfig{}, f.list
	}

	seen := sets.New[string]()
	offered := f.pickedNetworks(config, profile, providerNamespace, seen)
	for i, network := range shared {
		at := path.Child("sharedNetworks").Index(i)
		f.syntax(at.Child("name"), network.Name, k8svalidation.IsDNS1123Subdomain)
		f.optionalSyntax(at.Child("namespace"), network.Namespace, k8svalidation.IsDNS1123Label)
		f.unique(seen, at, shootnetworks.SharedNetworkRef(network, providerNamespace).String())
	}
	for i, network := range tenant {
		at := path.Child("tenantNetworks").Index(i)
		f.syntax(at.Child("name"), network.Name, k8svalidation.IsDNS1123Label)
		f.unique(seen, at.Child("name"), network.Name)
		f.cniConfig(network, at.Child("config"))
	}
	attachments := slices.Concat(offered, shootnetworks.Attachments(config))
	f.attachments(attachments, networking)
	if index := slices.IndexFunc(attachments, func(network shootnetworks.Attached) bool { return network.Default }); index >= 0 &&
		shootnetworks.IsDualStack(&networking) {
		f.dualStack(shoot, config, attachments[index])
	}
	return config, f.list
}

// pickedNetworks returns the offered networks as the shoot's guests get them, and adds their definitions to seen.
func (f *findings) pickedNetworks(
	config *v1alpha1.InfrastructureConfig, profile *v1alpha1.CloudProfileConfig, providerNamespace string, seen sets.Set[string],
) (attachments []shootnetworks.Attached) {
	for i, picked := range config.Networks.ProfileNetworks {
		at := shootnetworks.InfrastructurePath().Child("networks", "profileNetworks").Index(i)
		network := shootnetworks.Pick(picked, profile.Networks, providerNamespace)
		if network.Name != "" {
			f.unique(seen, at, network.Name)
		} else {
			f.notAmongOffered(at.Child("name"), picked.Name, profile)
		}
		network.Addressing = new(shootnetworks.GuestAddressing(network))
		attachments = append(attachments, shootnetworks.Attached{Attachment: network.Attachment, Path: at})
	}
	return attachments
}

func (f *findings) binding(network shootnetworks.Attached) {
	oneOf(f, network.Path.Child("binding"), network.Binding, v1alpha1.BindingBridge, v1alpha1.BindingSRIOV)
	f.optionalSyntax(network.Path.Child("bindingPlugin"), network.BindingPlugin, k8svalidation.IsValidLabelValue)
	f.forbiddenIf(network.Binding != "" && network.BindingPlugin != "", network.Path.Child("bindingPlugin"),
		"takes the place of binding; remove one of them")
}

func (f *findings) attachments(attachments []shootnetworks.Attached, networking gardencorev1beta1.Networking) {
	var nodeNetwork *field.Path
	var ranges []netipx.IPRange
	for _, network := range attachments {
		f.binding(network)
		ranges = f.addressing(network, networking, ranges)
		if network.Default && nodeNetwork != nil {
			f.add(field.Forbidden(network.Path.Child("default"),
				fmt.Sprintf("only one network can be the node network, and %s is", nodeNetwork)))
		} else if network.Default {
			nodeNetwork = network.Path
		}
	}
	f.ipFamilies(networking, nodeNetwork == nil)
}

// ipFamilies requires what Gardener would otherwise expect the infrastructure to allot.
func (f *findings) ipFamilies(networking gardencorev1beta1.Networking, onPodNetwork bool) {
	path := field.NewPath("spec", "networking")
	switch {
	case !slices.Contains(networking.IPFamilies, gardencorev1beta1.IPFamilyIPv6):
	case onPodNetwork:
		f.add(field.Forbidden(path.Child("ipFamilies"),
			"KubeVirt gives a VM no IPv6 address on the pod network; mark a network as default"))
	case networking.IPFamilies[0] == gardencorev1beta1.IPFamilyIPv6:
		f.requiredIf(networking.Pods == nil, path.Child("pods"), "a shoot whose first family is IPv6 must name its own range")
		f.requiredIf(networking.Services == nil, path.Child("services"), "a shoot whose first family is IPv6 must name its own range")
	}
}

func (f *findings) cniConfig(network v1alpha1.TenantNetwork, path *field.Path) {
	text := network.Config
	if len(text) > MaxCNIConfigBytes {
		f.add(field.TooLong(path, "", MaxCNIConfigBytes))
		return
	}
	config, err := cni.Parse(text)
	if err != nil {
		f.add(field.Invalid(path, field.OmitValueType{}, "must be a CNI configuration in JSON: "+err.Error()))
		return
	}
	f.invalidIf(config.Type == "" && len(config.Plugins) == 0 ||
		config.Plugins != nil && len(config.Plugins) == 0, path, field.OmitValueType{},
		`names no CNI plugin; give "type", or "plugins" with at least one entry`)
	f.invalidIf(config.ConflictsWithStatic(network.Attachment), path, field.OmitValueType{},
		cni.StaticConflict+"; remove its ipam, or use DHCP")
	if name := config.DeviceResource(); name != "" {
		f.syntax(path, name, k8svalidation.IsQualifiedName)
	} else {
		f.invalidIf(network.Binding == v1alpha1.BindingSRIOV, path, field.OmitValueType{},
			`SRIOV needs "resourceName" in it: the resource under which hosts offer the virtual functions`)
	}
	for i, plugin := range config.Plugins {
		f.invalidIf(plugin.Type == "", path, field.OmitValueType{}, fmt.Sprintf(`plugins[%d] has no "type"`, i))
	}
}
