package preflight

import (
	"context"
	"fmt"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/netconfig"
)

func (s *survey) checkSharedNetworks(ctx context.Context) {
	const check = "shared-network"
	attachments := netconfig.Attachments(s.Resolved.Infrastructure)
	for i, network := range s.Resolved.Infrastructure.Networks.SharedNetworks {
		key, path, definition := netconfig.SharedNetworkRef(network, s.api.Namespace()),
			attachments[i].Path, &multusv1.NetworkAttachmentDefinition{}
		if !s.need(ctx, Error, check, path, "NetworkAttachmentDefinition", key, definition) {
			continue
		}
		if !netconfig.AddressesMove(definition.Spec.Config) {
			s.addressing = append(s.addressing, key.String())
		}
		if network.Binding == v1alpha1.BindingSRIOV && definition.Annotations[netconfig.AnnotationResourceName] == "" {
			s.report(Error, check, path.Child("binding"), "use Bridge, or a network that is made for SR-IOV",
				"%s lacks the annotation %s, which SRIOV needs", key, netconfig.AnnotationResourceName)
		}
		if cni, _ := netconfig.ParseCNIConfig(definition.Spec.Config); cni.GivesAddresses() &&
			netconfig.AddressingOf(network.Attachment).Type == v1alpha1.AddressingStatic {
			s.report(Error, check, path.Child("addressing"), "use DHCP, or a network without ipam",
				"%s hands out addresses itself, and KubeVirt would report those in place of the static ones", key)
		}
	}
}

// checkFreeAddresses counts the claims of other shoots, which validation cannot know.
func (s *survey) checkFreeAddresses(ctx context.Context) {
	const check = "addresses"
	pools := netconfig.AddressPools(s.Resolved.Networks)
	if len(pools) == 0 || s.err != nil {
		return
	}
	claims, err := s.api.Claims(ctx)
	if !s.readable(err, check, netconfig.InfrastructurePath(), "which static addresses are taken") {
		return
	}
	var minimum int64
	for _, pool := range s.Resolved.Pools {
		minimum += int64(pool.Minimum)
	}
	for _, pool := range pools {
		free := pool.Size()
		for address, holder := range claims {
			if pool.Contains(address) && holder.TechnicalID != s.Resolved.Owner.TechnicalID {
				free--
			}
		}
		if severity, needed, short := shortfall(free, minimum, s.Resolved.Peak()); short {
			s.report(severity, check, netconfig.InfrastructurePath(), "widen its addressing.ranges",
				"other shoots leave %d static addresses on network %s, too few for %s", free, pool.Network, needed)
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
