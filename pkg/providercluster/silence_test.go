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
	guarded  http.RoundTripper
	requests atomic.Int32
}

func newMoodyServer() *moodyServer {
	s := &moodyServer{}
	s.guarded = (&silence{}).guard(roundTripperFunc(func(request *http.Request) (*http.Response, error) {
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
	}))
	return s
}

func (s *moodyServer) ask(mood string) error {
	response, err := s.guarded.RoundTrip(&http.Request{Method: mood})
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestOnlyOneRequestWaitsForASilentServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newMoodyServer()
		require.EqualError(t, server.ask("hang"), "timed out")
		var requests sync.WaitGroup
		requests.Go(func() { assert.EqualError(t, server.ask("hang"), "timed out") })
		time.Sleep(promptly)
		began := time.Now()
		for range 200 {
			require.EqualError(t, server.ask("hang"), "not sent, as the server has stopped answering (timed out)")
		}
		require.Equal(t, began, time.Now())
		requests.Wait()
		require.EqualValues(t, 2, server.requests.Load())

		// It is back, and those that come together with the first to ask are served too.
		for range 10 {
			requests.Go(func() { assert.NoError(t, server.ask("answer")) })
		}
		requests.Wait()
	})
}

func TestOneTeamsFailuresDoNotSilenceAServer(t *testing.T) {
	for name, fail := range map[string]func(*moodyServer){
		"a refusal": func(s *moodyServer) { _ = s.ask("refuse") },
		"a request that hangs while others are answered": func(s *moodyServer) {
			time.AfterFunc(time.Second, func() { _ = s.ask("answer") })
			_ = s.ask("hang")
		},
		"a refusal after a silence": func(s *moodyServer) { _, _ = s.ask("hang"), s.ask("refuse") },
	} {
		synctest.Test(t, func(t *testing.T) {
			server := newMoodyServer()
			fail(server)
			var hanging sync.WaitGroup
			hanging.Go(func() { _ = server.ask("hang") })
			time.Sleep(2 * promptly)
			assert.NoError(t, server.ask("answer"), name)
			hanging.Wait()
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
