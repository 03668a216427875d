package gardener

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// dualStackExample returns the example with one node. Its addresses are claimed in a namespace of its own.
func dualStackExample(t *testing.T, name string) *testShoot {
	s := fromExample(t, "", name)
	example := readExample[gardencorev1beta1.Shoot](t, "networks/dual-stack.yaml")
	s.shoot.Spec.Networking, s.shoot.Spec.Provider = example.Spec.Networking, example.Spec.Provider
	s.shoot.Spec.Provider.Workers[0].Minimum = 1
	config := s.profile.Spec.ProviderConfig
	config.Raw = bytes.ReplaceAll(config.Raw, []byte(`"ipam"`), []byte(`"`+name+`-claims"`))
	return s
}

// addresses returns the one Node's internal addresses, and the number of its pod ranges.
func (s *testShoot) addresses(t *testing.T) string {
	s.awaitNodes(t, 1)
	var nodes corev1.NodeList
	require.NoError(t, s.cluster(t).List(t.Context(), &nodes))
	return fmt.Sprint(vmstatus.InternalIPs(&nodes.Items[0]), len(nodes.Items[0].Spec.PodCIDRs))
}

func (s *testShoot) isMigrating() bool {
	return slices.ContainsFunc(s.shoot.Status.Constraints, func(constraint gardencorev1beta1.Condition) bool {
		return constraint.Type == gardencorev1beta1.ShootDualStackNodesMigrationReady || constraint.Type == gardencorev1beta1.ShootDNSServiceMigrationReady
	})
}

func (s *testShoot) replaceNodes(t *testing.T) {
	s.operate(t, `"`+v1beta1constants.OperationRolloutWorkers+`=*"`)
}

// finishMigration replaces the nodes, and then reconciles as maintenance would on the following days.
func (s *testShoot) finishMigration(t *testing.T) {
	require.True(t, s.isMigrating(), s.shoot.Status.Constraints)
	s.replaceNodes(t)
	for reconciles := 0; s.isMigrating(); reconciles++ {
		require.Less(t, reconciles, 8, s.shoot.Status.Constraints)
		s.operate(t, v1beta1constants.GardenerOperationReconcile)
	}
}

func (s *testShoot) clusterDNS(t *testing.T) []string {
	service := &corev1.Service{}
	require.NoError(t, s.cluster(t).Get(t.Context(), client.ObjectKey{Namespace: metav1.NamespaceSystem, Name: "kube-dns"}, service))
	return service.Spec.ClusterIPs
}

func TestADualStackShoot(t *testing.T) {
	isSlow(t)
	needsSimulatedGuests(t)
	s := dualStackExample(t, "dual")
	s.shoot.Spec.Networking.IPFamilies = []gardencorev1beta1.IPFamily{gardencorev1beta1.IPFamilyIPv6, gardencorev1beta1.IPFamilyIPv4}
	s.create(t)
	require.Equal(t, "[fd00:20::10 10.20.0.10] 2", s.addresses(t))
	require.Equal(t, []string{"fd00:40::a", "100.64.0.10"}, s.clusterDNS(t))
	require.False(t, s.isMigrating())

	t.Log("the provider cluster has only IPv4 Services")
	cluster := s.cluster(t)
	for policy, reason := range map[string]string{"PreferDualStack": "LoadBalancerReady", "RequireDualStack": "LoadBalancerFailed"} {
		service := fixture.Patch(t, &corev1.Service{}, "metadata: {namespace: default, name: "+strings.ToLower(policy)+"}, "+
			"spec: {type: LoadBalancer, ipFamilyPolicy: "+policy+", selector: {app: web}, ports: [{port: 80}]}")
		require.NoError(t, cluster.Create(t.Context(), service))
		eventually(t, func(t require.TestingT) {
			require.NoError(t, cluster.Get(context.Background(), client.ObjectKeyFromObject(service), service))
			require.Len(t, service.Status.Conditions, 1)
			require.Equal(t, reason, service.Status.Conditions[0].Reason)
		})
		t.Log(service.Status.Conditions[0].Message)
	}
	var endpoints discoveryv1.EndpointSliceList
	require.NoError(t, land.Provider.List(t.Context(), &endpoints, s.ownerLabels()))
	require.Len(t, endpoints.Items, 1)
	require.Equal(t, []string{"10.20.0.10"}, endpoints.Items[0].Endpoints[0].Addresses)
	require.NoError(t, land.AwaitHealthy(t.Context(), s.shoot))
	s.delete(t)
}

func TestAMigrationToDualStackAndBack(t *testing.T) {
	isSlow(t)
	needsSimulatedGuests(t)
	s := dualStackExample(t, "migrant")
	dual := s.shoot.DeepCopy()
	s.shoot.Spec.Networking = fixture.Patch(t, dual.Spec.Networking, `ipFamilies: [IPv4],
		providerConfig: {apiVersion: calico.networking.extensions.gardener.cloud/v1alpha1, kind: NetworkConfig, overlay: {enabled: false}}`)
	s.shoot.Spec.Provider.InfrastructureConfig = fixture.Patch(t, dual.Spec.Provider.InfrastructureConfig, "networks: {ipv6: null}")
	s.create(t)
	vms := s.awaitNodes(t, 1)

	s.change(t, "spec: {networking: {ipFamilies: [IPv4, IPv6]}, provider: {infrastructureConfig: "+string(dual.Spec.Provider.InfrastructureConfig.Raw)+"}}")
	require.NoError(t, land.AwaitHealthy(t.Context(), s.shoot))
	require.Equal(t, vms, s.awaitNodes(t, 1))
	require.Equal(t, "[10.20.0.10] 1", s.addresses(t))
	s.finishMigration(t)
	require.Equal(t, "[10.20.0.11 fd00:20::10] 2", s.addresses(t))
	require.Equal(t, []string{"100.64.0.10", "fd00:40::a"}, s.clusterDNS(t))

	t.Log("back to IPv4")
	s.change(t, "spec: {networking: {ipFamilies: [IPv4]}}")
	require.Equal(t, "[10.20.0.11 fd00:20::10] 2", s.addresses(t))
	s.replaceNodes(t)
	require.Equal(t, "[10.20.0.10] 2", s.addresses(t))
	require.NoError(t, land.AwaitHealthy(t.Context(), s.shoot))
	s.delete(t)
}
