package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// The figures come from the webhook server's own histogram, which includes decoding and encoding.
// A Shoot with one pool is the baseline.
func BenchmarkAdmission(b *testing.B) {
	for _, pools := range []int{1, 20} {
		b.Run(fmt.Sprint("pools=", pools), func(b *testing.B) {
			land, _ := start(b)
			c := fixture.Case{Networks: fixture.StaticNodeNetwork, Worker: "devices: {rng: {}}"}
			for i := range pools - 1 {
				c.MorePools = append(c.MorePools,
					fmt.Sprintf("name: pool%d, providerConfig: %s", i, fixture.Config(b, "WorkerConfig", c.Worker).Raw))
			}
			shoot := c.Shoot(b)
			for range 500 {
				require.NoError(b, local.Await(b.Context(), time.Minute, func() error {
					return land.Garden.Create(b.Context(), shoot.DeepCopy(), client.DryRunAll)
				}))
			}
			for _, metric := range scrape(b, land.AdmissionMetrics, "controller_runtime_webhook_latency_seconds") {
				if strings.HasSuffix(metric.GetLabel()[0].GetValue(), "/validate") {
					reportLatency(b, metric.GetHistogram())
				}
			}
		})
	}
}

func reportLatency(b *testing.B, histogram *dto.Histogram) {
	calls := float64(histogram.GetSampleCount())
	b.ReportMetric(1000*histogram.GetSampleSum()/calls, "mean-ms")
	for _, bucket := range histogram.GetBucket() {
		if float64(bucket.GetCumulativeCount()) >= 0.99*calls {
			b.ReportMetric(1000*bucket.GetUpperBound(), "p99-at-most-ms")
			return
		}
	}
}
