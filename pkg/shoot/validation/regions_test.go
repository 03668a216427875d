package validation_test

import (
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func profileFindings(t *testing.T, c fixture.Case) (errs, warnings field.ErrorList) {
	_, stored := c.Stored(t)
	profile, errs := validation.CloudProfile(stored.Spec)
	return errs, validation.ProfileWarnings(profile)
}

func TestRegions(t *testing.T) {
	for regions, findings := range map[string][]string{
		`{name: north, servers: ["https://a.example.com:6443"], hostRegion: default, volumeTypes: [{name: fast, class: a}]}`: nil,
		"{name: west}":                                                                  {"regions[0].name: Invalid"},
		"{name: north}, {name: north}":                                                  {"regions[1].name: Duplicate"},
		"{name: north, servers: [a.example.com]}":                                       {"regions[0].servers[0]"},
		"{name: north, networks: [{name: a}]}":                                          {"regions[0].networks[0].definition.name"},
		"{name: north, podNetwork: {cidr: wide}}":                                       {"regions[0].podNetwork.cidr"},
		"{name: north, loadBalancers: {allowedAddresses: [a]}}":                         {"regions[0].loadBalancers.allowedAddresses[0]"},
		"{name: north, volumeTypes: [{name: tape}]}":                                    {"regions[0].volumeTypes[0].name"},
		"{name: north, machineImages: [{name: ubuntu, versions: [{version: 24.4.0}]}]}": {"regions[0].machineImages[0].versions[0].sourceURL"},
	} {
		errs, _ := profileFindings(t, fixture.Case{ProfileConfig: "regions: [" + regions + "]"})
		requireFindings(t, findings, errs)
	}
	errs, _ := profileFindings(t, fixture.Case{ProfileConfig: "volumeTypes: [{name: fast, class: a}]"})
	requireFindings(t, []string{"volumeTypes[0].class: Forbidden: only a region"}, errs)
}

func TestAProjectCannotMoveARegion(t *testing.T) {
	_, parent := fixture.Case{}.Stored(t)
	namespaced := &gardencorev1beta1.NamespacedCloudProfile{}
	namespaced.Spec.ProviderConfig = fixture.Config(t, "CloudProfileConfig",
		`regions: [{name: north, servers: ["https://a.example.com"], hostRegion: a, podNetwork: {}, volumeTypes: [{name: fast, class: a}]}]`)
	_, errs := validation.NamespacedCloudProfile(namespaced, parent)
	requireFindings(t, []string{"regions[0].podNetwork", "regions[0].servers", "regions[0].hostRegion", "regions[0].volumeTypes[0].class"}, errs)
}

func TestWarningsAboutRegions(t *testing.T) {
	const (
		overlap = "regions[0].networks: Forbidden: regions default and north both hand out 10.244.30.10-10.244.30.19"
		server  = `servers: ["https://a.example.com"]`
		sources = `machineImages: [{name: ubuntu, versions: [{version: 24.4.0, dataSource: {name: a}}, {version: 24.4.1, dataSource: {name: b}}]}]`
	)
	elsewhere := strings.ReplaceAll(fixture.OfferedNetwork, "10.244.30.", "10.244.31.")
	for name, c := range map[string]struct {
		config   string
		warnings []string
	}{
		"one cluster":              {config: fixture.OfferedNetwork},
		"one cluster, two regions": {config: fixture.OfferedNetwork + ", regions: [{name: north, " + server + "}, {name: default, " + server + "}]"},
		"ranges of its own":        {config: fixture.OfferedNetwork + ", regions: [{name: north, " + elsewhere + "}]"},
		"the top level's ranges":   {fixture.OfferedNetwork + ", regions: [{name: north, " + server + "}]", []string{overlap}},
		"an image in one region": {
			"machineImages: null, regions: [{name: north, " + sources + "}, {name: default}]",
			[]string{"regions[1]: Forbidden: image ubuntu 24.4.1 has no source in region default"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			errs, warnings := profileFindings(t, fixture.Case{ProfileConfig: c.config})
			require.Empty(t, errs)
			requireFindings(t, c.warnings, warnings)
		})
	}
}
