package capacity_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// instance has two CPUs and 4 GiB, unless the patch to its spec says otherwise.
func instance(t *testing.T, patch string) *kubevirtv1.VirtualMachineInstanceSpec {
	return fixture.Patch(t,
		fixture.Patch(t, &kubevirtv1.VirtualMachineInstanceSpec{}, "domain: {cpu: {cores: 2}, memory: {guest: 4Gi}}"), patch)
}

func host(t *testing.T, patch string) *capacity.Host {
	return capacity.NewHost(fixture.Patch(t, fixture.Patch(t, &corev1.Node{},
		`metadata: {name: a, labels: {kubevirt.io/schedulable: "true"}}, status: {allocatable: {cpu: 8, memory: 16Gi, pods: 100}}`), patch))
}

func TestDemand(t *testing.T) {
	// A guest of 4 GiB with two CPUs has 304 MiB of overhead, and the console's container takes 5m and 35 MB.
	const mebibyte, overhead, console = 1 << 20, 304, 35_000_000
	for patch, expected := range map[string]struct{ milliCPUs, mebibytes int64 }{
		"": {205, 4096 + overhead},
		"domain: {cpu: {dedicatedCpuPlacement: true, isolateEmulatorThread: true}}": {3005, 4096 + overhead},
		"domain: {resources: {overcommitGuestOverhead: true, requests: {cpu: 1}}}":  {1005, 4096},
		"domain: {memory: {hugepages: {pageSize: 2Mi}}}":                            {205, overhead},
		"domain: {devices: {gpus: [{name: a, deviceName: example.com/gpu}]}}":       {205, 4096 + overhead + 1024},
	} {
		demand := capacity.Demand(instance(t, patch))
		assert.Equal(t, expected.milliCPUs, demand.Cpu().MilliValue(), patch)
		assert.Equal(t, expected.mebibytes*mebibyte+console, demand.Memory().Value(), patch)
	}
	limits := capacity.Limits(instance(t, ""))
	require.EqualValues(t, 2*(4096+overhead)*mebibyte+60_000_000, limits.Memory().Value(), "twice the request")
}

func TestTheObstacleIsNamed(t *testing.T) {
	const tainted = "spec: {taints: [{key: gpu, effect: NoSchedule}]}"
	for _, c := range []struct{ host, instance, obstacle string }{
		{"", "", ""},
		{"spec: {unschedulable: true}", "", "is schedulable for KubeVirt"},
		{"", "architecture: arm64", "is arm64"},
		{"", "nodeSelector: {rack: a}", "has the labels rack=a"},
		{"", "domain: {cpu: {dedicatedCpuPlacement: true}}", "can pin CPUs"},
		{"", "domain: {memory: {hugepages: {pageSize: 1Gi}}}", "has hugepages-1Gi"},
		{"", "domain: {memory: {guest: 16Gi}}", "has enough memory"},
		{tainted, "", "has only tolerated taints: host a would do but for its taint gpu:NoSchedule"},
		{tainted, "tolerations: [{key: gpu, operator: Exists}]", ""},
	} {
		assert.Equal(t, c.obstacle, capacity.Obstacle([]*capacity.Host{host(t, c.host)}, instance(t, c.instance)), c)
	}
}

func TestPlacingTakesRoom(t *testing.T) {
	hosts, demand := []*capacity.Host{host(t, ""), host(t, "")}, capacity.Demand(instance(t, ""))
	hosts[0].Reserve(fixture.Patch(t, &corev1.Pod{}, "spec: {containers: [{resources: {requests: {memory: 8Gi}}}]}"))
	placed, _ := capacity.Place(hosts, demand, 2)
	require.EqualValues(t, 2, placed)
	placed, scarce := capacity.Place(hosts, demand, 5)
	require.EqualValues(t, 2, placed, "one VM fits on the first host, and three on the second")
	require.Equal(t, corev1.ResourceMemory, scarce)
}
