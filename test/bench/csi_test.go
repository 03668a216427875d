package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

// The controller is the real process. The benchmark calls it in place of the sidecars.
func BenchmarkCSIController(b *testing.B) {
	const volumes, nodeCount, waiting = 200, 20, 30 * time.Second
	land, tenant := start(b)
	shoot := createShoot(b, land, fixture.Case{Pool: fmt.Sprintf("minimum: %[1]d, maximum: %[1]d", nodeCount)})
	plane, ctx := land.Gardenlet.ControlPlane(shoot), b.Context()
	var nodes corev1.NodeList
	require.NoError(b, plane.Shoot.List(ctx, &nodes))
	require.NoError(b, plane.StartCSIDriver(ctx, shoot.Status.TechnicalID))
	nodeOf := func(i int) string { return tenant.Namespace + "/" + nodes.Items[i%len(nodes.Items)].Name }
	attach := func(i int) error {
		_, err := plane.CSI.ControllerPublishVolume(ctx,
			&csi.ControllerPublishVolumeRequest{VolumeId: fmt.Sprint("pvc-", i), NodeId: nodeOf(i), VolumeCapability: fixture.OneWriter()})
		return err
	}
	detach := func(i int) error {
		_, err := plane.CSI.ControllerUnpublishVolume(ctx, &csi.ControllerUnpublishVolumeRequest{VolumeId: fmt.Sprint("pvc-", i), NodeId: nodeOf(i)})
		return err
	}
	requestsOf := func(work func()) float64 {
		sent := func() []kubevirtcluster.Request {
			time.Sleep(time.Second) // the log follows the answer
			return slices.DeleteFunc(requests(b, land, tenant), func(r kubevirtcluster.Request) bool {
				return !strings.HasPrefix(r.Program, naming.CSIDriverProgram)
			})
		}
		before := len(sent())
		work()
		during, kinds := sent()[before:], map[string]int{}
		for _, request := range during {
			kinds[request.Verb+" "+request.Resource]++
		}
		b.Log(kinds)
		return float64(len(during))
	}
	timed(b, 0, volumes, func(i int) error {
		_, err := plane.CSI.CreateVolume(ctx, &csi.CreateVolumeRequest{
			Name: fmt.Sprint("pvc-", i), VolumeCapabilities: []*csi.VolumeCapability{fixture.OneWriter()},
			Parameters: map[string]string{naming.CSIClassParameter: simulated.DefaultStorageClass},
		})
		return err
	})

	release, attached := land.Provider.HoldHotplug(tenant.Namespace), make(chan error)
	go func() { attached <- attach(0) }()
	time.Sleep(5 * time.Second)
	b.ReportMetric(requestsOf(func() { time.Sleep(waiting) }), "requests-while-waiting")
	release()
	require.NoError(b, <-attached)
	b.ReportMetric(requestsOf(func() { timed(b, 1, volumes, attach) })/(volumes-1), "requests/attach")
	b.ReportMetric(requestsOf(func() { time.Sleep(waiting) }), "requests-while-idle")
	reportMemory(b, plane.CSI.Driver.PID())
	b.ReportMetric(requestsOf(func() { timed(b, 0, volumes, detach) })/volumes, "requests/detach")
}
