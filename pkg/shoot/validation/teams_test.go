package validation_test

import (
	"fmt"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestWhatAShootMustNotReach(t *testing.T) {
	for refusal, c := range map[string]fixture.Case{
		"pick it in profileNetworks": {ProfileConfig: fixture.OfferedNetwork, Networks: "sharedNetworks: [{namespace: infra, name: storage}]"},
		"is the CloudProfile's network own": {
			ProfileConfig: "networks: [{name: own, definition: {name: vlan}}]", Networks: "sharedNetworks: [{name: vlan}]",
		},
		"host-device would take": {Networks: `tenantNetworks: [{name: a, config: '{"type": "host-device", "device": "eth0"}'}]`},
		"away from the host":     {Networks: `tenantNetworks: [{name: a, config: '{"plugins": [{"type": "host-device", "pciBusID": "0000:00:1f.6"}]}'}]`},
	} {
		shoot, profile := c.Stored(t)
		_, errs := validation.Shoot(shoot, profile, validation.UnknownNamespace)
		require.ErrorContains(t, errs.ToAggregate(), refusal)
	}
	fixture.Case{Networks: `tenantNetworks: [{name: a, config: '{"type": "host-device", "resourceName": "example.com/nic"}'}]`}.Resolved(t)
}

func TestAProjectKeepsToItsParentsStorageClasses(t *testing.T) {
	_, parent := fixture.Case{ProfileSpec: "volumeTypes: [{name: standard, class: ceph-block}, {name: old, class: tape, usable: false}]"}.Stored(t)
	const machineType = `machineTypes: [{name: own, cpu: "2", gpu: "0", memory: 4Gi, storage: {type: a, size: 30Gi, class: %s}}]`
	for class, isOffered := range map[string]bool{"ceph-block": true, "nvme": true, "tape": false, "payroll-san": false} {
		for _, types := range []string{"volumeTypes: [{name: own, class: %s}]", machineType} {
			own := fixture.Patch(t, &gardencorev1beta1.NamespacedCloudProfile{}, "spec: {"+fmt.Sprintf(types, class)+"}")
			if _, errs := validation.NamespacedCloudProfile(own, parent); isOffered {
				require.Empty(t, errs)
			} else {
				require.ErrorContains(t, errs.ToAggregate(), `class: Invalid value: "`+class+`": is no storage class of the parent's`)
			}
		}
	}
}
