package seedcluster

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/miekg/dns"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// coreDNS is the pod that NetworkPolicies take the name server for.
var coreDNS = &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
	Namespace: metav1.NamespaceSystem, Name: "coredns", Labels: map[string]string{"k8s-app": "kube-dns"},
}}

// SetRecord makes a name resolve in all clusters.
func (n *Network) SetRecord(name string, address netip.Addr) {
	n.zone.Store(name, address)
}

// DeleteRecord undoes SetRecord.
func (n *Network) DeleteRecord(name string) {
	n.zone.Delete(name)
}

// nameServerOf returns the tenth address of a range of Services.
func nameServerOf(services netip.Prefix) netip.Addr {
	address := services.Addr().As4()
	address[3] = 10
	return netip.AddrFrom4(address)
}

func (c *Cluster) nameServer() netip.Addr {
	return nameServerOf(c.Services)
}

func resolverConfig(nameServer netip.Addr, namespace string) []byte {
	return fmt.Appendf(nil, "nameserver %s\nsearch %s.svc.cluster.local svc.cluster.local cluster.local\noptions ndots:5\n",
		nameServer, namespace)
}

func (c *Cluster) serveDNS() error {
	address := netip.AddrPortFrom(c.nameServer(), 53)
	socket, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(address))
	if err != nil {
		return err
	}
	c.runner.Defer(func() { _ = socket.Close() })
	go func() {
		_ = dns.ActivateAndServe(nil, socket, dns.HandlerFunc(func(writer dns.ResponseWriter, query *dns.Msg) {
			ctx, asker := context.Background(), writer.RemoteAddr().(*net.UDPAddr).AddrPort()
			from := endpoint{c, c.kubelet.podAt(asker.Addr()), asker}
			if c.Network.admit(ctx, from, endpoint{c, coreDNS, address}, corev1.ProtocolUDP) == nil {
				_ = writer.WriteMsg(c.answer(ctx, query)) // the asker tries again
			}
		}))
	}()
	return nil
}

func (c *Cluster) answer(ctx context.Context, query *dns.Msg) *dns.Msg {
	reply, question := new(dns.Msg).SetReply(query), query.Question[0]
	reply.RecursionAvailable = true
	if address := c.lookUp(ctx, strings.TrimSuffix(question.Name, ".")); !address.IsValid() {
		reply.Rcode = dns.RcodeNameError
	} else if question.Qtype == dns.TypeA {
		reply.Answer = []dns.RR{
			&dns.A{Hdr: dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: address.AsSlice()},
		}
	}
	return reply
}

func (c *Cluster) lookUp(ctx context.Context, name string) (address netip.Addr) {
	if record, found := c.Network.zone.Load(name); found {
		return record.(netip.Addr)
	}
	if inCluster, found := strings.CutSuffix(name, ".svc.cluster.local"); found {
		var service corev1.Service
		name, namespace, _ := strings.Cut(inCluster, ".")
		if c.cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &service) == nil {
			address, _ = netip.ParseAddr(service.Spec.ClusterIP) // a headless one has none
		}
	}
	return address
}
