package providercluster

import (
	"context"
	"errors"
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

// silence knows whether a server has stopped answering. All teams share it, so what one of them can bring about alone must not
// harm the others: a refusal, a certificate that it distrusts, or requests that hang for it alone.
type silence struct {
	mutex      sync.Mutex
	lastAnswer time.Time
	// cause is set while the server is silent.
	cause error
	// Two requests at a time wait for a silent server: one of the clients whose requests have hung, and one of the others.
	trialOfHung, trialOfOthers *trial
}

type trial struct {
	began time.Time
	ended chan struct{}
}

// guardedTransport is one client's way to a server.
type guardedTransport struct {
	*silence
	next http.RoundTripper
	// lastHung is guarded by the mutex of the silence.
	lastHung time.Time
}

// guard keeps requests from waiting for a silent server.
func (s *silence) guard(next http.RoundTripper) http.RoundTripper {
	return &guardedTransport{silence: s, next: next}
}

func (t *guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	endTrial, err := t.admit()
	if err != nil {
		return nil, err
	}
	began := time.Now()
	response, err := t.next.RoundTrip(request)

	t.mutex.Lock()
	defer t.mutex.Unlock()
	switch {
	case err == nil:
		t.lastAnswer, t.cause = time.Now(), nil
	case errors.Is(request.Context().Err(), context.Canceled):
	case time.Since(began) < promptly:
		if endTrial != nil { // requests that fail at once hold no worker, and each should have its own error
			t.cause = nil
		}
	case !t.lastAnswer.After(began):
		t.cause, t.lastHung = err, time.Now()
	}
	if endTrial != nil {
		endTrial()
	}
	return response, err
}

// admit returns an error for a request that is not to be sent, and a function for one that finds out whether the server is back.
func (t *guardedTransport) admit() (endTrial func(), _ error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.cause == nil {
		return nil, nil
	}
	place := &t.trialOfOthers
	if t.lastHung.After(t.lastAnswer) {
		place = &t.trialOfHung
	}
	running := *place
	if running == nil {
		*place = &trial{began: time.Now(), ended: make(chan struct{})}
		return func() { close((*place).ended); *place = nil }, nil
	}
	// A trial that has just begun may be about to succeed, and failing now would cost this shoot a whole back-off.
	if patience := promptly - time.Since(running.began); patience > 0 {
		t.mutex.Unlock()
		select {
		case <-running.ended:
		case <-time.After(patience):
		}
		t.mutex.Lock()
	}
	if t.cause == nil {
		return nil, nil
	}
	// As text, as that request's deadline is not this one's.
	return nil, fmt.Errorf("not sent, as the server has stopped answering (%s)", t.cause.Error())
}

// IsSilent reports whether a server has stopped answering.
func (c *Clients) IsSilent(server string) (isSilent bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for at, found := range c.silences {
		found.mutex.Lock()
		isSilent = isSilent || at.server == server && found.cause != nil
		found.mutex.Unlock()
	}
	return isSilent
}
