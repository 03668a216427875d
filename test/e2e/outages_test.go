package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/manual"
)

func TestALoadBalancerKeepsWorking(t *testing.T) {
	t.Parallel()
	s, proxy := newShootBehindProxy(t, "steady")
	s.reconcile(fixture.Case{Pool: "minimum: 2"})
	nodes := s.awaitNodes(2)
	all := []string{nodes[0].Name, nodes[1].Name}
	// serve returns a working load balancer, for a step that fails by itself.
	serve := func(t *testing.T, name string) (balancer, string) {
		step := *s
		step.T = t
		web := step.loadBalancer(name, "ports: [{port: 80}]")
		web.awaitEndpoints(all...)
		return web, web.awaitAddress()
	}
	requireWorking := func(web balancer, address string) {
		web.Helper()
		require.Len(web, web.endpoints(web), 2)
		shown := web.inShoot(web).Status.LoadBalancer.Ingress
		require.Len(web, shown, 1)
		require.Equal(web, address, shown[0].IP)
		slice := list[discoveryv1.EndpointSliceList](web, land.Provider, client.MatchingLabels{discoveryv1.LabelServiceName: web.providerName()}).Items[0]
		require.Equal(web, web.inProvider(web).Spec.Ports[0].Name, *slice.Ports[0].Name, "kube-proxy matches by name")
	}

	t.Run("the control plane is away, or the guests' clocks are behind", func(t *testing.T) {
		web, address := serve(t, "outage")
		report := func(status corev1.ConditionStatus, behind time.Duration, message string) {
			for _, name := range all {
				node := s.node(t, name)
				change := client.MergeFrom(node.DeepCopy())
				node.Status.Conditions = simulated.ReadyCondition(status)
				node.Status.Conditions[0].LastHeartbeatTime.Time = time.Now().Add(-behind)
				require.NoError(t, s.plane().Shoot.Status().Patch(t.Context(), node, change))
			}
			eventually(t, func(t require.TestingT) { require.Regexp(t, message, web.inShoot(t).Status.Conditions[0].Message) })
		}
		defer report(corev1.ConditionTrue, 0, "is ready.$")
		report(corev1.ConditionUnknown, 0, "their clocks")
		requireWorking(web, address)
		report(corev1.ConditionTrue, 0, "is ready.$")
		report(corev1.ConditionTrue, time.Hour, "their clocks")
		requireWorking(web, address)
	})

	t.Run("lists are empty", func(t *testing.T) {
		web, address := serve(t, "lists")
		var reads atomic.Int32
		proxy.Set(func(request *http.Request) faults.Fault {
			if strings.HasSuffix(request.URL.Path, "/services/"+web.providerName()) {
				reads.Add(1)
			}
			return faults.EmptyList
		})
		defer proxy.Disconnect()
		defer proxy.Set(func(*http.Request) faults.Fault { return faults.None })
		proxy.Disconnect()
		eventually(t, func(t require.TestingT) {
			web.change(fmt.Sprintf(`metadata: {labels: {touched: "%d"}}`, time.Now().Unix()))
			require.Greater(t, reads.Load(), int32(5))
		})
		requireWorking(web, address)
	})

	t.Run("a change is refused", func(t *testing.T) {
		web, address := serve(t, "refused")
		quota := fixture.Patch(t, &corev1.ResourceQuota{}, `metadata: {namespace: steady, name: few}, spec: {hard: {services.nodeports: "1"}}`)
		require.NoError(t, land.Provider.Create(t.Context(), quota))
		defer func() { require.NoError(t, land.Provider.Delete(t.Context(), quota)) }()
		eventually(t, func(t require.TestingT) {
			require.NotEmpty(t, get[corev1.ResourceQuota](t, land.Provider, s.name, "few").Status.Used)
		})
		ports := fmt.Sprintf("ports: [{name: http, port: 80, nodePort: %d}, {name: https, port: 443}]", web.service.Spec.Ports[0].NodePort)
		awaitRange := func(cidr string) {
			eventually(t, func(t require.TestingT) {
				require.Equal(t, []string{cidr}, web.inProvider(t).Spec.LoadBalancerSourceRanges)
			})
		}
		web.change("spec: {loadBalancerSourceRanges: [198.51.100.0/24], " + ports + "}")
		web.awaitEvent("LoadBalancerFailed", "quota")
		requireWorking(web, address)
		awaitRange("198.51.100.0/24")
		web.change("spec: {allocateLoadBalancerNodePorts: false, loadBalancerSourceRanges: [198.51.100.0/28], " + strings.Replace(ports, "https", "tls", 1) + "}")
		web.awaitEvent("LoadBalancerUnsupported", "Port 443 has no node port")
		requireWorking(web, address)
		awaitRange("198.51.100.0/28")
	})

	t.Run("its type is edited in the provider cluster", func(t *testing.T) {
		web, _ := serve(t, "edited")
		patch(t, land.Provider, web.inProvider(t), `spec: {type: ExternalName, externalName: example.com, clusterIP: null, clusterIPs: null,
			ipFamilies: null, ipFamilyPolicy: null}`)
		requireWorking(web, web.awaitAddress())
	})
	s.delete()
}

func TestANodeThatNeverJoinsSaysWhy(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "never")
	s.reconcile(fixture.Case{})
	// The guest then finds nothing in its user data that would make it join.
	class := list[machinev1alpha1.MachineClassList](t, land.Seed, client.InNamespace(s.technicalID())).Items[0]
	patch(t, land.Seed, get[corev1.Secret](t, land.Seed, class.Namespace, class.SecretRef.Name), `stringData: {userData: "#!/bin/sh"}`)
	s.plane().Driver.Crash()
	s.scale("main-z1", 2)
	const reason = "but no Node; check that the node network reaches"
	s.awaitCondition(gardencorev1beta1.ErrorRetryableInfraDependencies, reason)
	eventually(t, func(t require.TestingT) {
		require.Contains(t, manual.NewDesk(s.T, land).Run("gardener-kubevirt machines -n never"), reason)
	})
	s.delete()
}
