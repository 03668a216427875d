package bench

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

var thousandShoots = flag.Bool("thousand-shoots", false, "have the extension serve 1,000 shoots too, which takes a quarter of an hour")

// idleWindow is the time after which an idle shoot's health checks repeat themselves.
const idleWindow = 4 * healthCheckPeriod

func (c *crowd) processorSeconds() float64 {
	return scrape(c.B, c.land.Seed.ExtensionMetrics, "process_cpu_seconds_total")[0].GetCounter().GetValue()
}

func (c *crowd) healthChecks() (count float64) {
	for _, metric := range scrape(c.B, c.land.Seed.ExtensionMetrics, "controller_runtime_reconcile_total") {
		if strings.HasPrefix(metric.GetLabel()[0].GetValue(), "healthcheck") {
			count += metric.GetCounter().GetValue()
		}
	}
	return count
}

func (c *crowd) report(value float64, unit string) {
	c.ReportMetric(value, fmt.Sprint(unit, "-of-", len(c.shoots)))
}

// growByAHundred reports the extension's processor time for a new shoot and for an idle one, and its memory.
func (c *crowd) growByAHundred(teams []kubevirtcluster.Tenant) {
	earlier, before, began := len(c.shoots), c.processorSeconds(), time.Now()
	c.grow(100, teams)
	growing, minutes := c.processorSeconds()-before, time.Since(began).Minutes()
	c.requireHealthy()

	before, checks := c.processorSeconds(), c.healthChecks()
	time.Sleep(idleWindow)
	// By the checks that were made, so that a machine which cannot keep up does not make them seem cheap.
	shootMinutes := (c.healthChecks() - checks) / 2 * healthCheckPeriod.Minutes()
	idle := (c.processorSeconds() - before) / shootMinutes
	c.report(1000*(growing-idle*minutes*float64(earlier))/100, "cpu-ms/new-shoot")
	c.report(1000*idle, "cpu-ms/idle-minute")
	c.report(100*shootMinutes/idleWindow.Minutes()/float64(len(c.shoots)), "%-checks-made")
	c.report(residentMiB(c.B, c.land.Seed.ExtensionMetrics), "MiB")
}

func BenchmarkExtension(b *testing.B) {
	c := newCrowd(b, healthCheckPeriod)
	teams := c.addTeams(100, nil)
	c.growByAHundred(teams)

	before := len(requests(b, c.land, teams[0]))
	timed(b, 0, shootsPerTeam, func(i int) error { return c.reconcile(c.shoots[i]) })
	writes := slices.DeleteFunc(requests(b, c.land, teams[0])[before:], func(r kubevirtcluster.Request) bool { return !r.IsWrite() })
	b.ReportMetric(float64(len(writes)), "writes-unchanged")

	c.loseACluster(200)
	if *thousandShoots {
		c.grow(600, c.addTeams(600, nil))
		c.growByAHundred(c.addTeams(100, nil))
	}
}

// loseACluster adds shoots behind a proxy that then answers nothing, and has them all reconciled.
func (c *crowd) loseACluster(shoots int) {
	proxy, err := faults.Start(c.land.Provider.Config)
	require.NoError(c, err)
	c.Cleanup(proxy.Close)
	first := len(c.shoots)
	c.grow(shoots, c.addTeams(shoots, proxy))
	// The samples span the time in which the first requests hang, and the time after.
	timeAnother := func() float64 {
		seconds := make([]float64, 15)
		for i := range seconds {
			time.Sleep(2 * time.Second)
			seconds[i] = timed(c.B, i, i+1, func(i int) error { return c.reconcile(c.shoots[i]) }).Seconds()
		}
		c.Logf("seconds for a shoot on the other cluster: %.2f", seconds)
		return median(seconds)
	}
	alone := timeAnother()

	proxy.Set(func(*http.Request) faults.Fault { return faults.Hang })
	lost := time.Now()
	timed(c.B, first, first+shoots, func(i int) error {
		infrastructure := &extensionsv1alpha1.Infrastructure{}
		if err := c.awaitReconciled(c.shoots[i], infrastructure, time.Time{}); err != nil {
			return err
		}
		worker, err := c.land.Seed.Worker(c.Context(), c.shoots[i], c.profile, infrastructure.Status.ProviderStatus, userData)
		if err != nil {
			return err
		}
		return errors.Join(c.land.Seed.Infrastructure(c.shoots[i], true).Deploy(c.Context()), worker.Deploy(c.Context()))
	})
	beside := timeAnother()
	c.ReportMetric(alone, "s-alone")
	c.ReportMetric(beside/alone, "beside-a-silent-cluster/alone")

	time.Sleep(time.Until(lost.Add(90 * time.Second))) // for the back-off to reach its limit
	proxy.Set(func(*http.Request) faults.Fault { return faults.None })
	c.ReportMetric(timed(c.B, first, first+shoots, func(i int) error {
		return errors.Join(c.awaitReconciled(c.shoots[i], &extensionsv1alpha1.Infrastructure{}, lost),
			c.awaitReconciled(c.shoots[i], &extensionsv1alpha1.Worker{}, lost))
	}).Seconds(), "s-until-all-are-back")
}

// liveHeapMiB returns the least that the extension's collections leave in ten seconds.
func (c *crowd) liveHeapMiB() float64 {
	samples := make([]float64, 20)
	for i := range samples {
		samples[i] = scrape(c.B, c.land.Seed.ExtensionMetrics, "go_gc_heap_live_bytes")[0].GetGauge().GetValue()
		time.Sleep(500 * time.Millisecond)
	}
	return slices.Min(samples) / (1 << 20)
}

// A few shoots are checked as often as in a day, only faster.
func BenchmarkADayOfHealthChecks(b *testing.B) {
	const shoots, perHour = 4, 2 * float64(time.Hour/healthCheckPeriod)
	c := newCrowd(b, 100*time.Millisecond)
	c.grow(shoots, c.addTeams(shoots, nil))
	c.requireHealthy()
	for _, hours := range []float64{2, 12, 24} {
		for c.healthChecks() < shoots*hours*perHour {
			time.Sleep(5 * time.Second)
		}
		b.ReportMetric(residentMiB(b, c.land.Seed.ExtensionMetrics), fmt.Sprint("MiB-after-", hours, "h"))
		// Resident memory swings with the garbage by more than a slow leak would add.
		b.ReportMetric(c.liveHeapMiB(), fmt.Sprint("live-MiB-after-", hours, "h"))
	}
}
