// Package faults puts a proxy before an API server, which spoils requests on demand.
package faults

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Fault is what happens to one request.
type Fault int

// The faults. All but LostAnswer and EmptyList keep the request from the server.
const (
	None Fault = iota
	// LostAnswer closes the connection after the server has carried the request out.
	LostAnswer
	Unreachable
	TooManyRequests
	ServerError
	Conflict
	Timeout
	// NotInstalled is a bare 404, as a server gives for an API group that it does not know, and a proxy without a route
	// for anything.
	NotInstalled
	// Hang answers nothing, until the client gives up.
	Hang
	Unauthorized
	Forbidden
	// EmptyList answers a list by labels with no items, and makes a watch start again with such a list. Single objects are found.
	EmptyList
)

// Proxy is a running proxy on loopback.
type Proxy struct {
	server *httptest.Server
	decide atomic.Pointer[func(*http.Request) Fault]
	// uninstalled is an API group that the server seems not to have.
	uninstalled atomic.Pointer[string]
}

// Start starts a proxy that, until Set, passes everything on with the client's own token.
func Start(target *rest.Config) (*Proxy, error) {
	address, err := url.Parse(target.Host)
	if err != nil {
		return nil, err
	}
	forward := httputil.NewSingleHostReverseProxy(address)
	forward.FlushInterval, forward.ErrorLog = -1, log.New(io.Discard, "", 0)
	if forward.Transport, err = rest.TransportFor(rest.AnonymousClientConfig(target)); err != nil {
		return nil, err
	}

	p := &Proxy{}
	p.Set(func(*http.Request) Fault { return None })
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		switch group := p.uninstalled.Load(); {
		case group != nil && request.URL.Path == "/apis":
			serveGroupsWithout(*group, forward, writer, request)
		case group != nil && strings.HasPrefix(request.URL.Path, "/apis/"+*group+"/"):
			serve(NotInstalled, forward, writer, request)
		default:
			serve((*p.decide.Load())(request), forward, writer, request)
		}
	}))
	p.server.Config.ErrorLog = forward.ErrorLog
	p.server.StartTLS()
	return p, nil
}

func serve(fault Fault, forward http.Handler, writer http.ResponseWriter, request *http.Request) {
	refuse := func(err *apierrors.StatusError) {
		status := err.Status()
		status.APIVersion, status.Kind = "v1", "Status"
		writer.Header().Set("Content-Type", "application/json")
		writer.WriteHeader(int(status.Code))
		_ = json.NewEncoder(writer).Encode(status)
	}
	injected := errors.New("injected fault")
	switch fault {
	case None:
		forward.ServeHTTP(writer, request)
	case LostAnswer:
		if request.URL.Query().Get("watch") == "" {
			forward.ServeHTTP(httptest.NewRecorder(), request)
		}
		panic(http.ErrAbortHandler)
	case Unreachable:
		panic(http.ErrAbortHandler)
	case TooManyRequests:
		refuse(apierrors.NewTooManyRequests(injected.Error(), 0))
	case ServerError:
		refuse(apierrors.NewInternalError(injected))
	case Conflict:
		refuse(apierrors.NewConflict(schema.GroupResource{}, "", injected))
	case Timeout:
		refuse(apierrors.NewTimeoutError(injected.Error(), 0))
	case Unauthorized:
		refuse(apierrors.NewUnauthorized(injected.Error()))
	case Forbidden:
		refuse(apierrors.NewForbidden(schema.GroupResource{}, "", injected))
	case EmptyList:
		query := request.URL.Query()
		if query.Get("watch") != "" && query.Get("sendInitialEvents") == "" {
			refuse(apierrors.NewResourceExpired(injected.Error()))
			return
		}
		if request.Method == http.MethodGet && query.Has("labelSelector") {
			query.Set("labelSelector", "example.com/nothing=true")
			request.URL.RawQuery = query.Encode()
		}
		forward.ServeHTTP(writer, request)
	case NotInstalled:
		http.NotFound(writer, request)
	case Hang:
		_, _ = io.Copy(io.Discard, request.Body) // only then does the server notice the client leaving
		<-request.Context().Done()
	}
}

func serveGroupsWithout(group string, forward http.Handler, writer http.ResponseWriter, request *http.Request) {
	answer := httptest.NewRecorder()
	request.Header.Del("Accept-Encoding")
	forward.ServeHTTP(answer, request)
	var list metav1.APIGroupList
	if err := json.NewDecoder(answer.Body).Decode(&list); err != nil {
		http.Error(writer, err.Error(), http.StatusBadGateway)
		return
	}
	list.Groups = slices.DeleteFunc(list.Groups, func(served metav1.APIGroup) bool { return served.Name == group })
	_ = json.NewEncoder(writer).Encode(list)
}

// Uninstall makes the server seem to lack an API group, in its discovery too, until the next Set.
func (p *Proxy) Uninstall(group string) {
	p.uninstalled.Store(&group)
}

// Set replaces the function that picks each request's fault. It is called concurrently.
func (p *Proxy) Set(decide func(*http.Request) Fault) {
	p.uninstalled.Store(nil)
	p.decide.Store(&decide)
}

// Disconnect ends all open requests, so that watches meet the present faults too.
func (p *Proxy) Disconnect() {
	p.server.CloseClientConnections()
}

// Reroute returns the kubeconfig with this proxy as its server.
func (p *Proxy) Reroute(kubeconfig []byte) ([]byte, error) {
	config, err := clientcmd.Load(kubeconfig)
	if err != nil {
		return nil, err
	}
	for _, cluster := range config.Clusters {
		cluster.Server = p.server.URL
		cluster.CertificateAuthorityData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	}
	return clientcmd.Write(*config)
}

// Close stops the proxy.
func (p *Proxy) Close() {
	p.Set(func(*http.Request) Fault { return Unreachable })
	p.server.CloseClientConnections()
	p.server.Close()
}
