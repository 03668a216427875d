package guests

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// The names under which guests reach the landscape.
const (
	Domain        = "landscape.test"
	APIServerName = "api." + Domain
	registryName  = "registry." + Domain
)

// The ports at which guests do. Each shoot's API server takes the next one.
const (
	RegistryPort       = 5000
	FirstAPIServerPort = 7443
)

// Gateway offers guests what runs on loopback: a registry with the nodes' images, and the shoots' API servers.
type Gateway struct {
	runner *local.Runner
	// address is where guests find it, and listen returns socat's address for one of its ports.
	address netip.Addr
	listen  func(port int) string

	// registry is the registry's address on loopback.
	registry  string
	csiImages struct {
		sync.Mutex
		areOffered bool
	}

	mutex   sync.Mutex
	exposed []int
}

// StartGateway is for guests on a real KubeVirt. It listens on loopback, to which the user forwards its ports from address.
func StartGateway(ctx context.Context, runner *local.Runner, address netip.Addr, progress io.Writer) (*Gateway, error) {
	image, err := cachedImage(ctx, Variants[0], progress)
	if err != nil {
		return nil, err
	}
	g := &Gateway{runner: runner, address: address, listen: func(port int) string {
		return fmt.Sprintf("TCP-LISTEN:%d,bind=127.0.0.1,fork,reuseaddr", port)
	}}
	return g, g.startRegistry(ctx, filepath.Join(image, "busybox"))
}

// ExposeAPIServer lets the guests that start from now on reach a loopback address, and returns its URL for them.
func (g *Gateway) ExposeAPIServer(loopback string) (string, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	port := FirstAPIServerPort + len(g.exposed) - 1 // the first is the registry's
	return fmt.Sprintf("https://%s:%d", APIServerName, port), g.expose(port, loopback)
}

// ExposeIngress lets the guests that start from now on reach a seed's ingress gateway, under any name in Domain.
func (g *Gateway) ExposeIngress(ingress netip.AddrPort) error {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.expose(int(ingress.Port()), ingress.String())
}

func (g *Gateway) expose(port int, loopback string) error {
	socat, err := exec.LookPath("socat")
	if err != nil {
		return err
	}
	g.exposed = append(g.exposed, port)
	_, err = g.runner.Start("guests-socat", socat, []string{g.listen(port), "TCP:" + loopback}, nil)
	return err
}

func (g *Gateway) ports() []int {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return slices.Clone(g.exposed)
}

// Directions returns the commands that make a guest pull every image from the registry, and find that and its API server.
func (g *Gateway) Directions() string {
	const dir = "/etc/containerd/certs.d/_default" // containerd 1.7 ignores a file there that has no host table
	return fmt.Sprintf(`echo '%s %s %s' >> /etc/hosts
mkdir -p %[4]s
cat > %[4]s/hosts.toml <<'EOF'
server = "http://%[3]s:%[5]d"
[host."http://%[3]s:%[5]d"]
EOF`, g.address, APIServerName, registryName, dir, RegistryPort)
}
