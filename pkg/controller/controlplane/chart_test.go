package controlplane

import (
	"errors"
	"runtime"
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/charts"
	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
)

func TestAChartFailsWhereItCannotServe(t *testing.T) {
	chart := objectChart{name: "seed"}
	require.ErrorIs(t, chart.Apply(t.Context(), nil, "", nil, "", "", nil), errors.ErrUnsupported)
	require.ErrorIs(t, chart.Delete(t.Context(), nil, ""), errors.ErrUnsupported)
	_, _, err := chart.Render(nil, "", nil, "", "", nil)
	require.ErrorContains(t, err, "no input")
}

func TestRenderingKeepsNothing(t *testing.T) {
	images, err := charts.ImageVector()
	require.NoError(t, err)
	chart := objectChart{build: func(desiredcontrolplane.ControlPlane) ([]client.Object, error) {
		return []client.Object{&appsv1.Deployment{}, &snapshotv1.VolumeSnapshotClass{}}, nil
	}}
	heapAfter := func(renderings int) int64 {
		for range renderings {
			_, manifests, err := chart.Render(nil, "", images, "1.34.3", "1.34.3", chartValues{inputKey: desiredcontrolplane.ControlPlane{}})
			require.NoError(t, err)
			require.Regexp(t, "(?s)^---\napiVersion: apps/v1\nkind: Deployment\n.*---\napiVersion: snapshot.storage.k8s.io/v1\n", string(manifests))
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	before := heapAfter(1)
	require.Less(t, heapAfter(200)-before, int64(1<<20))
}
