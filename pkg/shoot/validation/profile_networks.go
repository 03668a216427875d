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

func (f *findings) profileNetworks(networks []v1alpha1.ProfileNetwork) {
	path, seen := profileConfigPath.Child("networks"), sets.New[string]()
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
func (f *findings) clusterSettings(config *v1alpha1.CloudProfileConfig) {
	f.loadBalancers(config.LoadBalancers)
	f.cidrs(profileConfigPath.Child("egressCIDRs"), config.EgressCIDRs)
	if pod := config.PodNetwork; pod != nil {
		if at := profileConfigPath.Child("podNetwork", "cidr"); pod.CIDR != "" {
			f.invalidIf(f.cidr(pod.CIDR, at).Addr().Is6(), at, pod.CIDR, "must be the IPv4 range, as VMs get no other address there")
		}
		f.optionalSyntax(profileConfigPath.Child("podNetwork", "bindingPlugin"),
			pod.BindingPlugin, k8svalidation.IsValidLabelValue)
		f.cidrs(profileConfigPath.Child("podNetwork", "blockedCIDRs"), pod.BlockedCIDRs)
		if at := profileConfigPath.Child("podNetwork", "allowedNamespaces"); !f.tooMany(at, len(pod.AllowedNamespaces), maxProfileNetworks) {
			for i, namespace := range pod.AllowedNamespaces {
				f.syntax(at.Index(i), namespace, k8svalidation.IsDNS1123Label)
			}
		}
	}
}

// noClusterSettings refuses them in a NamespacedCloudProfile, as most of them limit what a project may do.
func (f *findings) noClusterSettings(config *v1alpha1.CloudProfileConfig) {
	const detail = "holds for the whole provider cluster, so only the CloudProfile can set it"
	f.forbiddenIf(config.LoadBalancers != nil, profileConfigPath.Child("loadBalancers"), detail)
	f.forbiddenIf(config.AllowShootNetworks != nil, profileConfigPath.Child("allowShootNetworks"), detail)
	f.forbiddenIf(config.PodNetwork != nil, profileConfigPath.Child("podNetwork"), detail)
	f.forbiddenIf(config.EgressCIDRs != nil, profileConfigPath.Child("egressCIDRs"), detail)
}

func (f *findings) cidrs(path *field.Path, cidrs []string) {
	if !f.tooMany(path, len(cidrs), MaxListEntries) {
		for i, text := range cidrs {
			f.cidr(text, path.Index(i))
		}
	}
}
