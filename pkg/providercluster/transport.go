package providercluster

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
)

// A tenant chooses the server, and one extension serves all tenants of a seed, so every answer is bounded.
const (
	// maxAnswerBytes is counted after decompression, and is room for a list of 4,000 VMs.
	maxAnswerBytes = 32 << 20
	maxItems       = 10_000
	maxListEntries = 250_000
	maxErrorBytes  = 64 << 10
	// clusterWideScale widens those limits for a program that lists all pods of a cluster.
	clusterWideScale = 32
)

// answerTransport hands on only answers that are cheap to decode, and that say what they seem to say.
type answerTransport struct {
	next  http.RoundTripper
	scale int
	// trustsProtobuf is for the lists of a server that the user has chosen. It has decoded all that it sends in that form.
	trustsProtobuf bool
}

// unauthorizedPauses lie between the tries of a request that gets a 401. An API server gives that answer also while its
// authenticator is briefly out of reach, and Gardener gives a shoot up at it.
var unauthorizedPauses = []time.Duration{300 * time.Millisecond, time.Second}

func (t answerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.try(request)
	for _, pause := range unauthorizedPauses {
		if err != nil || response.StatusCode != http.StatusUnauthorized {
			break
		}
		select {
		case <-request.Context().Done():
			return response, nil
		case <-time.After(pause):
		}
		_ = response.Body.Close()
		response, err = t.try(request)
	}
	if err == nil && response.StatusCode == http.StatusNotFound {
		if err = t.confirmNotFound(request, response); err != nil {
			return nil, err
		}
	}
	return response, err
}

func (t answerTransport) try(request *http.Request) (response *http.Response, err error) {
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	// Only JSON can be measured before it is decoded, and only in that form is a 404 understood.
	takesProtobuf := t.trustsProtobuf && request.URL.Query().Has("limit")
	accepted := slices.DeleteFunc(strings.Split(request.Header.Get("Accept"), ","), func(mediaType string) bool {
		return !strings.Contains(mediaType, runtime.ContentTypeJSON) && !takesProtobuf
	})
	// virt-api declares no media type for its empty answers, and refuses a request that does not end by taking any.
	request.Header.Set("Accept", cmp.Or(strings.Join(accepted, ","), runtime.ContentTypeJSON)+",*/*;q=0.1")
	if response, err = t.next.RoundTrip(request); err != nil {
		return nil, err
	}

	header, succeeded := response.Header, response.StatusCode < http.StatusMultipleChoices
	header.Del("Warning") // client-go would log each
	if takesProtobuf && response.StatusCode != http.StatusNotFound &&
		strings.HasPrefix(header.Get("Content-Type"), runtime.ContentTypeProtobuf) {
		return response, nil
	}
	if header.Get("Retry-After") != "" {
		header.Set("Retry-After", "1") // client-go sleeps that long, ten times over
	}
	if succeeded || strings.HasPrefix(header.Get("Content-Type"), runtime.ContentTypeJSON) {
		header.Set("Content-Type", runtime.ContentTypeJSON)
	} else {
		header.Set("Content-Type", "text/plain")
	}
	if succeeded && request.URL.Query().Get("watch") == "true" {
		events := bufio.NewScanner(response.Body)
		events.Buffer(nil, maxAnswerBytes)
		response.Body = &watchBody{Closer: response.Body, events: events, check: t.check}
		return response, nil
	}

	defer func(body io.Closer) { _ = body.Close() }(response.Body)
	limit := maxErrorBytes // an error may be cut, as its status code is enough
	if succeeded {
		limit = t.scale*maxAnswerBytes + 1
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)))
	if err == nil {
		body, err = t.check(body)
	}
	if err != nil {
		return nil, err
	}
	response.Body = readBody{bytes.NewBuffer(body)}
	return response, nil
}

// check returns the body in a form that is quick to decode.
func (t answerTransport) check(body []byte) ([]byte, error) {
	if len(body) > t.scale*maxAnswerBytes {
		return nil, fmt.Errorf("the server's answer is larger than %d MiB", t.scale*maxAnswerBytes>>20)
	}
	body, shape, err := bounded.ScanJSON(body)
	switch {
	case err != nil:
		return nil, errOutOfRange
	case shape.Items > t.scale*maxItems, shape.ListEntries > t.scale*maxListEntries:
		return nil, fmt.Errorf("the server's answer has more than %d objects, or %d list entries",
			t.scale*maxItems, t.scale*maxListEntries)
	}
	return body, nil
}

var errOutOfRange = errors.New("the server's answer has a quantity that is out of range")

// readBody is a body that has been read into memory.
type readBody struct {
	*bytes.Buffer
}

func (readBody) Close() error { return nil }

// watchBody checks a watch's events, of which the API server writes one on each line.
type watchBody struct {
	io.Closer
	events  *bufio.Scanner
	check   func([]byte) ([]byte, error)
	pending []byte
}

func (w *watchBody) Read(into []byte) (int, error) {
	for len(w.pending) == 0 {
		if !w.events.Scan() {
			return 0, cmp.Or(w.events.Err(), io.EOF)
		}
		event, err := w.check(w.events.Bytes())
		if err != nil {
			return 0, err
		}
		if !json.Valid(event) { // spread over lines, one event could be of any size
			return 0, errors.New("the server's watch does not send one event on each line")
		}
		w.pending = event
	}
	count := copy(into, w.pending)
	w.pending = w.pending[count:]
	return count, nil
}
