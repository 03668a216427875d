package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// balancer is a shoot's Service of the type LoadBalancer.
type balancer struct {
	*testShoot
	service *corev1.Service
}

// loadBalancer creates a Service in the shoot, with a patch to its spec.
func (s *testShoot) loadBalancer(name, spec string) balancer {
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
	service.Spec = fixture.Patch(s,
		fixture.Patch(s, service.Spec, "type: LoadBalancer, selector: {app: "+name+"}, ports: [{name: http, port: 80}]"), spec)
	require.NoError(s, s.plane().Shoot.Create(s.Context(), service))
	return balancer{s, service}
}

func (b balancer) change(mergePatch string) {
	patch(b, b.plane().Shoot, b.service, mergePatch)
}

func (b balancer) providerName() string {
	return ("a" + strings.ReplaceAll(string(b.service.UID), "-", ""))[:32]
}

func (b balancer) inProvider(t require.TestingT) *corev1.Service {
	return get[corev1.Service](t, land.Provider, b.tenant.Namespace, b.providerName())
}

func (b balancer) inShoot(t require.TestingT) *corev1.Service {
	return get[corev1.Service](t, b.plane().Shoot, b.service.Namespace, b.service.Name)
}

func (b balancer) awaitEvent(reason, text string) {
	b.Helper()
	b.awaitShootEvent(b.service.Name, reason, text)
}

// endpoints returns "address:port on host" for all that kube-proxy would send traffic to, whoever has written it.
func (b balancer) endpoints(t require.TestingT) (found []string) {
	for _, slice := range list[discoveryv1.EndpointSliceList](t, land.Provider, client.InNamespace(b.tenant.Namespace),
		client.MatchingLabels{discoveryv1.LabelServiceName: b.providerName()}).Items {
		for _, endpoint := range slice.Endpoints {
			if ptr.Deref(endpoint.Conditions.Ready, true) {
				found = append(found, fmt.Sprintf("%s:%d on %s", endpoint.Addresses[0], *slice.Ports[0].Port, *endpoint.NodeName))
			}
		}
	}
	return found
}

func (b balancer) endpointOf(node *corev1.Node, instance *kubevirtv1.VirtualMachineInstance) string {
	return fmt.Sprintf("%s:%d on %s", cmp.Or(instance.Status.Interfaces[0].IP, node.Status.Addresses[0].Address),
		b.service.Spec.Ports[0].NodePort, instance.Status.NodeName)
}

// awaitEndpoints waits until the traffic goes to the VMs of these nodes and no others.
func (b balancer) awaitEndpoints(nodes ...string) {
	b.Helper()
	eventually(b.T, func(t require.TestingT) {
		var expected []string
		for _, name := range nodes {
			instance := get[kubevirtv1.VirtualMachineInstance](t, land.Provider, b.tenant.Namespace, name)
			require.True(t, instance.IsRunning())
			expected = append(expected, b.endpointOf(b.node(t, name), instance))
		}
		require.ElementsMatch(t, expected, b.endpoints(t))
	})
}

// awaitAddress waits until the shoot shows the address of the provider's Service, and returns it.
func (b balancer) awaitAddress() (address string) {
	b.Helper()
	eventually(b.T, func(t require.TestingT) {
		given := b.inProvider(t).Status.LoadBalancer
		require.NotEmpty(t, given.Ingress)
		require.Equal(t, given, b.inShoot(t).Status.LoadBalancer)
		address = given.Ingress[0].IP
	})
	return address
}

func (b balancer) awaitNoAddress() {
	b.Helper()
	eventually(b.T, func(t require.TestingT) { require.Empty(t, b.inShoot(t).Status.LoadBalancer.Ingress) })
}

func (b balancer) awaitRemoved() {
	b.Helper()
	eventually(b.T, func(t require.TestingT) {
		require.Zero(t, count(b.inventory(), func(object string) bool { return strings.Contains(object, b.providerName()) }))
	})
}

