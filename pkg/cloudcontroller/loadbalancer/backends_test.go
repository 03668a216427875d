package loadbalancer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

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
			len(backendsOf(fixture.Patch(t, node, c.node), fixture.Patch(t, instance, c.instance))) == 1, name)
	}
}
