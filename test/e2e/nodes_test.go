package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	cloudproviderapi "k8s.io/cloud-provider/api"
	kubevirtv1 "kubevirt.io/api/core/v1"
	instancetypev1beta1 "kubevirt.io/api/instancetype/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

const hostLabel = "kubevirt.provider.extensions.gardener.cloud/host"

// restart has KubeVirt start a VM anew, and returns its new instance.
func (s *testShoot) restart(name string) (instance *kubevirtv1.VirtualMachineInstance) {
	before := get[kubevirtv1.VirtualMachineInstance](s, land.Provider, s.name, name)
	require.NoError(s, land.Provider.Delete(s.Context(), before))
	eventually(s.T, func(t require.TestingT) {
		instance = get[kubevirtv1.VirtualMachineInstance](t, land.Provider, s.name, name)
		require.True(t, instance.UID != before.UID && instance.IsRunning())
	})
	return instance
}

func (s *testShoot) node(t require.TestingT, name string) *corev1.Node {
	return get[corev1.Node](t, s.plane().Shoot, "", name)
}

// awaitShootEvent waits for an event in the shoot on the object of that name.
func (s *testShoot) awaitShootEvent(object, reason, text string) {
	s.Helper()
	eventually(s.T, func(t require.TestingT) {
		events := list[corev1.EventList](t, s.plane().Shoot, client.MatchingFields{"involvedObject.name": object}).Items
		require.True(t, slices.ContainsFunc(events, func(e corev1.Event) bool {
			return e.Reason == reason && strings.Contains(e.Message, text)
		}), "no event %s with %q among %v", reason, text, events)
	})
}

func addressesOf(name, address string) []corev1.NodeAddress {
	return []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: address}, {Type: corev1.NodeHostName, Address: name}}
}

func TestANodeFollowsItsVM(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "follows")
	instancetype := &instancetypev1beta1.VirtualMachineInstancetype{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "large"},
	}
	instancetype.Spec = fixture.Patch(t, instancetype.Spec, "cpu: {guest: 4}, memory: {guest: 8Gi}")
	require.NoError(t, land.Provider.Create(t.Context(), instancetype))
	s.reconcile(fixture.Case{
		ProfileConfig: "machineTypes: [{name: standard, instancetype: {kind: VirtualMachineInstancetype, name: large}}]",
		// The first is gone from Kubernetes, and must not keep the program from starting.
		ControlPlane: "cloudControllerManager: {featureGates: {StrictCostEnforcementForVAP: true, WatchList: false}}",
	})
	node, instance := s.awaitNodes(1)[0], &s.instances()[0]
	require.Contains(t, instance.Status.Interfaces[0].IPs[1], "fe80::")
	require.Equal(t, addressesOf(node.Name, instance.Status.Interfaces[0].IP), node.Status.Addresses)
	require.Equal(t, instance.Status.NodeName, node.Labels[hostLabel])
	require.Empty(t, node.Spec.Taints)

	t.Log("a stopped VM keeps its Node, and the Node takes the address with which the VM comes back")
	web, vm := s.loadBalancer("web", ""), get[kubevirtv1.VirtualMachine](t, land.Provider, s.name, node.Name)
	web.awaitEndpoints(node.Name)
	release := land.Provider.Crash(s.name, simulated.Launchers)
	require.NoError(t, land.Provider.Delete(t.Context(), instance))
	web.awaitEndpoints()
	require.Never(t, func() bool {
		return s.plane().Shoot.Get(t.Context(), client.ObjectKeyFromObject(&node), &corev1.Node{}) != nil
	}, time.Minute, time.Second)
	release()
	web.awaitEndpoints(vm.Name)
	restarted, after := s.instances()[0], s.node(t, node.Name)
	require.NotEqual(t, instance.Status.Interfaces[0].IP, restarted.Status.Interfaces[0].IP)
	require.Equal(t, addressesOf(node.Name, restarted.Status.Interfaces[0].IP), after.Status.Addresses)
	require.Equal(t, node.UID, after.UID)

	t.Log("the instancetype that KubeVirt notes on the instance does not contest the Shoot's machine type")
	patch(t, land.Provider, &restarted, "metadata: {annotations: {"+kubevirtv1.InstancetypeAnnotation+": large}}")
	patch(t, s.plane().Shoot, after, "metadata: {labels: {"+hostLabel+": null, "+corev1.LabelInstanceType+": large}}")
	eventually(t, func(t require.TestingT) { require.NotEmpty(t, s.node(t, node.Name).Labels[hostLabel]) })
	require.Equal(t, "standard", s.node(t, node.Name).Labels[corev1.LabelInstanceTypeStable])

	t.Log("a Node without a VM is never initialized")
	stray := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "stray"}, Spec: corev1.NodeSpec{Taints: uninitialized}}
	require.NoError(t, s.plane().Shoot.Create(t.Context(), stray))
	s.awaitShootEvent(stray.Name, "NoVM", "not initialized")
	require.Equal(t, uninitialized, s.node(t, stray.Name).Spec.Taints)
	require.NoError(t, s.plane().Shoot.Delete(t.Context(), stray))
	s.delete()
}

var uninitialized = []corev1.Taint{
	{Key: cloudproviderapi.TaintExternalCloudProvider, Value: "true", Effect: corev1.TaintEffectNoSchedule},
}

func TestNodesWithoutAGuestAgent(t *testing.T) {
	s := newShoot(t, "agentless")
	t.Cleanup(land.Provider.WithoutAgents(s.technicalID()))
	first := s.addHost(1)
	s.reconcile(s.privateHosts(fixture.Case{Worker: "hostMaintenance: Migrate"}))
	node := s.awaitNodes(1)[0]
	require.Empty(t, s.instances()[0].Status.Interfaces[0].IPs)
	require.Equal(t, addressesOf(node.Name, "10.244.20.10"), node.Status.Addresses)
	web := s.loadBalancer("web", "externalTrafficPolicy: Local")
	web.awaitEvent("LoadBalancerWithoutNodes", "has a ready pod")
	require.Equal(t, corev1.ServiceExternalTrafficPolicyCluster, web.inProvider(t).Spec.ExternalTrafficPolicy,
		"a VM off the pod network would answer past its host")
	web.change("spec: {externalTrafficPolicy: Cluster}")
	web.awaitEndpoints(node.Name)

	t.Log("the Node and the endpoint follow a migration")
	second := s.addHost(2)
	s.drain(first)()
	s.awaitShootEvent(node.Name, "HostMaintenance", "Host "+first+" is being drained")
	s.awaitShootEvent(node.Name, "HostChanged", "from host "+first+" to "+second)
	require.Equal(t, second, s.node(t, node.Name).Labels[hostLabel])
	web.awaitEndpoints(node.Name)

	t.Log("with DHCP from outside, nobody knows the address, and the Node waits for one")
	c := s.applied
	c.Networks = "sharedNetworks: [{name: storage, namespace: infra, default: true}]"
	s.apply(c)
	var waiting string
	eventually(t, func(t require.TestingT) {
		for name := range s.vms() {
			if name != node.Name {
				waiting = name
			}
		}
		require.NotEmpty(t, waiting)
	})
	s.awaitShootEvent(waiting, "NoAddress", "guest agent")
	require.Contains(t, s.node(t, waiting).Spec.Taints, uninitialized[0])
	s.delete()
}
