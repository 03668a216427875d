package validation

import (
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// maxProfileNetworks is room for a VLAN each for very many teams.
const maxProfileNetworks = 1000

func (f *findings) profileNetworks(networks []v1alpha1.ProfileNetwork, parent *field.Path) {
	path, seen := parent.Child("networks"), sets.New[string]()
	if f.tooMany(path, len(networks), maxProfileNetworks) {
		return
	}
	for i, network := range networks {
		at := path.Index(i)
		f.syntax(at.Child("name"), network.Name, k8svalidation.IsDNS1123Label)
		f.unique(seen, at.Child("name"), network.Name)
		f.syntax(at.Child("definition", "name"), network.Definition.Name, k8svalidation.IsDNS1123Subdomain)
		f.optionalSyntax(at.Child("definition", "namespace"), network.Definition.Namespace, k8svalidation.IsDNS1123Label)
		attached := shootnetworks.Attached{Path: at, Attachment: v1alpha1.Attachment{
			Binding: network.Binding, BindingPlugin: network.BindingPlugin, Addressing: network.Addressing,
		}}
		addressing := attached.EffectiveAddressing()
		// A default route makes it fit to be a node network, and it must then have all that one needs.
		attached.Default = addressing.Gateway != "" ||
			slices.ContainsFunc(addressing.Routes, func(route v1alpha1.Route) bool { return strings.HasSuffix(route.To, "/0") })
		f.binding(attached)
		f.addressing(attached, gardencorev1beta1.Networking{}, nil)
		f.optionalSyntax(at.Child("claimNamespace"), network.ClaimNamespace, k8svalidation.IsDNS1123Label)
		f.forbiddenIf(network.ClaimNamespace != "" && addressing.Type != v1alpha1.AddressingStatic, at.Child("claimNamespace"),
			"needs addressing of type Static")
	}
}

// clusterSettings validates what holds for the whole provider cluster.
func (f *findings) clusterSettings(config *v1alpha1.CloudProfileConfig, parent *field.Path) {
	f.loadBalancers(config.LoadBalancers, parent.Child("loadBalancers"))
	f.cidrs(parent.Child("egressCIDRs"), config.EgressCIDRs)
	if pod := config.PodNetwork; pod != nil {
		if at := parent.Child("podNetwork", "cidr"); pod.CIDR != "" {
			f.invalidIf(f.cidr(pod.CIDR, at).Addr().Is6(), at, pod.CIDR, "must be the IPv4 range, as VMs get no other address there")
		}
		f.optionalSyntax(parent.Child("podNetwork", "bindingPlugin"),
			pod.BindingPlugin, k8svalidation.IsValidLabelValue)
		f.cidrs(parent.Child("podNetwork", "blockedCIDRs"), pod.BlockedCIDRs)
		if at := parent.Child("podNetwork", "allowedNamespaces"); !f.tooMany(at, len(pod.AllowedNamespaces), maxProfileNetworks) {
			for i, namespace := range pod.AllowedNamespaces {
				f.syntax(at.Index(i), namespace, k8svalidation.IsDNS1123Label)
			}
		}
	}
}

const onlyInCloudProfile = "holds for the whole provider cluster, so only the CloudProfile can set it"

// noClusterSettings refuses them in a NamespacedCloudProfile, as most of them limit what a project may do.
func (f *findings) noClusterSettings(config *v1alpha1.CloudProfileConfig, parent *field.Path) {
	f.forbiddenIf(config.LoadBalancers != nil, parent.Child("loadBalancers"), onlyInCloudProfile)
	f.forbiddenIf(config.AllowShootNetworks != nil, parent.Child("allowShootNetworks"), onlyInCloudProfile)
	f.forbiddenIf(config.PodNetwork != nil, parent.Child("podNetwork"), onlyInCloudProfile)
	f.forbiddenIf(config.EgressCIDRs != nil, parent.Child("egressCIDRs"), onlyInCloudProfile)
}

func (f *findings) cidrs(path *field.Path, cidrs []string) {
	if !f.tooMany(path, len(cidrs), MaxListEntries) {
		for i, text := range cidrs {
			f.cidr(text, path.Index(i))
		}
	}
}
