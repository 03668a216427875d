package e2e

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

var recordTo = flag.String("record", "", "write what a running shoot has stored to this new file, for test/upgrade")

// TestRecordARunningShoot reads from the API servers what the real programs have stored.
func TestRecordARunningShoot(t *testing.T) {
	if *recordTo == "" {
		t.Skip("it needs -record")
	}
	require.NoFileExists(t, *recordTo, "a release's fixtures are written once")
	s := newShoot(t, "stored")
	require.NoError(t, land.Provider.GrantClaims(t.Context(), s.name, "ipam"))
	s.reconcile(fixture.Case{
		ProfileConfig: fixture.OfferedNetwork + ", loadBalancers: {annotations: {example.com/pool: teams}}",
		Networks:      fixture.OfferedNodeNetwork, Pool: "minimum: 2, maximum: 2", Worker: "hostMaintenance: Migrate",
	})
	nodes := s.awaitNodes(2)
	web := s.loadBalancer("web", "loadBalancerSourceRanges: [198.51.100.0/24]")
	web.awaitEndpoints(nodes[0].Name, nodes[1].Name)
	web.awaitAddress()

	var recorded []any
	for _, source := range []struct {
		cluster *local.Cluster
		query   string
	}{
		{land.Garden, "cloudprofile " + s.name},
		{land.Garden, "shoot -n " + project + " " + s.name},
		{s.plane().Seed.Cluster, "infrastructures,workers,machineclasses -n " + s.technicalID()},
		{s.plane().Shoot, "service -n default web"},
		{land.Provider.Cluster, "virtualmachines,leases,services,endpointslices -A -l " + labels.Set(s.ownerLabels()).String()},
	} {
		output, err := source.cluster.Kubectl(t.Context(), nil, append([]string{"get", "-o", "json"}, strings.Fields(source.query)...)...)
		require.NoError(t, err)
		var list struct{ Items []any }
		require.NoError(t, json.Unmarshal([]byte(output), &list))
		if recorded = append(recorded, list.Items...); list.Items == nil {
			recorded = append(recorded, json.RawMessage(output))
		}
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(*recordTo), 0o750))
	require.NoError(t, os.WriteFile(*recordTo, []byte(fixture.YAML(t, recorded...)), 0o600))
	s.delete()
}
