package loadbalancer_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	desiredloadbalancer "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/loadbalancer"
)

func TestOnlyARequestedAddressIsTakenBack(t *testing.T) {
	balancer := desiredloadbalancer.LoadBalancer{Service: &corev1.Service{}}
	inProvider := balancer.New()
	inProvider.Spec.LoadBalancerIP = "192.0.2.1" // as kube-vip notes its choice
	for _, step := range []struct{ requested, expected string }{{"", "192.0.2.1"}, {"192.0.2.2", "192.0.2.2"}, {"", ""}} {
		balancer.Service.Spec.LoadBalancerIP = step.requested
		balancer.Adjust(inProvider)
		require.Equal(t, step.expected, inProvider.Spec.LoadBalancerIP)
	}
}
