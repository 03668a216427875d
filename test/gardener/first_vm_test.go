package gardener

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// The image's import takes a minute. A Worker that began it would be that far ahead of its first VM.
func BenchmarkFirstVM(b *testing.B) {
	const name = "first-vm"
	s, release := fromExample(b, "", name), land.Provider.HoldVolumes(name)
	imported := make(chan time.Time, 1)
	go func() {
		var images cdiv1beta1.DataVolumeList
		_ = local.Await(b.Context(), patience, func() error {
			if err := land.Provider.List(context.Background(), &images, client.InNamespace(name)); err != nil || len(images.Items) > 0 {
				return err
			}
			return errors.New("no import has begun")
		})
		imported <- time.Now()
		time.AfterFunc(time.Minute, release)
	}()
	s.create(b)

	worker, vms := &extensionsv1alpha1.Worker{}, &kubevirtv1.VirtualMachineList{}
	require.NoError(b, land.Gardener.Seed.Get(b.Context(), client.ObjectKey{Namespace: s.shoot.Status.TechnicalID, Name: name}, worker))
	require.NoError(b, land.Provider.List(b.Context(), vms, s.ownerLabels()))
	first := slices.MinFunc(vms.Items, func(a, b kubevirtv1.VirtualMachine) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(worker.CreationTimestamp.Sub(<-imported).Seconds(), "s-import-to-worker")
	b.ReportMetric(first.CreationTimestamp.Sub(worker.CreationTimestamp.Time).Seconds(), "s-worker-to-vm")
}
