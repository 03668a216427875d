// Package neighbours stands in for what a real Gardener has in a seed beside this extension: the extensions for DNS,
// networking, operating systems and backups, etcd-druid, the Prometheus operator, Istio's ingress gateway and the VPN.
package neighbours

import (
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/seedcluster"
)

type neighbours struct {
	seed *seedcluster.Cluster
	// client reads from the manager's cache.
	client client.Client
	// gateway is nil unless guests are real.
	gateway *guests.Gateway
}

// Start has the stand-ins work in a cluster. Each begins once Gardener has installed the kinds that it serves.
func Start(seed *seedcluster.Cluster, gateway *guests.Gateway) error {
	n := neighbours{seed: seed, client: seed.Manager.GetClient(), gateway: gateway}
	n.addIngressGateway()
	n.addVPN()
	return errors.Join(n.addExtensions(), n.addEtcdDruid(), n.addPrometheusOperator())
}

func watch[T client.Object](n neighbours, kind T, step seedcluster.ObjectFunc[T], owned ...client.Object) error {
	definition := builder.ControllerManagedBy(n.seed.Manager).For(kind)
	for _, object := range owned {
		definition = definition.Owns(object)
	}
	return definition.Complete(reconcile.AsReconciler(n.client, step))
}

// serveHTTP answers the requests on one connection, in the background.
func serveHTTP(connection net.Conn, handler http.HandlerFunc) {
	// During a CA rotation, clients refuse the new certificate until they have the new bundle.
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	_ = server.Serve(&oneConnection{Conn: connection})
}

// oneConnection is a listener that is closed once it has accepted.
type oneConnection struct {
	net.Conn
	accepting sync.Once
}

func (l *oneConnection) Accept() (connection net.Conn, err error) {
	err = net.ErrClosed
	l.accepting.Do(func() { connection, err = l.Conn, nil })
	return connection, err
}

func (l *oneConnection) Addr() net.Addr { return l.LocalAddr() }
func (l *oneConnection) Close() error   { return nil }
