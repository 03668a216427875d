package bench

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// tally counts what passes a proxy.
type tally struct {
	sync.Mutex
	requests map[string]int
	watches  []*http.Request
}

func (t *tally) count(request *http.Request) faults.Fault {
	t.Lock()
	defer t.Unlock()
	if request.URL.Query().Has("watch") {
		t.watches = append(t.watches, request)
	} else {
		t.requests[request.UserAgent()+" "+request.URL.Path]++
	}
	return faults.None
}

// perMinute counts each open watch by the time after which it will be renewed, as that may lie beyond the window.
func (t *tally) perMinute(b *testing.B, window time.Duration) (rate float64) {
	t.Lock()
	defer t.Unlock()
	for _, count := range t.requests {
		rate += float64(count) / window.Minutes()
	}
	for _, watch := range t.watches {
		if watch.Context().Err() == nil {
			seconds, err := strconv.ParseFloat(watch.URL.Query().Get("timeoutSeconds"), 64)
			require.NoError(b, err)
			rate += 60 / seconds
		}
	}
	b.Log(t.requests)
	return rate
}

// All of our programs run for a small shoot and a large one, each behind a proxy of its own. The window is the longest
// interval, short of a day, at which any of them asks.
func BenchmarkIdleShoot(b *testing.B) {
	const window = 30 * time.Minute
	land, tenant := start(b)
	tallies := map[string]*tally{}
	for name, morePools := range map[string][]string{"small": nil, "large": {"name: b, minimum: 7, maximum: 7", "name: c, minimum: 7, maximum: 7"}} {
		proxy, err := faults.Start(land.Provider.Config)
		require.NoError(b, err)
		b.Cleanup(proxy.Close)
		tallies[name] = &tally{requests: map[string]int{}}
		proxy.Set(tallies[name].count)
		team := tenant
		team.Kubeconfig, err = proxy.Reroute(tenant.Kubeconfig)
		require.NoError(b, err)
		require.NoError(b, land.AddCredentials(b.Context(), project, name, team.SecretData()))

		shoot := fixture.Case{Spec: "credentialsBindingName: " + name, Networks: fixture.StaticNodeNetwork, MorePools: morePools}.Shoot(b)
		shoot.Name = name
		require.NoError(b, local.Await(b.Context(), time.Minute, func() error { return land.Garden.Create(b.Context(), shoot) }))
		require.NoError(b, land.AwaitShoot(b.Context(), shoot, func(gardencorev1beta1.LastOperation) error { return nil }))
		require.NoError(b, land.Gardenlet.ControlPlane(shoot).StartCSIDriver(b.Context(), shoot.Status.TechnicalID))
	}
	time.Sleep(time.Minute)
	for _, seen := range tallies {
		seen.Lock()
		clear(seen.requests)
		seen.Unlock()
	}
	time.Sleep(window)
	for name, seen := range tallies {
		b.ReportMetric(seen.perMinute(b, window), fmt.Sprint("requests/minute-", name))
	}
}
