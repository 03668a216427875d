package seedcluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"syscall"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/sandbox"
)

// Tools are the programs that the clusters need.
var Tools = local.Tools{
	"ip": "iproute2", "nft": "nftables", "bwrap": "bubblewrap",
	"unshare": "util-linux", "nsenter": "util-linux", "setpriv": "util-linux", "mount": "mount",
}

// All of these addresses exist inside the sandbox only.
var (
	// public is outside every cluster, and Gardener's NetworkPolicies take it for the internet.
	public = netip.MustParsePrefix("203.0.113.0/24")
	// loadBalancers and allServices are redirected to the proxy.
	loadBalancers = netip.MustParsePrefix("198.51.100.0/24")
	allServices   = netip.MustParsePrefix("10.112.0.0/12")
)

// maxClusters is the number of ranges of Services in allServices.
const maxClusters = 16

// Network connects the clusters. The kernel forwards nothing: each TCP connection of a pod, and each to a Service,
// is redirected to a proxy in this process.
type Network struct {
	runner *local.Runner
	// zone maps a public name to its address.
	zone sync.Map

	mutex                        sync.Mutex
	allotted                     int
	clusters                     []*Cluster
	lastPublic, lastLoadBalancer netip.Addr
	denied                       sets.Set[Denial]
}

// StartNetwork sets up the sandbox's network. Its programs resolve names as the first cluster's node does.
func StartNetwork(ctx context.Context, runner *local.Runner) (*Network, error) {
	if !sandbox.Inside() {
		return nil, errors.New("the seeds' network needs the sandbox")
	}
	n := &Network{runner: runner, lastPublic: public.Addr(), lastLoadBalancer: loadBalancers.Addr(), denied: sets.New[Denial]()}
	listener, err := net.ListenTCP("tcp4", nil)
	if err != nil {
		return nil, err
	}
	runner.Defer(func() { _ = listener.Close() })
	go n.proxy(listener)

	resolver, err := runner.WriteFile("resolv.conf", resolverConfig(nameServerOf(allServices), "default"))
	if err != nil {
		return nil, err
	}
	return n, errors.Join(
		syscall.Mount(resolver, "/etc/resolv.conf", "", syscall.MS_BIND, ""),
		local.Execute(ctx, "ip", "route", "add", "local", allServices.String(), "dev", "lo"),
		local.Execute(ctx, "ip", "route", "add", "local", loadBalancers.String(), "dev", "lo"),
		local.Execute(ctx, "nft", fmt.Sprintf(`table ip landscape {
			chain pods { type nat hook prerouting priority -100; meta l4proto tcp redirect to :%[1]d; }
			chain node { type nat hook output priority -100; ip daddr { %s, %s } meta l4proto tcp redirect to :%[1]d; }
		}`, listener.Addr().(*net.TCPAddr).Port, allServices, loadBalancers)),
	)
}

// AddPublicAddress returns an address to listen on for a server that is outside the clusters.
func (n *Network) AddPublicAddress(ctx context.Context) (netip.Addr, error) {
	address := n.next(&n.lastPublic)
	return address, addAddress(ctx, address)
}

func (n *Network) next(last *netip.Addr) netip.Addr {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	*last = last.Next()
	return *last
}

func addAddress(ctx context.Context, address netip.Addr) error {
	return local.Execute(ctx, "ip", "address", "add", address.String(), "dev", "lo")
}

func (n *Network) allotRanges(ctx context.Context, c *Cluster) error {
	n.mutex.Lock()
	index := byte(n.allotted)
	n.allotted++
	n.mutex.Unlock()
	if index >= maxClusters {
		return fmt.Errorf("the network has room for %d clusters", maxClusters)
	}
	c.Node = netip.AddrFrom4([4]byte{172, 18, index, 2})
	c.Nodes = netip.PrefixFrom(c.Node, 24).Masked()
	c.Pods = netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 96 + index}), 16)
	c.Services = netip.PrefixFrom(netip.AddrFrom4([4]byte{10, allServices.Addr().As4()[1] + index}), 16)
	return addAddress(ctx, c.Node)
}

func (n *Network) add(c *Cluster) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.clusters = append(n.clusters, c)
}

func (n *Network) allClusters() []*Cluster {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return slices.Clone(n.clusters)
}

// connectPod makes a pod's network namespace, which lasts as long as it is mounted on file.
func (c *Cluster) connectPod(ctx context.Context, file string, address netip.Addr) error {
	const script = `file=$1 link=$2 pod=$3 router=$4
touch "$file"
unshare --net="$file" sh -c 'echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start'
ip link add name "$link" up type veth peer name eth0 netns "$file"
ip address add "$router" dev "$link"
ip route add "$pod" dev "$link"
nsenter --net="$file" ip -batch - <<EOF
link set lo up
link set eth0 up
address add $pod dev eth0
route add $router dev eth0
route add default via $router
EOF`
	return local.Execute(ctx, "sh", "-ec", script, "sh",
		file, fmt.Sprintf("pod%x", address.As4()), address.String(), c.Pods.Addr().Next().String())
}
