package validation_test

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestEveryQuantityIsBounded(t *testing.T) {
	for _, huge := range []string{
		"1e999999999", "1e-999999999", "0e999999999", "1e4294967297", "1e30", "9Ei", strings.Repeat("9", 100_000),
	} {
		quoted := strconv.Quote(huge)
		for path, c := range map[string]fixture.Case{
			"providerConfig.memory.guest":              {Worker: "memory: {guest: " + quoted + "}"},
			"providerConfig.memory.maxGuest":           {Worker: "memory: {maxGuest: " + quoted + "}"},
			"providerConfig.memory.hugepages.pageSize": {Worker: "memory: {hugepages: {pageSize: " + quoted + "}}"},
			"volume.size":         {Pool: "volume: {size: " + quoted + "}"},
			"dataVolumes[0].size": {Pool: "dataVolumes: [{name: data, size: " + quoted + "}]"},
		} {
			shoot, profile := c.Stored(t)
			_, errs := validation.Shoot(shoot, profile, fixture.Namespace)
			require.Len(t, errs, 1, "%s %.20s", path, huge)
			require.Equal(t, "spec.provider.workers[0]."+path, errs[0].Field)
			require.Less(t, len(errorclass.Invalid(errs).Error()), 1000)
		}

		profile := fixture.Case{ProfileConfig: "machineTypes: [{name: standard, limits: {memory: " + quoted + "}}]"}.Profile(t)
		_, errs := validation.CloudProfile(&profile.Spec)
		require.ErrorContains(t, errs.ToAggregate(),
			"machineTypes[0].limits.memory: Invalid value: is a number that is out of range")
	}

	t.Log("Gardener has parsed a machine type's own quantities, and has not bounded them")
	shoot, profile := fixture.Case{}.Stored(t)
	profile.Spec.MachineTypes[1].Memory = resource.MustParse("1e999999999")
	profile, errs := validation.CloudProfile(profile.Spec)
	require.ErrorContains(t, errs.ToAggregate(), "spec.machineTypes[1]: Invalid value")
	_, errs = validation.Shoot(shoot, profile, fixture.Namespace)
	require.ErrorContains(t, errs.ToAggregate(), "above 8Pi in the CloudProfile")
}

func TestLongListsGiveShortAnswers(t *testing.T) {
	for config, message := range map[string]string{
		`{"cpu": {"features": [` + strings.Repeat("{},", 100_000) + `{}]}}`: "must have at most 50000 items",
		`{"cpu": {"features": [` + strings.Repeat("{},", 10_000) + `{}]}}`:  "more findings",
		`{"cpu": {"features": [` + strings.Repeat("1,", 10_000) + `1]}}`:    "features[49]: Invalid value",
	} {
		shoot, profile := fixture.Case{}.Stored(t)
		shoot.Spec.Provider.Workers[0].ProviderConfig = &runtime.RawExtension{Raw: []byte(config)}
		_, errs := validation.Shoot(shoot, profile, fixture.Namespace)
		require.ErrorContains(t, errorclass.Invalid(errs), message)
		require.Less(t, len(errorclass.Invalid(errs).Error()), 64<<10)
	}
}

// FuzzAdmission calls what the webhooks call. What they accept, the builders must be able to build.
func FuzzAdmission(f *testing.F) {
	raw := func(config *runtime.RawExtension) []byte { return ptr.Deref(config, runtime.RawExtension{}).Raw }
	cases := append(slices.Collect(maps.Values(fixture.Machines)), fixture.Case{
		Worker: `memory: {guest: "1e999999999"}`, ControlPlane: "storage: {defaultVolumeType: fast}",
	})
	for _, c := range cases {
		settings := c.Shoot(f).Spec.Provider
		f.Add(raw(settings.Workers[0].ProviderConfig), raw(settings.InfrastructureConfig), raw(settings.ControlPlaneConfig),
			raw(c.Profile(f).Spec.ProviderConfig), "40Gi", []byte("clusters: &a []\nusers: *a"))
	}
	old, base := fixture.Case{Pool: fixture.DataVolume}.Stored(f)
	old.Spec.Provider.Workers[0].Machine.Type = "burstable"

	f.Fuzz(func(t *testing.T, worker, infrastructure, controlPlane, profileConfig []byte, size string, kubeconfig []byte) {
		defer fixture.BoundTime()()
		_, _ = credentials.ParseKubeconfig(kubeconfig, nil)
		namespaced := &gardencorev1beta1.NamespacedCloudProfile{}
		namespaced.Spec.ProviderConfig = &runtime.RawExtension{Raw: profileConfig}
		profile, profileErrs := validation.NamespacedCloudProfile(namespaced, base)
		if len(profileErrs) > 0 {
			profile = base
		}

		shoot := old.DeepCopy()
		settings := &shoot.Spec.Provider
		settings.Workers[0].ProviderConfig, settings.Workers[0].Volume.VolumeSize = &runtime.RawExtension{Raw: worker}, size
		settings.InfrastructureConfig = &runtime.RawExtension{Raw: infrastructure}
		settings.ControlPlaneConfig = &runtime.RawExtension{Raw: controlPlane}
		resolved, errs := validation.Shoot(shoot, profile, fixture.Namespace)
		require.LessOrEqual(t, len(updateFindings(shoot, old, profile)), len(errs))
		if len(errs) == 0 {
			resolved.Pools[0].NodeAgentSecretName = new("gardener-node-agent")
			_, err := desiredpool.Zones(resolved)
			require.NoError(t, err)
		}
	})
}
