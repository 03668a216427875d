package seedcluster

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// endpoint is one end of a connection. cluster and pod are nil unless it is a pod.
type endpoint struct {
	cluster *Cluster
	pod     *corev1.Pod
	address netip.AddrPort
}

// Server answers in place of a container that does not run.
type Server struct {
	// Pods and Port select the connections.
	Pods labels.Set
	Port uint16
	// Serve takes a connection over, unless it fails.
	Serve func(ctx context.Context, connection net.Conn, pod *corev1.Pod) error
}

// AddServer has a Server take its connections from now on.
func (c *Cluster) AddServer(server Server) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.servers = append(c.servers, server)
}

func (n *Network) proxy(listener *net.TCPListener) {
	for {
		connection, err := listener.AcceptTCP()
		if err != nil {
			return // it has been closed
		}
		go func() {
			if err := n.route(context.Background(), connection); err != nil {
				logf.Log.Info("Refused a connection", "from", connection.RemoteAddr().String(), "reason", err.Error())
				_ = connection.Close()
			}
		}()
	}
}

func (n *Network) route(ctx context.Context, connection *net.TCPConn) error {
	destination, err := originalDestination(connection)
	if err != nil {
		return err
	}
	from, to := endpoint{address: connection.RemoteAddr().(*net.TCPAddr).AddrPort()}, endpoint{address: destination}
	for _, c := range n.allClusters() {
		if pod := c.kubelet.podAt(from.address.Addr()); pod != nil {
			from.cluster, from.pod = c, pod
		}
		if pod := c.kubelet.podAt(destination.Addr()); pod != nil {
			to.cluster, to.pod = c, pod
		} else if service := c.serviceAt(ctx, destination.Addr()); service != nil {
			if to, err = c.backend(ctx, service, destination.Port()); err != nil {
				return err
			}
		}
	}
	if allServices.Contains(to.address.Addr()) || loadBalancers.Contains(to.address.Addr()) {
		return fmt.Errorf("no Service has the address %s", destination.Addr())
	}
	return n.connect(ctx, connection, from, to)
}

// Forward passes a connection on from a pod to a Service, as a proxy in that pod would.
func (c *Cluster) Forward(ctx context.Context, connection net.Conn, from *corev1.Pod, to client.ObjectKey, port uint16) error {
	service := &corev1.Service{}
	if err := c.cache.Get(ctx, to, service); err != nil {
		return err
	}
	backend, err := c.backend(ctx, service, port)
	if err != nil {
		return err
	}
	address, _ := c.kubelet.servingAt(from)
	return c.Network.connect(ctx, connection, endpoint{c, from, netip.AddrPortFrom(address, 0)}, backend)
}

func (n *Network) connect(ctx context.Context, connection net.Conn, from, to endpoint) error {
	if err := n.admit(ctx, from, to, corev1.ProtocolTCP); err != nil {
		return err
	}
	if server := serverOf(to); server != nil {
		return server.Serve(ctx, connection, to.pod)
	}
	upstream, err := net.DialTimeout("tcp", to.address.String(), 5*time.Second)
	if err != nil {
		return err
	}
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // either end may hang up
		_ = to.Close()
	}
	go relay(upstream, connection)
	go relay(connection, upstream)
	return nil
}

func serverOf(to endpoint) *Server {
	if to.pod == nil {
		return nil
	}
	to.cluster.mutex.Lock()
	defer to.cluster.mutex.Unlock()
	for _, server := range to.cluster.servers {
		if server.Port == to.address.Port() && server.Pods.AsSelector().Matches(labels.Set(to.pod.Labels)) {
			return &server
		}
	}
	return nil
}

// originalDestination asks the kernel what a redirected connection was made to.
func originalDestination(connection *net.TCPConn) (destination netip.AddrPort, _ error) {
	raw, err := connection.SyscallConn()
	if err != nil {
		return destination, err
	}
	controlErr := raw.Control(func(socket uintptr) {
		// The answer is a sockaddr_in, for which the library has no getter. This one's buffer has room for it.
		var answer *unix.IPv6Mreq
		if answer, err = unix.GetsockoptIPv6Mreq(int(socket), unix.SOL_IP, unix.SO_ORIGINAL_DST); err == nil {
			sockaddr := answer.Multiaddr
			destination = netip.AddrPortFrom(netip.AddrFrom4([4]byte(sockaddr[4:8])), binary.BigEndian.Uint16(sockaddr[2:4]))
		}
	})
	return destination, errors.Join(controlErr, err)
}
