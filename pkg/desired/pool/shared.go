package pool

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// SharedObjects returns what the VMs of a wholly validated Shoot have in common: tenant networks, policies and cached images.
func SharedObjects(shoot *shootpkg.Shoot) (objects []client.Object) {
	for _, network := range desirednetwork.TenantNetworks(shoot.Infrastructure, shoot.Owner, shoot.Namespace) {
		objects = append(objects, network)
	}
	if policy := desirednetwork.IsolationPolicy(shoot.Infrastructure, shoot.Owner, shoot.Namespace); policy != nil {
		objects = append(objects, policy)
	}
	if policy := desirednetwork.EgressPolicy(shoot.PodNetwork, shoot.Owner, shoot.Namespace); policy != nil {
		objects = append(objects, policy)
	}
	for _, image := range CachedImages(shoot) {
		objects = append(objects, image)
	}
	return objects
}
