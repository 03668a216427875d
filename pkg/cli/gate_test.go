package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

const withData = "minimum: 2, maximum: 4, dataVolumes: [{name: data, type: fast, size: 1Gi}]"

func TestPlanAsAGate(t *testing.T) {
	const hibernated, newImage = "hibernation: {enabled: true}", ", machine: {image: {version: 24.4.1}}"
	const (
		nightly = `hibernation: {schedules: [{start: "0 20 * * *", end: "0 6 * * *"}]}`
		byHand  = "maintenance: {autoUpdate: {kubernetesVersion: false, machineImageVersion: false}}"
		expiry  = `, expirationDate: "2099-01-01T00:00:00Z"`
	)
	images := func(ofUsed string) string {
		return "machineImages: [{name: ubuntu, versions: [{version: 24.4.1}, {version: 24.4.0" + ofUsed + "}]}]"
	}
	running := fixture.Case{Pool: withData}
	for name, c := range map[string]struct {
		from, to fixture.Case
		failOn   string
		code     int
		expected string
	}{
		"a roll": {running, fixture.Case{Pool: withData + newImage}, "stop,remove", cli.ExitFine,
			"Roll the image changes from ubuntu 24.4.0 to ubuntu 24.4.1; 2-4 nodes; needs room for 1 more; " +
				"loses the data volumes data"},
		"a roll, refused":     {running, fixture.Case{Pool: withData + newImage}, "roll", cli.ExitFindings, "Roll"},
		"a roll without data": {fixture.Case{}, fixture.Case{Pool: newImage[2:]}, "data-loss", cli.ExitFine, "Roll"},
		"hibernation": {running, fixture.Case{Pool: withData, Spec: hibernated}, "roll,data-loss", cli.ExitFindings,
			"Stop the shoot hibernates; nodes go from 2-4 to 0; loses the data volumes data"},
		"no maximum": {fixture.Case{}, fixture.Case{Pool: "minimum: 0, maximum: 0", MorePools: []string{"name: other"}},
			"roll", cli.ExitFine, "Stop its maximum is 0; nodes go from 1-4 to 0"},
		"waking with another image": {fixture.Case{Pool: withData, Spec: hibernated}, fixture.Case{Pool: withData + newImage},
			"roll,data-loss", cli.ExitFine, "Keep it has no nodes to replace; nodes go from 0 to 2-4"},
		"a rollout by annotation": {running, running, "roll", cli.ExitFindings, "Roll the operation rollout-workers=main"},
		"growth": {running, fixture.Case{Pool: strings.Replace(withData, "4", "9", 1)}, "data-loss", cli.ExitFine,
			"Keep nothing that replaces machines changes; nodes go from 2-4 to 2-9"},
		"another zone takes nodes from the first": {running, fixture.Case{Pool: withData + ", zones: [north-a, north-b]"},
			"roll", cli.ExitFindings,
			"Rebalance the new zone north-b takes a share of the nodes, which the others give up at once; loses the data volumes data"},
		"a schedule":               {fixture.Case{}, fixture.Case{Spec: nightly}, "stop", cli.ExitFindings, `Keep the shoot hibernates by the schedule "0 20 * * *" in UTC`},
		"a schedule, with data":    {running, fixture.Case{Pool: withData, Spec: nightly}, "data-loss", cli.ExitFindings, "Keep the shoot hibernates by"},
		"a schedule that it has":   {fixture.Case{Spec: nightly}, fixture.Case{Spec: nightly}, "stop", cli.ExitFine, "Keep nothing"},
		"updates begin":            {fixture.Case{Spec: byHand}, fixture.Case{}, "roll", cli.ExitFindings, "RollLater the next maintenance updates the image to ubuntu 24.4.1"},
		"a new image is not taken": {fixture.Case{Spec: byHand}, fixture.Case{Spec: byHand, ProfileSpec: images("")}, "roll", cli.ExitFine, "Keep"},
		"its image gets an expiry": {fixture.Case{Spec: byHand}, fixture.Case{Spec: byHand, ProfileSpec: images(expiry)}, "roll", cli.ExitFindings,
			"RollLater maintenance updates the image to ubuntu 24.4.1, as 24.4.0 expires on 2099-01-01"},
		"its version gets an expiry": {fixture.Case{}, fixture.Case{ProfileSpec: "kubernetes: {versions: [{version: 1.35.0}, {version: 1.34.3" + expiry + "}]}"},
			"roll", cli.ExitFindings, "RollLater maintenance updates Kubernetes to 1.35.0, as 1.34.3 expires on 2099-01-01"},
		"with a patch version to go to": {fixture.Case{}, fixture.Case{ProfileSpec: "kubernetes: {versions: [{version: 1.34.4}, {version: 1.34.3" + expiry + "}]}"},
			"roll", cli.ExitFine, "Keep"},
		"its zone is dropped": {fixture.Case{}, fixture.Case{ProfileSpec: "regions: [{name: north, zones: [{name: north-b}]}]"},
			"stop", cli.ExitFindings, "Broken the profile drops the zone north-a"},
	} {
		t.Run(name, func(t *testing.T) {
			shoot := c.to.Shoot(t)
			if _, operation, found := strings.Cut(c.expected, "the operation "); found {
				shoot.Annotations = map[string]string{v1beta1constants.GardenerOperation: operation}
			}
			planned := run(manifests(t, c.from), "plan", "--from", "-",
				"--to", file(t, fixture.YAML(t, c.to.Profile(t), shoot)), "--fail-on", c.failOn)
			require.Equal(t, c.code, planned.code, planned)
			require.Contains(t, strings.Join(strings.Fields(planned.stdout), " "), "garden-dev/test main "+c.expected)
		})
	}
}

