// Package bench measures the programs in the landscape. `make bench` runs it.
package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

const (
	project = "garden-dev"
	// healthCheckPeriod is the extension's default.
	healthCheckPeriod = 30 * time.Second
)

// start gives a benchmark a landscape of its own, so that none runs among another's leftovers.
func start(b *testing.B) (*landscape.Landscape, kubevirtcluster.Tenant) {
	return startCheckingEvery(b, healthCheckPeriod)
}

func startCheckingEvery(b *testing.B, period time.Duration) (*landscape.Landscape, kubevirtcluster.Tenant) {
	land, err := landscape.Start(context.Background(), landscape.Options{HealthCheckPeriod: period})
	require.NoError(b, err)
	b.Cleanup(land.Close)
	land.CloseOnInterrupt()
	tenant, err := land.Provider.AddTenant(b.Context(), fixture.Namespace)
	require.NoError(b, err)
	require.NoError(b, land.AddProject(b.Context(), project))
	require.NoError(b, land.AddCredentials(b.Context(), project, "test", tenant.SecretData()))
	require.NoError(b, land.Garden.Create(b.Context(), fixture.Case{}.Profile(b)))
	require.NoError(b, land.Provider.Offer(b.Context(), tenant.Namespace, fixture.Case{}.Profile(b)))
	b.ReportMetric(0, "ns/op")
	return land, tenant
}

func scrape(b *testing.B, address, name string) []*dto.Metric {
	text, err := local.Fetch(b.Context(), "http://"+address+"/metrics")
	require.NoError(b, err)
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	require.NoError(b, err)
	require.NotEmpty(b, families[name].GetMetric(), name)
	return families[name].GetMetric()
}

func residentMiB(b *testing.B, address string) float64 {
	return scrape(b, address, "process_resident_memory_bytes")[0].GetGauge().GetValue() / (1 << 20)
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// timed does a job for each number in [from, to), ten at a time.
func timed(b *testing.B, from, to int, job func(int) error) time.Duration {
	return timedAtOnce(b, 10, from, to, job)
}

func timedAtOnce(b *testing.B, atOnce, from, to int, job func(int) error) time.Duration {
	var group errgroup.Group
	group.SetLimit(atOnce)
	began := time.Now()
	for i := from; i < to; i++ {
		group.Go(func() error { return job(i) })
	}
	require.NoError(b, group.Wait())
	return time.Since(began)
}

func requests(b *testing.B, land *landscape.Landscape, tenant kubevirtcluster.Tenant) []kubevirtcluster.Request {
	all, err := land.Provider.Requests(tenant)
	require.NoError(b, err)
	return all
}

func reportMemory(b *testing.B, pid int) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	require.NoError(b, err)
	for field, unit := range map[string]string{"VmRSS": "MiB", "RssAnon": "MiB-anonymous"} {
		kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s+(\d+)`).FindSubmatch(status)[1]), 64)
		require.NoError(b, err)
		b.ReportMetric(kibibytes/1024, unit)
	}
}
