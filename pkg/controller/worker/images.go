package worker

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// importWait is how long one reconcile waits for downloads, before it reports their progress and is retried.
// gardenlet waits twice as long for a Worker.
const importWait = 5 * time.Minute

var (
	importSeconds = prometheus.NewHistogram(prometheus.HistogramOpts{
		Namespace: naming.MetricsNamespace, Name: "image_import_duration_seconds",
		Help:    "Time taken by the imports into the image cache that a Worker has waited for.",
		Buckets: prometheus.ExponentialBuckets(10, 2, 9),
	})
	importFailures = prometheus.NewCounter(prometheus.CounterOpts{
		Namespace: naming.MetricsNamespace, Name: "image_import_failures_total",
		Help: "Reconciles of a Worker that a failing import has ended.",
	})
)

// Collectors returns the controller's metrics, for its program to register.
func Collectors() []prometheus.Collector {
	return []prometheus.Collector{importSeconds, importFailures}
}

// importImages returns once all images are cached, so that a download does not eat the machines' creation time-out.
func importImages(ctx context.Context, scope *providercluster.Scope, images []*cdiv1beta1.DataVolume) error {
	ctx, cancel := context.WithTimeout(providercluster.WithReason(ctx, "a worker pool needs the image"), importWait)
	defer cancel()

	var unfinished *cdiv1beta1.DataVolume
	var timer vmstatus.Timer
	err := providercluster.Poll(ctx, func() (bool, error) {
		var waiting []*cdiv1beta1.DataVolume
		var stalls []vmstatus.Stall
		var last *cdiv1beta1.DataVolume
		for _, image := range images {
			live, err := providercluster.Ensure(ctx, scope, image.DeepCopy(), nil)
			if err != nil {
				return false, err
			}
			if live.Status.Phase == cdiv1beta1.Succeeded && unfinished != nil {
				importSeconds.Observe(time.Since(live.CreationTimestamp.Time).Seconds()) // we have waited for it
			} else if live.Status.Phase != cdiv1beta1.Succeeded {
				waiting, last = append(waiting, image), live
				stalls = append(stalls, vmstatus.VolumeStalls(live)...)
			}
		}
		images, unfinished = waiting, last
		if stall := timer.Observe(stalls, time.Now()); stall != nil {
			importFailures.Inc()
			return false, stall.Err
		}
		return len(waiting) == 0, nil
	})
	if err != nil && ctx.Err() != nil && unfinished != nil {
		return errorclass.Errorf(errorclass.Transient,
			"the image in DataVolume %s is not imported yet (phase %q, progress %q); machines start once it is",
			client.ObjectKeyFromObject(unfinished), unfinished.Status.Phase, unfinished.Status.Progress)
	}
	return err
}