func TestPlanSaysWhichShootsAProfileEditBreaks(t *testing.T) {
	hit, spared := fixture.Case{MorePools: []string{"name: data, " + withData}}.Shoot(t), fixture.Case{}.Shoot(t)
	spared.Name, spared.Spec.Provider.Workers[0].Machine.Type = "spared", "burstable"
	shoots, before := filepath.Dir(file(t, fixture.YAML(t, hit, spared))), file(t, fixture.YAML(t, fixture.Case{}.Profile(t)))
	for edit, expected := range map[string][]string{
		"volumeTypes: [{name: standard, class: ceph-block}]": {
			"test main Keep", "test data Broken", "spared main Keep",
		},
		`machineTypes: [{name: burstable, cpu: "2", gpu: "0", memory: 4Gi}]`: {"test main Broken", "spared main Keep"},
		"machineImages: [{name: ubuntu, versions: [{version: 24.4.1}]}]": {
			"spared main Broken the profile drops ubuntu 24.4.0",
		},
		"kubernetes: {versions: [{version: 1.34.4}]}": {
			"test main Broken", "test data Broken", "spared main Broken",
		},
	} {
		planned := run(fixture.YAML(t, fixture.Case{ProfileSpec: edit, ProfileConfig: "machineTypes: null"}.Profile(t)),
			"plan", "--from", before, "--to", "-", "-f", shoots)
		require.Equal(t, cli.ExitFindings, planned.code)
		for _, line := range expected {
			require.Contains(t, strings.Join(strings.Fields(planned.stdout), " "), line, planned.stderr)
		}
	}
}

func TestGardenersOwnRulesApply(t *testing.T) {
	for expected, c := range map[string]fixture.Case{
		`spec.provider.workers[0].zones[0]: Unsupported value: "north-x"`: {Pool: "zones: [north-x]"},
		`spec.region: Unsupported value: "west"`:                          {Spec: "region: west"},
		`spec.kubernetes.version: Unsupported value: "1.34.9"`:            {Spec: "kubernetes: {version: 1.34.9}"},
		"spec.provider.workers[0].maximum: Forbidden":                     {Pool: "minimum: 5"},
		"spec.regions[1].name: Duplicate value": {
			ProfileSpec: "regions: [{name: north}, {name: north}]",
		},
	} {
		validated := run(manifests(t, c), "validate", "-f", "-")
		assert.Equal(t, cli.ExitFindings, validated.code)
		assert.Contains(t, validated.stdout, expected)
	}
	planned := run(manifests(t, fixture.Case{Spec: "kubernetes: {version: 1.34.4}"}),
		"plan", "--from", "-", "--to", file(t, manifests(t, fixture.Case{})))
	require.Equal(t, cli.ExitFindings, planned.code)
	require.Contains(t, planned.stderr, "downgrade")
}

