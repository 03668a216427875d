package validation

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/cni"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// UnknownNamespace stands for the provider namespace where that is not known, as in admission.
const UnknownNamespace = "(provider namespace)"

// newNetworks finds what forbids a shoot to come up with its networks.
func (f *findings) newNetworks(shoot *gardencorev1beta1.Shoot, resolved *shootpkg.Shoot) {
	profile := resolved.Profile
	f.shootNetworking(shoot.Spec.Networking, resolved)
	path, networks := shootnetworks.InfrastructurePath().Child("networks"), resolved.Infrastructure.Networks
	allowed := ptr.Deref(profile.Config.AllowShootNetworks, true)
	for i, network := range networks.SharedNetworks {
		f.invalidIf(!allowed, path.Child("sharedNetworks").Index(i),
			shootnetworks.SharedNetworkRef(network, resolved.Namespace).String(), onlyOffered(profile.Config))
		f.notOffered(shootnetworks.SharedNetworkRef(network, resolved.Namespace), resolved, path.Child("sharedNetworks").Index(i))
	}
	for i, network := range networks.TenantNetworks {
		at := path.Child("tenantNetworks").Index(i)
		f.invalidIf(!allowed, at, network.Name, onlyOffered(profile.Config))
		if len(network.Config) > MaxCNIConfigBytes {
			continue
		}
		config, _ := cni.Parse(network.Config) // Infrastructure reports that
		use := NetworkUse(shoot, resolved, network.Attachment, definitionPattern(resolved, network.Name))
		use.IsTenantNetwork = true
		for _, verdict := range config.Review(use) {
			finding := field.Invalid(at.Child("config"), field.OmitValueType{}, verdict.Problem+"; "+verdict.Remedy)
			if verdict.IsWarning {
				resolved.Warnings = append(resolved.Warnings, finding)
			} else {
				f.add(finding)
			}
		}
	}
}

// notOffered refuses a shared network that the profile offers, whose addresses the Shoot would take without their claims.
func (f *findings) notOffered(shared types.NamespacedName, resolved *shootpkg.Shoot, path *field.Path) {
	for _, offered := range resolved.Profile.Config.Networks {
		if offered.Definition.Name == shared.Name && cmp.Or(offered.Definition.Namespace, resolved.Namespace) == shared.Namespace {
			f.add(field.Invalid(path, shared.String(), fmt.Sprintf(
				"is the CloudProfile's network %s, whose addresses other shoots share; pick it in profileNetworks", offered.Name)))
			return
		}
	}
}

// NetworkUse returns how a shoot uses one of its networks.
func NetworkUse(
	shoot *gardencorev1beta1.Shoot, resolved *shootpkg.Shoot, attachment v1alpha1.Attachment, definition types.NamespacedName,
) cni.Use {
	nodes, _ := netip.ParsePrefix(ptr.Deref(ptr.Deref(shoot.Spec.Networking, gardencorev1beta1.Networking{}).Nodes, ""))
	return cni.Use{Attachment: attachment, Definition: definition, Nodes: nodes, Peak: resolved.Peak(), IsDualStack: len(resolved.IPFamilies) > 1}
}

// definitionPattern has a * for what is not known of a tenant network's definition. A new Shoot has no technical ID yet,
// and the command line takes the namespace to be "default" unless it is told.
func definitionPattern(resolved *shootpkg.Shoot, network string) types.NamespacedName {
	pattern := types.NamespacedName{Namespace: resolved.Namespace, Name: naming.TenantNetworkName(resolved.Owner, network)}
	if pattern.Namespace == UnknownNamespace || pattern.Namespace == metav1.NamespaceDefault {
		pattern.Namespace = "*"
	}
	if resolved.Owner.TechnicalID == "" {
		pattern.Name = "shoot--*--*"
	}
	return pattern
}

func onlyOffered(config *v1alpha1.CloudProfileConfig) string {
	return "the CloudProfile allows only the networks that it offers; pick from these in profileNetworks: " +
		offeredNames(config)
}

// offeredNames returns no more names than a message has room for.
func offeredNames(config *v1alpha1.CloudProfileConfig) string {
	const shown = 20
	var names []string
	for _, network := range config.Networks[:min(len(config.Networks), shown)] {
		names = append(names, network.Name)
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// changedShootNetworks refuses another CNI config for a network that a shoot has had since before its profile forbade that.
func (f *findings) changedShootNetworks(updated, old *shootpkg.Shoot, profile shootpkg.Profile) {
	for _, network := range updated.Networks {
		f.invalidIf(!ptr.Deref(profile.Config.AllowShootNetworks, true) &&
			slices.ContainsFunc(old.Networks, func(before v1alpha1.NetworkStatus) bool {
				return before.Name == network.Name && before.SHA != network.SHA
			}), shootnetworks.InfrastructurePath().Child("networks", "tenantNetworks"), shootnetworks.Definition(network).Name,
			onlyOffered(profile.Config))
	}
}
