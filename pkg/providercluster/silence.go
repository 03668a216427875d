package providercluster

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
)

// promptly is the time in which a server that works begins to answer, or refuses a connection.
const promptly = 2 * time.Second

// endpoint is where credentials lead. Behind one address, a proxy may pick the cluster by the name.
type endpoint struct {
	server, serverName string
}

func endpointOf(creds credentials.Credentials) endpoint {
	return endpoint{creds.Server, creds.TLSServerName}
}

// silence knows whether a server has stopped answering. All teams share it, so nothing counts that one of them can bring about
// alone: neither a refusal, nor a certificate that it distrusts, nor a request that hangs while others are answered.
type silence struct {
	mutex      sync.Mutex
	lastAnswer time.Time
	// cause is set while the server is silent.
	cause error
	// trial is the one request that is waiting for a silent server.
	trial *trial
}

type trial struct {
	began time.Time
	ended chan struct{}
}

type roundTripperFunc func(*http.Request) (*http.Response, error)

func (f roundTripperFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// guard keeps requests from waiting for a silent server.
func (s *silence) guard(next http.RoundTripper) http.RoundTripper {
	return roundTripperFunc(func(request *http.Request) (*http.Response, error) {
		own, err := s.admit()
		if err != nil {
			return nil, err
		}
		began := time.Now()
		response, err := next.RoundTrip(request)
		s.record(began, own, err)
		return response, err
	})
}

// admit returns an error for a request that is not to be sent, and a trial for the one that finds out whether the server is back.
func (s *silence) admit() (*trial, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.cause == nil {
		return nil, nil
	}
	running := s.trial
	if running == nil {
		s.trial = &trial{began: time.Now(), ended: make(chan struct{})}
		return s.trial, nil
	}
	// A trial that has just begun may be about to succeed, and failing now would cost this shoot a whole back-off.
	if patience := promptly - time.Since(running.began); patience > 0 {
		s.mutex.Unlock()
		select {
		case <-running.ended:
		case <-time.After(patience):
		}
		s.mutex.Lock()
	}
	if s.cause == nil {
		return nil, nil
	}
	// As text, as that request's deadline is not this one's.
	return nil, fmt.Errorf("not sent, as the server has stopped answering (%s)", s.cause.Error())
}

func (s *silence) record(began time.Time, own *trial, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case err == nil:
		s.lastAnswer, s.cause = time.Now(), nil
	case time.Since(began) < promptly:
		if own != nil { // requests that fail at once hold no worker, and each should have its own error
			s.cause = nil
		}
	case !s.lastAnswer.After(began):
		s.cause = err
	}
	if own != nil {
		s.trial = nil
		close(own.ended)
	}
}
