package shoot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

var twoRegions = fixture.Case{
	ProfileSpec: `regions: [{name: north, zones: [{name: north-a}]},
		{name: south, zones: [{name: a, unavailableVolumeTypes: [fast, standard]}, {name: b, unavailableVolumeTypes: [fast]}]}]`,
	ProfileConfig: `networks: [{name: prod, definition: {name: vlan-120}}, {name: edge, definition: {name: edge}}],
		podNetwork: {cidr: 10.244.0.0/16, keepsAddresses: true}, egressCIDRs: [192.0.2.0/28], loadBalancers: {className: a},
		regions: [{name: south, servers: ["https://South.example.com:443/"], podNetwork: {cidr: 10.42.0.0/16}, egressCIDRs: [],
			networks: [{name: prod, definition: {name: vlan-220}}], volumeTypes: [{name: standard, class: longhorn}],
			machineImages: [{name: ubuntu, versions: [{version: 24.4.0, sourceURL: "https://south.example.com/a.img"}]}]}]`,
}

func TestARegionHasItsOwnSettings(t *testing.T) {
	_, profile := twoRegions.Stored(t)
	whole := fixture.YAML(t, profile.Spec, profile.Config)
	south := profile.In("south")

	assert.Equal(t, []v1alpha1.ProfileNetwork{
		{Name: "edge", Definition: v1alpha1.DefinitionReference{Name: "edge"}},
		{Name: "prod", Definition: v1alpha1.DefinitionReference{Name: "vlan-220"}},
	}, south.Config.Networks)
	assert.Equal(t, &v1alpha1.PodNetwork{CIDR: "10.42.0.0/16"}, south.Config.PodNetwork)
	assert.Empty(t, south.Config.EgressCIDRs)
	assert.Equal(t, "a", south.Config.LoadBalancers.ClassName)
	assert.Equal(t, "https://south.example.com/a.img", south.Flavors("ubuntu", "24.4.0")[0].SourceURL)
	assert.Equal(t, "https://images.example.com/24.4.1.img", south.Flavors("ubuntu", "24.4.1")[0].SourceURL)
	require.Len(t, south.PersistentVolumeTypes(), 1, "no zone has fast")
	assert.Equal(t, "longhorn", south.PersistentVolumeTypes()[0].Class)

	assert.Equal(t, south, south.In("south"))
	assert.Equal(t, whole, fixture.YAML(t, profile.In("north").Spec, profile.In("north").Config))
	assert.Equal(t, []string{"south"}, profile.RegionsAt("https://south.example.com"))
	assert.Empty(t, profile.RegionsAt("https://south.example.com:6443"))
}

func TestAProjectAddsToARegion(t *testing.T) {
	_, parent := twoRegions.Stored(t)
	own := fixture.Patch(t, &v1alpha1.CloudProfileConfig{},
		"regions: [{name: south, networks: [{name: own, definition: {name: vlan-221}}], volumeTypes: [{name: standard, reclaimPolicy: Retain}]}]")
	merged := shootpkg.MergeProfileConfigs(parent.Config, own)
	assert.Len(t, merged.Regions[0].Networks, 2)
	assert.Equal(t, parent.Config.Regions[0].Servers, merged.Regions[0].Servers)
	assert.Equal(t, []v1alpha1.VolumeType{{Name: "standard", Class: "longhorn", ReclaimPolicy: "Retain"}}, merged.Regions[0].VolumeTypes)
	assert.Equal(t, merged, shootpkg.MergeProfileConfigs(merged, own))
}
