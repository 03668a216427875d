package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestPlan(t *testing.T) {
	const bridge = `tenantNetworks: [{name: a, config: '{"type":"bridge","mtu":1400}'}]`
	newerProfile := "kubernetes: {versions: [{version: 1.36.0}, {version: 1.34.3}]}, machineImages: [{name: ubuntu, " +
		"versions: [{version: 24.4.1}, {version: 24.4.0}]}]"
	for name, c := range map[string]struct {
		from, to fixture.Case
		expected string
	}{
		"nothing":           {expected: "main Keep []"},
		"bounds and labels": {to: fixture.Case{Pool: "minimum: 3, maximum: 9, labels: {team: a}"}, expected: "main Keep []"},
		"patch version":     {to: fixture.Case{Spec: "kubernetes: {version: 1.34.4}"}, expected: "main Keep []"},
		"empty config":      {to: fixture.Case{Worker: " "}, expected: "main Keep []"},
		"reformatted CNI": {
			from:     fixture.Case{Networks: bridge},
			to:       fixture.Case{Networks: strings.ReplaceAll(bridge, ",\"", ", \"")},
			expected: "main Keep []",
		},
		"a mirror": {to: fixture.Case{ProfileConfig: `machineImages: [{name: ubuntu, versions: [
			{version: 24.4.1, sourceURL: "https://mirror.example.com/1"}, {version: 24.4.0, sourceURL: "https://mirror.example.com/0"}]}]`}, expected: "main Keep []"},
		"Gardener's defaults": {
			from: fixture.Case{
				Spec: "kubernetes: {kubelet: {kubeReserved: {cpu: 80m, memory: 1Gi, pid: 20k}}}", Pool: "cri: {name: containerd}",
			},
			expected: "main Keep []",
		},
		"versions left out": {
			to: fixture.Case{
				ProfileSpec: newerProfile, Spec: "kubernetes: {version: null}", Pool: "machine: {image: null}",
			},
			expected: "main Keep []",
		},
		"an old fault": {
			from:     fixture.Case{Worker: "colour: red"},
			to:       fixture.Case{Worker: "colour: red", Pool: "maximum: 9"},
			expected: "main Keep []",
		},
		"minor version": {
			to:       fixture.Case{Spec: `kubernetes: {version: "1.35"}`},
			expected: "main Roll [the Kubernetes minor version changes from 1.34 to 1.35]",
		},
		"image": {
			to:       fixture.Case{Pool: "machine: {image: {version: 24.4.1}}"},
			expected: "main Roll [the image changes from ubuntu 24.4.0 to ubuntu 24.4.1]",
		},
		"ours": {to: fixture.Case{
			Pool: "dataVolumes: [{name: a, size: 1Gi}]", Worker: "memory: {hugepages: {pageSize: 2Mi}}", Networks: bridge,
		},
			expected: "main Roll [a change in dataVolumes a change in providerConfig a change in networks]"},
		"renamed": {to: fixture.Case{Pool: "name: next"}, expected: "next Add [the pool is new] main Remove [the pool is gone]"},
	} {
		t.Run(name, func(t *testing.T) {
			planned := run(manifests(t, c.from), "plan", "--from", "-", "--to", file(t, manifests(t, c.to)), "-o", "json")
			require.Equal(t, cli.ExitFine, planned.code, planned.stderr)
			var plan struct {
				Pools []struct {
					Name, Action string
					Reasons      []string
				}
			}
			require.NoError(t, json.Unmarshal([]byte(planned.stdout), &plan))
			var summary []string
			for _, pool := range plan.Pools {
				summary = append(summary, fmt.Sprintf("%s %s %v", pool.Name, pool.Action, pool.Reasons))
			}
			require.Equal(t, c.expected, strings.Join(summary, " "))
		})
	}
}

func TestPlanRefusesWhatAdmissionWould(t *testing.T) {
	planned := run(manifests(t, fixture.Case{}), "plan", "--from", "-",
		"--to", file(t, manifests(t, fixture.Case{Pool: "zones: [north-b]"})))
	require.Equal(t, cli.ExitFindings, planned.code)
	require.Contains(t, planned.stderr, "zones can only be appended")
	require.Empty(t, planned.stdout)
}