func TestWhatGardenerHasAssignedOrLetExpireIsNoFinding(t *testing.T) {
	const expired = `kubernetes: {versions: [{version: 1.34.4}, {version: 1.34.3, expirationDate: "2020-01-01T00:00:00Z"}]}`
	written := fixture.Case{ProfileSpec: expired, Spec: "networking: {pods: null, services: null}"}
	live := fixture.Case{Spec: "seedName: a, dns: {domain: test.dev.example.com}"}.Shoot(t)
	live.UID, live.Generation, live.CreationTimestamp = "1", 7, metav1.Unix(1, 0)
	stored := fixture.YAML(t, written.Profile(t), live)

	require.Contains(t, run(manifests(t, written), "validate", "-f", "-").stdout, "spec.kubernetes.version")
	require.Contains(t, run(stored, "validate", "-f", "-").stdout, "No findings")
	planned := run(stored, "plan", "--from", "-", "--to", file(t, manifests(t, written)))
	require.Equal(t, cli.ExitFine, planned.code, planned.stderr)
}

func TestAnEditOfAParentProfileReachesItsChildren(t *testing.T) {
	shoot := fixture.Case{Spec: "cloudProfile: {kind: NamespacedCloudProfile, name: child}", Pool: withData}.Shoot(t)
	const child = "---\n{apiVersion: core.gardener.cloud/v1beta1, kind: NamespacedCloudProfile, " +
		"metadata: {name: child, namespace: garden-dev}, spec: {parent: {kind: CloudProfile, name: test}}}"
	edited := fixture.Case{ProfileSpec: "volumeTypes: [{name: standard, class: ceph-block}]"}.Profile(t)
	planned := run(fixture.YAML(t, fixture.Case{}.Profile(t))+child, "plan", "--from", "-",
		"--to", file(t, fixture.YAML(t, edited)), "-f", file(t, fixture.YAML(t, shoot)))
	require.Contains(t, planned.stdout, "Broken", planned.stderr)
}

func TestWhatGardenerAcceptsIsNoFinding(t *testing.T) {
	for name, change := range map[string]string{
		"workerless":                          "spec: {provider: {workers: null}, credentialsBindingName: null, networking: null}",
		"a namespace that Gardener has named": "metadata: {name: production-eu, namespace: garden-dev-1a2b3}",
	} {
		shoot := fixture.Patch(t, fixture.Case{}.Shoot(t), change)
		require.Contains(t, run(fixture.YAML(t, fixture.Case{}.Profile(t), shoot), "validate", "-f", "-").stdout,
			"No findings", name)
	}
	short := fixture.Case{Spec: "kubernetes: {version: 1.35.2}", Pool: `kubernetes: {version: "1.34"}`}
	require.Contains(t, run(manifests(t, short), "validate", "-f", "-").stdout, "No findings")
}

func TestPlanOutlastsAnOldFaultOfTheProfile(t *testing.T) {
	both := file(t, manifests(t, fixture.Case{
		ProfileSpec: `machineImages: [{name: ubuntu, versions: [{version: 24.4.0}, {version: 24.4.1, kubeletVersionConstraint: "soon"}]}]`,
	}))
	require.Contains(t, run("", "plan", "--from", both, "--to", both).stdout, "Keep")
}

func TestPlanRefusesAnotherRegionsCredentialsAsAdmissionDoes(t *testing.T) {
	const secret = `---
{apiVersion: v1, kind: Secret, metadata: {name: south, namespace: garden-dev}, stringData: {kubeconfig: '{
 apiVersion: v1, kind: Config, current-context: a, contexts: [{name: a, context: {cluster: a, user: a, namespace: tenant}}],
 clusters: [{name: a, cluster: {server: "https://south.example.com"}}], users: [{name: a, user: {token: a}}]}'}}
`
	north := fixture.Case{ProfileConfig: `regions: [{name: north, servers: ["https://north.example.com"]}]`}
	for spec, isRefused := range map[string]bool{"credentialsBindingName: earlier": true, "provider: {workers: null}": true, "": false} {
		before := north
		before.Spec = spec
		planned := run(manifests(t, before), "plan", "--from", "-", "--to", file(t, manifests(t, north)+secret), "--provider-namespace", "tenant")
		assert.Equal(t, isRefused, !strings.Contains(planned.stdout, "POOL"), "%s: %v", spec, planned)
		if isRefused {
			assert.Contains(t, planned.stdout+planned.stderr, "south.example.com", spec)
		}
	}
}
