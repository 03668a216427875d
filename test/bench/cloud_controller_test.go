package bench

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

// The cloud controller is the real process. The VMs have no Machines, so that nothing else in the seed follows them.
func BenchmarkCloudController(b *testing.B) {
	const services, changes, idle = 50, 10, time.Minute
	land, tenant := start(b)
	shoot := createShoot(b, land, fixture.Case{Pool: "minimum: 0"})
	plane, ctx := land.Gardenlet.ControlPlane(shoot), b.Context()
	plane.Driver.Stop()
	named := func(i int) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Namespace: tenant.Namespace, Name: fmt.Sprint("vm-", i), Labels: naming.OwnerLabels(naming.OwnerOf(shoot)),
		}
	}
	template := fixture.Case{}.Zone(b).Spec.VM.Template.Spec
	timed(b, 0, machines, func(i int) error {
		instance := &kubevirtv1.VirtualMachineInstance{ObjectMeta: named(i), Spec: template}
		instance.Status = fixture.Patch(b, instance.Status, fmt.Sprintf(`phase: Running, nodeName: north-a-1,
			conditions: [{type: Ready, status: "True"}], interfaces: [{name: default, ipAddresses: [10.244.%d.%d]}]`,
			i/250, 1+i%250))
		err := land.Provider.Create(ctx, instance)
		node := &corev1.Node{
			ObjectMeta: named(i), Status: corev1.NodeStatus{Conditions: simulated.ReadyCondition(corev1.ConditionTrue)},
		}
		return errors.Join(err, plane.Shoot.Create(ctx, node))
	})
	await := func(what string, done func() bool) {
		require.Eventually(b, done, 10*time.Minute, time.Second, what)
	}
	await("the nodes' addresses", func() bool {
		var nodes corev1.NodeList
		return plane.Shoot.List(ctx, &nodes, client.HasLabels{"kubevirt.provider.extensions.gardener.cloud/host"}) == nil &&
			len(nodes.Items) == machines
	})
	timed(b, 0, services, func(i int) error {
		return plane.Shoot.Create(ctx, fixture.Patch(b, &corev1.Service{},
			fmt.Sprintf("metadata: {namespace: default, name: web-%d}, spec: {type: LoadBalancer, ports: [{port: 80}]}", i)))
	})
	var endpointSlices discoveryv1.EndpointSliceList
	await("the endpoints", func() bool {
		total, err := 0, land.Provider.List(ctx, &endpointSlices, client.InNamespace(tenant.Namespace))
		for _, slice := range endpointSlices.Items {
			total += len(slice.Endpoints)
		}
		return err == nil && total == machines*services
	})

	byController := func() int {
		return len(slices.DeleteFunc(requests(b, land, tenant), func(r kubevirtcluster.Request) bool {
			return !strings.HasPrefix(r.Program, "cloud-controller-manager")
		}))
	}
	time.Sleep(5 * time.Second)
	before := byController()
	time.Sleep(idle)
	b.ReportMetric(float64(byController()-before), "requests-while-idle")

	sliceEvents, err := kubernetes.NewForConfigOrDie(land.Provider.Config).DiscoveryV1().EndpointSlices(tenant.Namespace).
		Watch(ctx, metav1.ListOptions{ResourceVersion: endpointSlices.ResourceVersion})
	require.NoError(b, err)
	defer sliceEvents.Stop()
	var toNode, toEndpoints []float64
	for i := range changes {
		address, instance := fmt.Sprint("10.244.9.", 1+i), &kubevirtv1.VirtualMachineInstance{ObjectMeta: named(i)}
		began := time.Now()
		require.NoError(b, land.Provider.Patch(ctx, instance, client.RawPatch(types.MergePatchType,
			fmt.Appendf(nil, `{"status": {"interfaces": [{"name": "default", "ipAddresses": [%q]}]}}`, address))))
		require.Eventually(b, func() bool {
			node := &corev1.Node{}
			return plane.Shoot.Get(ctx, client.ObjectKey{Name: instance.Name}, node) == nil &&
				node.Status.Addresses[0].Address == address
		}, time.Minute, 10*time.Millisecond)
		toNode = append(toNode, time.Since(began).Seconds())
		for updated := sets.New[string](); len(updated) < services; {
			slice := (<-sliceEvents.ResultChan()).Object.(*discoveryv1.EndpointSlice)
			if slices.ContainsFunc(slice.Endpoints, func(e discoveryv1.Endpoint) bool { return e.Addresses[0] == address }) {
				updated.Insert(slice.Name)
			}
		}
		toEndpoints = append(toEndpoints, time.Since(began).Seconds())
		time.Sleep(time.Second)
	}
	b.ReportMetric(slices.Max(toNode), "slowest-to-node-s")
	b.ReportMetric(slices.Max(toEndpoints), "slowest-to-endpoints-s")
	reportMemory(b, plane.CloudController.PID())
}
