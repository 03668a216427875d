package pool_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestImagesAreCachedPerClassAndSize(t *testing.T) {
	images := desiredpool.CachedImages(fixture.Case{MorePools: []string{
		"name: same, zones: [north-a, north-b], volume: {size: 40960Mi}",
		"name: larger, volume: {size: 50Gi}",
		"name: faster, volume: {type: fast}",
	}}.Resolved(t))
	require.Len(t, images, 3)
	fixture.Golden(t, "cached-image", images[0])
	require.Empty(t, desiredpool.CachedImages(fixture.Case{Worker: "disablePreAllocatedDataVolumes: true"}.Resolved(t)))
}

func TestPoolsSplitOverZones(t *testing.T) {
	zones, err := desiredpool.Zones(fixture.Case{Pool: "minimum: 3, maximum: 5, zones: [north-a, north-b]"}.Resolved(t))
	require.NoError(t, err)
	var summary []string
	for _, zone := range zones {
		d := zone.Deployment
		summary = append(summary, fmt.Sprintf("%s %d-%d surge %s in %s", d.Name, d.Minimum,
			d.Maximum, d.Strategy.RollingUpdate.MaxSurge, d.Labels[corev1.LabelTopologyZone]))
	}
	require.Equal(t,
		[]string{"shoot--dev--test-main-z1 2-3 surge 1 in north-a", "shoot--dev--test-main-z2 1-2 surge 1 in north-b"}, summary)
}

func TestEveryZoneSurgesIfNoNodeMayBeMissing(t *testing.T) {
	for _, none := range []string{"0", "0%"} {
		zones, err := desiredpool.Zones(fixture.Case{Pool: "zones: [north-a, north-b], maxSurge: 1, maxUnavailable: " + none}.Resolved(t))
		require.NoError(t, err)
		surge, unavailable := desiredmachine.RolloutBounds(zones[1].Deployment.Strategy, 1)
		require.Equal(t, []int{1, 0}, []int{surge, unavailable}, none)
	}
}
