package poolbuilder

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/model"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/networkbuilder"
)

// SharedObjects returns what the VMs of a wholly validated Shoot have in common: tenant networks, policies and cached images.
func SharedObjects(shoot *model.Shoot) (objects []client.Object) {
	for _, network := range networkbuilder.TenantNetworks(shoot.Infrastructure, shoot.Owner, shoot.Namespace) {
		objects = append(objects, network)
	}
	if policy := networkbuilder.IsolationPolicy(shoot.Infrastructure, shoot.Owner, shoot.Namespace); policy != nil {
		objects = append(objects, policy)
	}
	if policy := networkbuilder.EgressPolicy(shoot.PodNetwork.BlockedCIDRs, shoot.Owner, shoot.Namespace); policy != nil {
		objects = append(objects, policy)
	}
	for _, image := range CachedImages(shoot) {
		objects = append(objects, image)
	}
	return objects
}
