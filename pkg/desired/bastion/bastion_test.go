package bastion_test

import (
	"testing"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredbastion "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bastion"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestABastionsLoadBalancerIsTheOperatorsKind(t *testing.T) {
	shoot := fixture.Case{}.Resolved(t)
	shoot.Profile.Config.LoadBalancers = &v1alpha1.LoadBalancers{
		ClassName: "example.com/edge", Annotations: map[string]string{"pool": "tenants"},
	}
	bastion, err := desiredbastion.New(shoot, shoot.Pools[0],
		fixture.Patch(t, &extensionsv1alpha1.Bastion{}, "spec: {ingress: [{ipBlock: {cidr: 192.0.2.0/24}}]}"))
	require.NoError(t, err)
	require.Equal(t, "example.com/edge", *bastion.Service().Spec.LoadBalancerClass)
	require.Equal(t, shoot.Profile.Config.LoadBalancers.Annotations, bastion.Service().Annotations)
}
