package loadbalancer

import (
	"context"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredloadbalancer "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/loadbalancer"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
)

// settleSourceRanges fills in whether they are enforced, if that matters and the CloudProfile does not say.
func (r *reconciler) settleSourceRanges(balancer *desiredloadbalancer.LoadBalancer) error {
	settings := &balancer.Config.LoadBalancers
	if settings.EnforcesSourceRanges != nil || !balancer.LimitsSources() {
		return nil
	}
	if r.enforcesSourceRanges.Load() == nil {
		enforces, err := r.Provider.EnforcesSourceRanges()
		if err != nil {
			return err
		}
		r.enforcesSourceRanges.Store(&enforces)
	}
	settings.EnforcesSourceRanges = r.enforcesSourceRanges.Load()
	return nil
}

// findPrimaryNetwork returns the user-defined network of OVN-Kubernetes that is the nodes' pod network, or nothing.
func (r *reconciler) findPrimaryNetwork(ctx context.Context) (string, error) {
	if r.primaryNetwork.Load() == nil {
		var definitions multusv1.NetworkAttachmentDefinitionList
		if r.Config.OnPodNetwork {
			if _, err := r.Provider.Browse(ctx, &definitions, client.ListOptions{Namespace: r.Provider.Namespace()}); err != nil {
				return "", err
			}
		}
		r.primaryNetwork.Store(new(desirednetwork.PrimaryNetwork(definitions.Items)))
	}
	return *r.primaryNetwork.Load(), nil
}
