package preflight

import (
	"context"
	"fmt"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/cni"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// checkSharedNetworks looks at the networks whose definitions exist already: the offered and the shared ones.
func (s *checker) checkSharedNetworks(ctx context.Context) {
	const check = "shared-network"
	for _, network := range s.Resolved.AllNetworks() {
		if shootnetworks.IsTenantNetwork(network) || network.Name == "" {
			continue
		}
		key, definition := shootnetworks.Definition(network), &multusv1.NetworkAttachmentDefinition{}
		path := shootnetworks.PathOf(network, s.Resolved.Infrastructure, s.Shoot.Spec.Provider.Workers, s.api.Namespace())
		s.checkClaimNamespace(ctx, network.ClaimNamespace, path)
		if !s.need(ctx, Error, check, path, "NetworkAttachmentDefinition", key, definition) {
			continue
		}
		if !cni.AddressesMove(definition.Spec.Config) {
			s.addressing = append(s.addressing, key.String())
		}
		if network.Binding == v1alpha1.BindingSRIOV && definition.Annotations[cni.AnnotationResourceName] == "" {
			s.report(Error, check, path.Child("binding"), "use Bridge, or a network that is made for SR-IOV",
				"%s lacks the annotation %s, which SRIOV needs", key, cni.AnnotationResourceName)
		}
		cniConfig, _ := cni.Parse(definition.Spec.Config)
		if cniConfig.FiltersSourceAddresses() && network.BindingPlugin == "" {
			s.ovnAddressing = append(s.ovnAddressing, key.String())
		}
		if cniConfig.ConflictsWithStatic(network.Attachment) {
			s.report(Error, check, path.Child("addressing"), "use DHCP, or a network without ipam",
				"%s %s", key, cni.StaticConflict)
			continue
		}
		if s.isRunning || len(definition.Spec.Config) > validation.MaxCNIConfigBytes {
			continue
		}
		for _, verdict := range cniConfig.Review(validation.NetworkUse(s.Shoot, s.Resolved, network.Attachment, key)) {
			s.report(map[bool]Severity{false: Error, true: Warning}[verdict.IsWarning], "cni", path, verdict.Remedy,
				"in the definition %s, %s", key, verdict.Problem)
		}
	}
}

func (s *checker) checkClaimNamespace(ctx context.Context, namespace string, path *field.Path) {
	if namespace == "" {
		return
	}
	needed := permissionsOf(grants.Claims)
	if s.onlyCertain { // OutdatedRole reports the rest, which stops nothing
		needed = []permission{namespaced(coordinationv1.GroupName, "leases", "list create delete")}
	}
	if missing := s.missingIn(ctx, namespace, needed...); missing != "" {
		s.report(Error, "permissions", path, applyTenant,
			"in namespace %s, where this network's addresses are claimed, the credentials may not %s", namespace, missing)
	}
}

// checkBindingPlugins looks the plugins of the shoot's networks, and any more, up among those that KubeVirt has.
func (s *checker) checkBindingPlugins(registered map[string]kubevirtv1.InterfaceBindingPlugin, more ...string) {
	path, names := shootnetworks.InfrastructurePath(), sets.New(more...)
	for _, network := range s.Resolved.AllNetworks() {
		names.Insert(network.BindingPlugin)
	}
	for _, name := range sets.List(names.Delete("")) {
		if plugin, found := registered[name]; !found {
			s.report(Error, "kubevirt-config", path, "register it under network.binding in the KubeVirt resource",
				"KubeVirt has no binding plugin %s", name)
		} else if pod := s.Resolved.PodNetwork; name == pod.BindingPlugin && pod.KeepsAddresses && plugin.Migration == nil {
			s.report(Warning, "migration", path, "give it migration: {} in the KubeVirt resource",
				"VMs are replaced instead of migrated, as the binding plugin %s does not say that it can migrate", name)
		}
	}
}

// checkFreeAddresses counts the claims of other shoots, which validation cannot know.
func (s *checker) checkFreeAddresses(ctx context.Context) {
	const check = "addresses"
	pools := ipam.Pools(s.Resolved.AllNetworks())
	if len(pools) == 0 || s.err != nil {
		return
	}
	claims, err := s.api.ClaimsOf(ctx, pools)
	if !s.readable(err, check, shootnetworks.InfrastructurePath(), "which static addresses are taken") {
		return
	}
	for _, network := range s.Resolved.AllNetworks() {
		minimum, peak := s.Resolved.VMsOn(network)
		for _, pool := range ipam.Pools([]v1alpha1.NetworkStatus{network}) {
			free := pool.Size()
			for address, holder := range claims[pool.ClaimNamespace] {
				if pool.Contains(address) && holder.TechnicalID != s.Resolved.Owner.TechnicalID {
					free--
				}
			}
			if severity, needed, short := shortfall(free, minimum, peak); short {
				s.report(severity, check, shootnetworks.InfrastructurePath(), "widen its addressing.ranges",
					"other shoots leave %d static addresses on network %s, too few for %s", free, pool.Network, needed)
			}
		}
	}
}

// shortfall reports whether there is too little room, and for what.
func shortfall(room, minimum, peak int64) (Severity, string, bool) {
	if room < minimum {
		return Error, fmt.Sprintf("the minimum of %d", minimum), true
	}
	return Warning, fmt.Sprintf("the maximum plus surge of %d", peak), room < peak
}