func TestLoadBalancersFollowBothSides(t *testing.T) {
	s := newShoot(t, "balancers")
	s.reconcile(fixture.Case{ProfileConfig: `loadBalancers: {className: example.com/metal, annotations: {metallb.io/address-pool: tenants},
		allowedAnnotations: ["metallb.io/*"]}`})
	node := s.awaitNodes(1)[0].Name

	t.Log("an address that comes late reaches the shoot")
	release := land.Provider.HoldLoadBalancers(s.name)
	web := s.loadBalancer("web",
		"loadBalancerSourceRanges: [198.51.100.0/24], sessionAffinity: ClientIP, externalIPs: [203.0.113.9]")
	web.change(`metadata: {annotations: {metallb.io/address-pool: all, metallb.io/allow-shared-ip: a, example.com/b: c}}`)
	web.awaitEvent("LoadBalancerPending", "Waiting for an address")
	release()
	address := web.awaitAddress()
	web.awaitEndpoints(node)
	web.awaitEvent("LoadBalancerReady", "externalIPs have no effect outside the shoot. The CloudProfile keeps these annotations "+
		"from the provider cluster: example.com/b, metallb.io/address-pool.")
	made := web.inProvider(t)
	require.Equal(t, made.Spec,
		fixture.Patch(t, made.Spec, `loadBalancerClass: example.com/metal, selector: null, externalIPs: null,
		loadBalancerSourceRanges: [198.51.100.0/24], sessionAffinity: ClientIP, ipFamilies: [IPv4]`))
	require.Subset(t, made.Annotations,
		map[string]string{"metallb.io/address-pool": "tenants", "metallb.io/allow-shared-ip": "balancers." + string(s.shoot.UID) + ".a"})
	require.NotContains(t, made.Annotations, "example.com/b")

	t.Log("later changes reach the provider cluster, and spare what it has added")
	patch(t, land.Provider, made, "metadata: {annotations: {metallb.io/ip-allocated-from-pool: tenants}}")
	web.change(`metadata: {annotations: {metallb.io/allow-shared-ip: null}}, spec: {sessionAffinity: None, sessionAffinityConfig: null,
		loadBalancerSourceRanges: [203.0.113.0/24], ports: [{name: http, port: 8080, nodePort: 30080}, {name: dns, port: 53, protocol: UDP}]}`)
	web.awaitEndpoints(node)
	eventually(t, func(t require.TestingT) {
		changed := web.inProvider(t)
		require.Equal(t, changed.Spec,
			fixture.Patch(t, changed.Spec, "sessionAffinity: None, loadBalancerSourceRanges: [203.0.113.0/24]"))
		require.Len(t, changed.Spec.Ports, 2)
		require.Equal(t, fixture.Patch(t, made.Spec.Ports[0], "port: 8080, targetPort: 30080"), changed.Spec.Ports[0])
		require.NotContains(t, changed.Annotations, "metallb.io/allow-shared-ip")
		require.Contains(t, changed.Annotations, "metallb.io/ip-allocated-from-pool")
	})

	t.Log("what happens to it there reaches the shoot, or is undone")
	made = web.inProvider(t)
	made.Status.LoadBalancer.Ingress = nil
	require.NoError(t, land.Provider.Status().Update(t.Context(), made))
	require.NotEqual(t, address, web.awaitAddress())
	patch(t, land.Provider, made, "spec: {loadBalancerSourceRanges: null}")
	eventually(t, func(t require.TestingT) { require.NotEmpty(t, web.inProvider(t).Spec.LoadBalancerSourceRanges) })
	require.NoError(t, land.Provider.DeleteAllOf(t.Context(), &discoveryv1.EndpointSlice{}, client.InNamespace(s.name)))
	web.awaitEndpoints(node)
	require.NoError(t, land.Provider.Delete(t.Context(), made))
	address = web.awaitAddress()
	web.awaitEndpoints(node)

	t.Log("what cannot work says why, and shows no address")
	portless := s.loadBalancer("portless", "allocateLoadBalancerNodePorts: false")
	portless.awaitEvent("LoadBalancerUnsupported", "Port 80 has no node port")
	portless.awaitNoAddress()
	portless.change("spec: {allocateLoadBalancerNodePorts: true}")
	portless.awaitAddress()
	web.change(`spec: {loadBalancerSourceRanges: ["2001:db8::/32"]}`)
	web.awaitEvent("LoadBalancerUnsupported", "None of its source ranges is for IPv4")
	web.awaitNoAddress()
	web.awaitEndpoints()
	web.change("spec: {loadBalancerSourceRanges: null}")
	require.Equal(t, address, web.awaitAddress())
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "few"}}
	quota.Spec = fixture.Patch(t, quota.Spec, `hard: {services.loadbalancers: "2"}`)
	require.NoError(t, land.Provider.Create(t.Context(), quota))
	eventually(t, func(t require.TestingT) {
		require.NotEmpty(t, get[corev1.ResourceQuota](t, land.Provider, s.name, "few").Status.Used)
	})
	own, third := s.loadBalancer("own", "loadBalancerClass: example.com/in-the-shoot"), s.loadBalancer("third", "")
	third.awaitEvent("LoadBalancerFailed", "raise the ResourceQuota")
	require.Empty(t, own.inShoot(t).Finalizers)

	t.Log("a load balancer goes with its type, with its Service, and when its finalizer is removed by force")
	portless.change("spec: {type: ClusterIP, allocateLoadBalancerNodePorts: null, ports: [{name: http, port: 80}]}")
	portless.awaitRemoved()
	portless.awaitNoAddress()
	third.awaitAddress()
	require.NoError(t, s.plane().Shoot.Delete(t.Context(), third.service))
	third.awaitRemoved()
	eventually(t, func(t require.TestingT) {
		require.True(t,
			apierrors.IsNotFound(s.plane().Shoot.Get(s.Context(), client.ObjectKeyFromObject(third.service), &corev1.Service{})))
	})
	resume := s.plane().CloudController.Pause()
	web.change("metadata: {finalizers: null}")
	require.NoError(t, s.plane().Shoot.Delete(t.Context(), web.service))
	resume()
	web.awaitRemoved()
	s.delete()
}

