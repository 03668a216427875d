package e2e

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

// run starts one of Kubernetes' own programs for the shoot, which has none beside its API server.
func (s *testShoot) run(program string, args ...string) {
	process, err := land.Start(s.technicalID()+"-"+program, land.Kubernetes(program),
		append(args, "--kubeconfig="+s.plane().Shoot.Kubeconfig, "--secure-port=0", "--leader-elect=false"), nil)
	require.NoError(s, err)
	s.Cleanup(process.Stop)
}

// readyPod does what the node's kubelet would for a pod of the Service web.
func (s *testShoot) readyPod(name, node, address string) *corev1.Pod {
	pod := fixture.Patch(s, &corev1.Pod{}, fmt.Sprintf(`metadata: {namespace: default, name: %s, labels: {app: web}},
		spec: {nodeName: %s, terminationGracePeriodSeconds: 0, containers: [{name: a, image: a}]}`, name, node))
	require.NoError(s, s.plane().Shoot.Create(s.Context(), pod))
	pod.Status = fixture.Patch(s, pod.Status, `phase: Running, podIP: `+address+`, conditions: [{type: Ready, status: "True"}]`)
	require.NoError(s, s.plane().Shoot.Status().Update(s.Context(), pod))
	return pod
}

func TestEndpointsAreNodesThatCanServe(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "endpoints")
	host := s.addHost(1)
	c := s.privateHosts(fixture.Case{Pool: "minimum: 3"})
	c.Networks = ""
	s.reconcile(c)
	nodes := s.awaitNodes(3)
	a, b, third := nodes[0].Name, nodes[1].Name, nodes[2].Name
	s.run("kube-controller-manager", "--controllers=endpointslice-controller")

	t.Log("behind a Local Service, only the VM with the pod is an endpoint")
	web := s.loadBalancer("web", "externalTrafficPolicy: Local")
	pod := s.readyPod("first", b, "100.96.0.1")
	web.awaitEndpoints(b)
	require.Equal(t, corev1.ServiceExternalTrafficPolicyLocal, web.inProvider(t).Spec.ExternalTrafficPolicy)
	patch(t, s.plane().Shoot, &nodes[1], "spec: {unschedulable: true}")
	second := s.readyPod("second", a, "100.96.0.2")
	web.awaitEndpoints(a)
	require.NoError(t, s.plane().Shoot.Delete(t.Context(), second))
	web.awaitEndpoints(b) // cordoned, but the only one
	require.NoError(t, s.plane().Shoot.Delete(t.Context(), pod))
	web.awaitEndpoints()

	t.Log("a node that is cordoned, excluded, not ready or missing is none")
	web.change("spec: {externalTrafficPolicy: Cluster}")
	web.awaitEndpoints(a, third)
	patch(t, s.plane().Shoot, &nodes[1], "spec: {unschedulable: false}")
	patch(t, s.plane().Shoot, &nodes[0], "metadata: {labels: {"+corev1.LabelNodeExcludeBalancers+`: "true"}}`)
	web.awaitEndpoints(b, third)
	patch(t, s.plane().Shoot, &nodes[0], "metadata: {labels: {"+corev1.LabelNodeExcludeBalancers+`: "false"}}`)
	silent := s.node(t, third)
	silent.Status.Conditions = simulated.ReadyCondition(corev1.ConditionFalse)
	require.NoError(t, s.plane().Shoot.Status().Update(t.Context(), silent))
	web.awaitEndpoints(a, b)
	s.restart(third)
	web.awaitEndpoints(a, b, third)

	t.Log("no endpoint outlasts its node in a rollout, or when a host dies")
	longest := web.watchForDeadEndpoints()
	c.Worker = "devices: {rng: {}}"
	s.reconcile(c)
	rolled := s.awaitNodes(3)
	web.awaitEndpoints(rolled[0].Name, rolled[1].Name, rolled[2].Name)
	require.NoError(t, land.Provider.KillHost(t.Context(), host))
	web.awaitEndpoints()
	require.Len(t, s.machines(), 3, "machine-controller-manager has not even noticed")
	t.Log("the longest that an endpoint was seen dead:", longest())
	s.fence(host)
	s.delete()
}

// watchForDeadEndpoints fails the test if an endpoint without a ready VM and Node is seen many times in a row. That tells a
// watch from a poll on a machine of any speed, as each look takes three requests to the same servers.
func (b balancer) watchForDeadEndpoints() (stop func() time.Duration) {
	const looks = 50
	ctx, cancel := context.WithCancel(b.Context())
	result := make(chan time.Duration)
	go func() {
		var longest time.Duration
		seen := map[string][]time.Time{}
		wait.UntilWithContext(ctx, func(context.Context) {
			dead, instances := sets.New(b.endpoints(b)...), b.instances()
			for _, node := range list[corev1.NodeList](b, b.plane().Shoot).Items {
				index := slices.IndexFunc(instances, func(instance kubevirtv1.VirtualMachineInstance) bool {
					return instance.Name == node.Name && instance.IsRunning() && instance.DeletionTimestamp == nil
				})
				if index >= 0 && node.Status.Conditions[0].Status == corev1.ConditionTrue {
					dead.Delete(b.endpointOf(&node, &instances[index]))
				}
			}
			maps.DeleteFunc(seen, func(endpoint string, _ []time.Time) bool { return !dead.Has(endpoint) })
			for endpoint := range dead {
				seen[endpoint] = append(seen[endpoint], time.Now())
				longest = max(longest, time.Since(seen[endpoint][0]))
				assert.NotEqual(b, looks, len(seen[endpoint]), "%s cannot serve", endpoint)
			}
		}, 200*time.Millisecond)
		result <- longest
	}()
	stop = sync.OnceValue(func() time.Duration { cancel(); return <-result })
	b.Cleanup(func() { stop() })
	return stop
}

func TestEndpointsOnAPrimaryUserDefinedNetwork(t *testing.T) {
	s := newShoot(t, "user-defined")
	require.NoError(t, land.Provider.Create(t.Context(), fixture.Patch(t, &multusv1.NetworkAttachmentDefinition{}, `metadata: {namespace: user-defined, name: own},
		spec: {config: '{"type": "ovn-k8s-cni-overlay", "name": "cluster_udn_own", "role": "primary", "topology": "layer2"}'}`)))
	s.reconcile(fixture.Case{})
	node, web := s.awaitNodes(1)[0], s.loadBalancer("web", "")
	twins := func(t require.TestingT) []discoveryv1.EndpointSlice {
		return list[discoveryv1.EndpointSliceList](t, land.Provider, client.MatchingLabels{"k8s.ovn.org/service-name": web.providerName()}).Items
	}
	awaitTwin := func() {
		web.awaitEndpoints(node.Name)
		eventually(t, func(t require.TestingT) {
			found := twins(t)
			require.Len(t, found, 1)
			require.Equal(t, "cluster_udn_own", found[0].Annotations["k8s.ovn.org/endpointslice-network"])
			require.Equal(t, []string{s.instances()[0].Status.Interfaces[0].IP}, found[0].Endpoints[0].Addresses)
		})
	}
	awaitTwin()
	require.NoError(t, land.Provider.Delete(t.Context(), &twins(t)[0]))
	awaitTwin()
	s.restart(node.Name)
	awaitTwin()
	patch(t, s.plane().Shoot, &node, "metadata: {labels: {"+corev1.LabelNodeExcludeBalancers+`: ""}}`)
	eventually(t, func(t require.TestingT) { require.Empty(t, twins(t)) })
	s.delete()
}
