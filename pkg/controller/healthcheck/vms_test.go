package healthcheck

import (
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestAddressProblem(t *testing.T) {
	for name, c := range map[string]struct {
		runningFor time.Duration
		addresses  []string
		problem    string
	}{
		"inside": {time.Hour, []string{"fe80::1", "10.20.0.5"}, ""},
		"outside": {
			time.Second, []string{"fd00::5", "10.30.0.5"}, "has the address 10.30.0.5, outside spec.networking.nodes (10.20.0.0/24)",
		},
		"still booting":     {time.Minute, nil, ""},
		"only a link-local": {time.Hour, []string{"169.254.0.7"}, "has no IPv4 address on the node network"},
	} {
		instance := &kubevirtv1.VirtualMachineInstance{Status: kubevirtv1.VirtualMachineInstanceStatus{
			Phase: kubevirtv1.Running,
			Interfaces: []kubevirtv1.VirtualMachineInstanceNetworkInterface{
				{Name: "net1", IPs: []string{"10.20.0.9"}}, {Name: "default", IPs: c.addresses},
			},
			PhaseTransitionTimestamps: []kubevirtv1.VirtualMachineInstancePhaseTransitionTimestamp{
				{Phase: kubevirtv1.Running, PhaseTransitionTimestamp: metav1.NewTime(time.Now().Add(-c.runningFor))},
			},
		}}
		problem := addressProblem(instance, nil, netip.MustParsePrefix("10.20.0.0/24"), "spec.networking.nodes")
		assert.Equal(t, c.problem == "", problem == "", name)
		assert.Contains(t, problem, c.problem, name)
	}
}

func TestAnAddressHeldTwiceIsFound(t *testing.T) {
	instance := func(name, network, address string) kubevirtv1.VirtualMachineInstance {
		return fixture.Patch(t, kubevirtv1.VirtualMachineInstance{}, fmt.Sprintf(`metadata: {name: %s},
			spec: {networks: [{name: net1, multus: {networkName: %s}}]},
			status: {phase: Running, interfaces: [{name: net1, ipAddress: %s}, {ipAddress: 10.0.0.1}]}`, name, network, address))
	}
	details := sharedAddresses([]kubevirtv1.VirtualMachineInstance{
		instance("a", "one", "10.9.0.5"), instance("b", "two", "10.9.0.5"),
		instance("c", "one", "10.9.0.6"), instance("d", "one", "10.9.0.5"),
	})
	require.Len(t, details, 1)
	require.Contains(t, details[0], "VMs a and d both have the address 10.9.0.5 on the network one")
}

func TestASilentHostIsNamed(t *testing.T) {
	now := time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)
	const notReady = `conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-01-02T11:58:00Z"}`
	instance := func(host, status string) kubevirtv1.VirtualMachineInstance {
		running := fixture.Patch(t, kubevirtv1.VirtualMachineInstance{}, "status: {phase: Running, nodeName: "+host+"}")
		return fixture.Patch(t, running, "status: {"+status+"}")
	}
	stopping := instance("stopping", notReady+"]")
	stopping.DeletionTimestamp = &metav1.Time{Time: now}
	problems := silentHosts([]kubevirtv1.VirtualMachineInstance{
		instance("dead", notReady+"]"), instance("dead", notReady+"]"), stopping,
		instance("healthy", `conditions: [{type: Ready, status: "True"}]`),
		instance("restarting", `conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-01-02T11:59:30Z"}]`),
		instance("paused", notReady+`, {type: Paused, status: "True"}]`),
		instance("starting", notReady+"], phase: Scheduled"),
		instance("started", notReady+`], phaseTransitionTimestamps: [{phase: Running, phaseTransitionTimestamp: "2026-01-02T11:59:59Z"}]`),
	}, now)
	require.Len(t, problems, 1)
	require.Contains(t, problems[0].detail, "host dead seems to be dead: it has stopped reporting on 2 of the shoot's 8 VMs")
}
