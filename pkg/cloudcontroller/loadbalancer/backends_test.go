package loadbalancer

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"

	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestBackendsOf(t *testing.T) {
	node := fixture.Patch(t, &corev1.Node{}, `status: {addresses: [{type: InternalIP, address: 10.0.0.5}],
		conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2030-01-01T00:01:00Z"}]}`)
	instance := fixture.Patch(t, &kubevirtv1.VirtualMachineInstance{}, `metadata: {creationTimestamp: "2030-01-01T00:00:00Z"},
		status: {phase: Running, conditions: [{type: Ready, status: "True"}], interfaces: [{name: default, ipAddresses: [10.0.0.5]}]}`)
	for name, c := range map[string]struct {
		node, instance string
		serves         bool
	}{
		"sound":                      {serves: true},
		"no guest agent":             {instance: "status: {interfaces: null}", serves: true},
		"the VM has another address": {instance: "status: {interfaces: [{name: default, ipAddresses: [10.0.0.6]}]}"},
		"the VM boots again":         {instance: `metadata: {creationTimestamp: "2030-01-01T00:02:00Z"}`},
		"the VM is paused":           {instance: `status: {conditions: [{type: Ready, status: "False"}]}`},
		"the VM is stopping":         {instance: `metadata: {deletionTimestamp: "2030-01-01T00:02:00Z"}`},
		"the Node is being deleted":  {node: `metadata: {deletionTimestamp: "2030-01-01T00:02:00Z"}`},
		"the Node has no address":    {node: "status: {addresses: null}"},
		"the Node has no conditions": {node: "status: {conditions: null}"},
	} {
		assert.Equal(t, c.serves,
			slices.ContainsFunc(backendsOf(fixture.Patch(t, node, c.node), fixture.Patch(t, instance, c.instance)),
				func(backend desirednetwork.Backend) bool { return !backend.Unready }), name)
	}
}

func TestChoose(t *testing.T) {
	ready, leaving := desirednetwork.Backend{Node: "ready"}, desirednetwork.Backend{Node: "leaving", Leaving: true}
	silent, other := desirednetwork.Backend{Node: "silent", Unready: true}, desirednetwork.Backend{Node: "other", Unready: true}
	type backends = []desirednetwork.Backend
	for name, c := range map[string]struct {
		all, chosen backends
		pods        *podPlaces
	}{
		"a ready node wins":             {all: backends{ready, leaving, silent}, chosen: backends{ready}},
		"then a leaving one":            {all: backends{leaving, silent}, chosen: backends{leaving}},
		"the control plane is away":     {all: backends{silent, other}, chosen: backends{silent, other}},
		"and the Service is Local":      {all: backends{silent, other}, chosen: backends{other}, pods: &podPlaces{present: sets.New("other")}},
		"a ready node's pod is unready": {all: backends{ready, silent}, pods: &podPlaces{present: sets.New("ready")}},
	} {
		assert.Equal(t, c.chosen, choose(c.all, c.pods), name)
	}
}
