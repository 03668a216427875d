package providercluster

import (
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
)

// moodyServer lets requests hang until their time is up, or refuses or answers them, as their method says.
type moodyServer struct {
	silence  silence
	requests atomic.Int32
}

func (s *moodyServer) RoundTrip(request *http.Request) (*http.Response, error) {
	s.requests.Add(1)
	switch request.Method {
	case "hang":
		time.Sleep(requestTimeout)
		return nil, errors.New("timed out")
	case "refuse":
		return nil, errors.New("refused")
	}
	time.Sleep(100 * time.Millisecond)
	return &http.Response{Body: http.NoBody}, nil
}

// newTeam returns a function that sends a team's requests.
func (s *moodyServer) newTeam() func(mood string) error {
	guarded := s.silence.guard(s)
	return func(mood string) error {
		response, err := guarded.RoundTrip(&http.Request{Method: mood})
		if err != nil {
			return err
		}
		return response.Body.Close()
	}
}

func TestOnlyTwoRequestsWaitForASilentServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &moodyServer{}
		first := server.newTeam()
		require.EqualError(t, first("hang"), "timed out")
		var requests sync.WaitGroup
		requests.Go(func() { assert.EqualError(t, first("hang"), "timed out") })
		requests.Go(func() { assert.EqualError(t, server.newTeam()("hang"), "timed out") })
		time.Sleep(promptly)
		began := time.Now()
		for range 100 {
			require.EqualError(t, first("hang"), "not sent, as the server has stopped answering (timed out)")
			require.ErrorContains(t, server.newTeam()("hang"), "not sent")
		}
		require.Equal(t, began, time.Now())
		requests.Wait()
		require.EqualValues(t, 3, server.requests.Load())

		// It is back, and those that come together with the first to ask are served too.
		for range 10 {
			requests.Go(func() { assert.NoError(t, first("answer")) })
		}
		requests.Wait()
	})
}

func TestOneTeamsFailuresDoNotSilenceAServer(t *testing.T) {
	for _, moods := range [][]string{{"refuse", "refuse"}, {"hang", "hang"}, {"hang", "refuse"}} {
		synctest.Test(t, func(t *testing.T) {
			server := &moodyServer{}
			failing, other := server.newTeam(), server.newTeam()
			var requests sync.WaitGroup
			requests.Go(func() {
				for i := range 20 {
					_ = failing(moods[i%2])
				}
			})
			for range 10 {
				time.Sleep(47 * time.Second)
				for range 3 {
					requests.Go(func() { assert.NoError(t, other("answer"), moods) })
				}
			}
			requests.Wait()
		})
	}
}

func TestLookUpsKeepNothingAndIdleClientsGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clients := NewSeedWideClients("test")
		lookUp := func(server string) *Client {
			found, err := clients.For(credentials.Credentials{Server: server})
			require.NoError(t, err)
			return found
		}
		used, inUse := lookUp("https://127.0.0.1:1"), credentials.Credentials{Server: "https://127.0.0.1:1"}
		lookUp("https://127.0.0.1:2")
		require.Zero(t, testing.AllocsPerRun(24*120, func() {
			_, _ = clients.For(inUse)
			time.Sleep(30 * time.Second)
		}))
		lookUp("https://127.0.0.1:3")
		require.Same(t, used, lookUp("https://127.0.0.1:1"))
		require.Len(t, clients.clients, 2)
		require.Len(t, clients.silences, 2)
	})
}
