package validation_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func image(fields string) fixture.Case {
	return fixture.Case{
		ProfileSpec:   "machineImages: [{name: ubuntu, versions: [{version: 24.4.0}]}]",
		ProfileConfig: "machineImages: [{name: ubuntu, versions: [{version: 24.4.0, " + fields + "}]}]",
	}
}

func machineType(fields string) fixture.Case {
	return fixture.Case{ProfileConfig: "machineTypes: [{name: standard, " + fields + "}]"}
}

func checkProfiles(t *testing.T, verdicts ...verdict) {
	for _, v := range verdicts {
		t.Run(v.name, func(t *testing.T) {
			_, profile := v.Stored(t)
			_, errs := validation.CloudProfile(profile.Spec)
			requireFindings(t, v.findings, errs)
		})
	}
}

func TestCloudProfiles(t *testing.T) {
	const version = "machineImages[0].versions[0]."
	checkProfiles(t,
		accept("the fixture", fixture.Case{}),
		refuse("no config", fixture.Case{
			ProfileConfig: "machineImages: null",
		}, `spec.machineImages[0].versions[0]: Invalid value: "ubuntu 24.4.1": has no source`,
			"spec.machineImages[0].versions[1]"),
		refuse("another scheme", image(`sourceURL: "ftp://example.com/a"`), version+"sourceURL"),
		refuse("a password", image(`sourceURL: "https://a:b@example.com/a"`), version+"sourceURL: Forbidden"),
		accept("a zero limit is none", machineType(`limits: {cpu: "0", memory: 8Gi}`)),
		refuse("limit below the size", machineType(`limits: {memory: 1Gi}`), "machineTypes[0].limits.memory"),
		refuse("unknown machine type", fixture.Case{ProfileConfig: "machineTypes: [{name: huge}]"}, "machineTypes[0].name"),
		refuse("no StorageClass name", fixture.Case{ProfileSpec: "volumeTypes: [{name: Fast_Disk, class: nvme}]"},
			"spec.volumeTypes[0].name"),
		refuse("a disk without a unit", fixture.Case{
			ProfileSpec:   `machineTypes: [{name: a, cpu: "1", gpu: "0", memory: 1Gi, storage: {class: a, type: a, size: "40"}}]`,
			ProfileConfig: "machineTypes: null",
		},
			"spec.machineTypes[0].storage.size"),
		refuse("no label value", fixture.Case{ProfileSpec: "regions: [{name: the north}]"}, "spec.regions[0].name"),
	)
}

func TestMergingProfilesIsIdempotent(t *testing.T) {
	_, parent := fixture.Case{}.Stored(t)
	_, own := image(`sourceURL: "https://mirror.example.com/a"`).Stored(t)
	merged := shootpkg.MergeProfileConfigs(parent.Config, own.Config)
	require.Equal(t, merged, shootpkg.MergeProfileConfigs(merged, own.Config))
	require.Equal(t, []v1alpha1.MachineImageVersion{
		parent.Config.MachineImages[0].Versions[0], own.Config.MachineImages[0].Versions[0],
	}, merged.MachineImages[0].Versions)
}

func TestVolumeTypesAndLoadBalancers(t *testing.T) {
	config := func(fields string) fixture.Case { return fixture.Case{ProfileConfig: fields} }
	checkProfiles(t,
		accept("volume types",
			config("volumeTypes: [{name: fast, scope: Host, persistentVolumes: false}, {name: standard, snapshotClass: a}]")),
		refuse("unknown volume type", config("volumeTypes: [{name: tape}]"), "volumeTypes[0].name"),
		refuse("unknown scope", config("volumeTypes: [{name: fast, scope: zone}]"), "volumeTypes[0].scope"),
		refuse("two scopes of one class", fixture.Case{
			ProfileSpec:   "volumeTypes: [{name: a, class: nvme}, {name: b, class: nvme}]",
			ProfileConfig: "volumeTypes: [{name: a, scope: Cluster}, {name: b, scope: Host}]",
		}, "volumeTypes[0].scope"),
		refuse("snapshots of nothing", config("volumeTypes: [{name: fast, persistentVolumes: false, snapshotClass: a}]"),
			"volumeTypes[0].snapshotClass"),
		accept("load balancers",
			config(`loadBalancers: {className: metallb, annotations: {a.io/b: c}, allowedAnnotations: ["*", "a.io/*", b]}`)),
		refuse("addresses and traffic", config("loadBalancers: {allowedAddresses: [198.51.100.1], externalTrafficPolicy: Local}"),
			"loadBalancers.allowedAddresses[0]", "loadBalancers.externalTrafficPolicy"),
		refuse("no namespace", config("podNetwork: {allowedNamespaces: [Ingress]}"), "podNetwork.allowedNamespaces[0]"),
		refuse("a star in the middle", config(`loadBalancers: {allowedAnnotations: ["*.io/a"]}`),
			"loadBalancers.allowedAnnotations[0]"),
		refuse("no annotation key", config(`loadBalancers: {className: "a b", annotations: {"a b": c}}`),
			"loadBalancers.className", "loadBalancers.annotations"),
	)
}
