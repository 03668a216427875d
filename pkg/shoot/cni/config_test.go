package cni_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/cni"
)

func TestOnlyAKeyThatAllPluginsShareMustHaveItsType(t *testing.T) {
	for text, isValid := range map[string]bool{
		`{"type": "bridge"}`: true,
		`{"type": "own", "topology": 3, "subnets": ["a"]}`:     true,
		`{"plugins": [{"type": "own", "ipam": {"range": 1}}]}`: true,
		`{"type": 1}`:                             false,
		`{"type": "bridge", "ipam": "dhcp"}`:      false,
		`{"plugins": {"type": "bridge"}}`:         false,
		`{"plugins": ["bridge"]}`:                 false,
		`{"plugins": [{"ipam": {"type": true}}]}`: false,
		`["bridge"]`:                              false,
		`type: bridge`:                            false,
	} {
		_, err := cni.Parse(text)
		assert.Equal(t, isValid, err == nil, "%s: %v", text, err)
	}
}

func TestStaticAddressingConflictsWithACNIsAddresses(t *testing.T) {
	static := v1alpha1.Attachment{Addressing: &v1alpha1.Addressing{Type: v1alpha1.AddressingStatic}}
	for text, conflicts := range map[string]bool{
		`{"type": "bridge", "ipam": {}}`:                              false,
		`{"plugins": [{"type": "bridge", "ipam": {"type": "dhcp"}}]}`: true,
		`{"type": "ovn-k8s-cni-overlay", "subnets": ""}`:              false,
		`{"type": "ovn-k8s-cni-overlay", "subnets": "192.0.2.0/24"}`:  true,
	} {
		config, err := cni.Parse(text)
		require.NoError(t, err)
		assert.Equal(t, conflicts, config.ConflictsWithStatic(static), text)
		assert.False(t, config.ConflictsWithStatic(v1alpha1.Attachment{}), text)
	}
}
