package healthcheck

import (
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

func TestAddressProblem(t *testing.T) {
	for name, c := range map[string]struct {
		runningFor time.Duration
		addresses  []string
		problem    string
	}{
		"inside": {time.Hour, []string{"fe80::1", "10.20.0.5"}, ""},
		"outside": {
			time.Second, []string{"10.30.0.5"}, "has the address 10.30.0.5, outside spec.networking.nodes (10.20.0.0/24)",
		},
		"still booting":     {time.Minute, nil, ""},
		"only a link-local": {time.Hour, []string{"169.254.0.7"}, "has no address on the node network"},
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
		problem := addressProblem(instance, netip.MustParsePrefix("10.20.0.0/24"))
		assert.Equal(t, c.problem == "", problem == "", name)
		assert.Contains(t, problem, c.problem, name)
	}
}
