package shoot_test

import (
	"testing"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/intstr"

	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

func TestPeakCountsEveryZonesSurge(t *testing.T) {
	for _, c := range []struct {
		surge, unavailable string
		zones              int
		peak               int64
	}{
		{"1", "0", 1, 7}, {"1", "0", 3, 9}, {"1", "1", 3, 7}, {"4", "0", 3, 10},
		{"10%", "0", 3, 9}, {"0", "1", 3, 6}, {"some", "0", 3, 6}, {"1", "", 3, 6},
	} {
		pool := shootpkg.Pool{WorkerPool: extensionsv1alpha1.WorkerPool{
			Maximum: 6, MaxSurge: intstr.Parse(c.surge),
			MaxUnavailable: intstr.Parse(c.unavailable), Zones: make([]string, c.zones),
		}}
		require.Equal(t, c.peak, pool.Peak(), "%+v", c)
	}
}