func TestAnIPv6LoadBalancerOnAnIPv4Provider(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "ipv6")
	s.reconcile(fixture.Case{
		Spec: `networking: {ipFamilies: [IPv6], nodes: "2001:db8:1::/64", pods: "2001:db8:2::/48", services: "2001:db8:3::/112"}`,
		Networks: `sharedNetworks: [{name: storage, namespace: infra, default: true, addressing: {type: Static, subnet: "2001:db8:1::/64",
			ranges: [{start: "2001:db8:1::10", end: "2001:db8:1::20"}], gateway: "2001:db8:1::1", nameservers: ["2001:db8:1::2"]}}]`,
	})
	node := s.awaitNodes(1)[0]
	require.Equal(t, addressesOf(node.Name, "2001:db8:1::10"), node.Status.Addresses)
	web := s.loadBalancer("web", "")
	web.awaitEvent("LoadBalancerFailed", `"IPv6": not configured on this cluster`)
	web.awaitNoAddress()
	s.delete()
}

// serveAsUpstream writes what KubeVirt's cloud controller v0.6.0 would, which this extension deployed before it had its own.
// It returns the provider's Service, with a patch applied.
func (b balancer) serveAsUpstream(mergePatch string) *corev1.Service {
	b.change("metadata: {finalizers: [service.kubernetes.io/load-balancer-cleanup]}")
	made := fixture.Patch(b, fixture.Patch(b, &corev1.Service{}, fmt.Sprintf(`metadata: {namespace: %s, name: %s,
		labels: {cluster.x-k8s.io/tenant-service-name: %s, cluster.x-k8s.io/tenant-service-namespace: default, cluster.x-k8s.io/cluster-name: %s}},
		spec: {type: LoadBalancer, selector: {cluster.x-k8s.io/role: worker, cluster.x-k8s.io/cluster-name: %[4]s},
			ports: [{name: http, port: 80, targetPort: %d}]}`,
		b.tenant.Namespace, b.providerName(), b.service.Name, b.shoot.UID, b.service.Spec.Ports[0].NodePort)), mergePatch)
	maps.Copy(made.Labels, b.ownerLabels())
	require.NoError(b, land.Provider.Create(b.Context(), made)) // it was made before any policy
	eventually(b.T, func(t require.TestingT) {
		b.service.Status = b.inProvider(t).Status
		require.NotEmpty(t, b.service.Status.LoadBalancer.Ingress)
	})
	require.NoError(b, b.plane().Shoot.Status().Update(b.Context(), b.service))
	return made
}

func TestWhatUpstreamLeftIsTakenOver(t *testing.T) {
	s := newShoot(t, "takeover")
	s.reconcile(fixture.Case{Pool: "minimum: 2", ProfileConfig: "loadBalancers: {allowedAnnotations: [example.com/a]}"})
	nodes, vms, resume := s.awaitNodes(2), s.vms(), s.plane().CloudController.Pause()
	for _, instance := range s.instances() {
		node := s.node(t, instance.Name)
		patch(t, s.plane().Shoot, node, "metadata: {labels: {"+hostLabel+": null}}")
		node.Status.Addresses = slices.Insert(node.Status.Addresses, 1,
			corev1.NodeAddress{Type: corev1.NodeInternalIP, Address: instance.Status.Interfaces[0].IPs[1]})
		require.NoError(t, s.plane().Shoot.Status().Update(t.Context(), node))
	}
	web := s.loadBalancer("web", "loadBalancerSourceRanges: [198.51.100.0/24], externalIPs: [203.0.113.9]")
	web.change("metadata: {annotations: {example.com/a: b}}")
	left := web.serveAsUpstream("metadata: {annotations: {example.com/a: old}}, spec: {externalIPs: [203.0.113.9]}")
	web.awaitEndpoints(nodes[0].Name, nodes[1].Name) // Kubernetes writes these, by the selector

	resume()
	eventually(t, func(t require.TestingT) {
		require.NotEmpty(t, web.endpoints(s), "no moment without endpoints")
		require.Equal(t, web.service.Status.LoadBalancer, web.inShoot(s).Status.LoadBalancer)
		require.Empty(t, web.inProvider(t).Spec.ExternalIPs)
		for _, node := range nodes {
			require.Equal(t, node.Status.Addresses, s.node(t, node.Name).Status.Addresses)
			require.Equal(t, node.Labels, s.node(t, node.Name).Labels)
		}
	})
	taken := web.inProvider(t)
	require.Equal(t, left.UID, taken.UID)
	require.Equal(t, left.Spec.Ports, taken.Spec.Ports)
	require.Equal(t, []string{"198.51.100.0/24", "b"},
		append(taken.Spec.LoadBalancerSourceRanges, taken.Annotations["example.com/a"]))
	require.Equal(t, web.service.Status.LoadBalancer.Ingress[0].IP, web.awaitAddress())

	t.Log("no endpoint of the selector lives on")
	patch(t, s.plane().Shoot, &nodes[0], "metadata: {labels: {"+corev1.LabelNodeExcludeBalancers+`: ""}}`)
	web.awaitEndpoints(nodes[1].Name)
	require.Equal(t, vms, s.vms())
	s.delete()
}
