package guests

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// HostAddress is that of the provider's hosts, which are one network namespace that routes between all guests.
const HostAddress = "198.18.0.2"

// uplinkAddress is the far end of each of that namespace's links.
const uplinkAddress = "198.18.0.3"

// forwarding is a setting of the network namespace in which it is made.
const forwarding = "echo 1 > /proc/sys/net/ipv4/ip_forward"

// startHost makes the hosts' namespace. The guests' are made in the same user namespace, so that links can join them.
func (h *Hypervisor) startHost(ctx context.Context) error {
	ready := h.path("host-is-ready")
	script := strings.Join([]string{
		"ip link set lo up", "ip address add " + HostAddress + " dev lo", forwarding, "echo $$ > " + local.ShellQuote(ready), "exec sleep infinity",
	}, "\n")
	if _, err := h.start("guests-host", "unshare", "--user", "--map-root-user", "--net", "sh", "-ec", script); err != nil {
		return err
	}
	return local.Await(ctx, time.Minute, func() error {
		text, err := os.ReadFile(ready)
		if _, unread := fmt.Sscanln(string(text), &h.hostPID); err != nil || unread != nil {
			return fmt.Errorf("cannot make the hosts' network namespace: %s", h.runner.LogEnd("guests-host"))
		}
		return nil
	})
}

func (h *Hypervisor) start(name string, command ...string) (*local.Process, error) {
	program, err := exec.LookPath(command[0])
	if err != nil {
		return nil, err
	}
	return h.runner.Start(name, program, command[1:], []string{"PATH=" + os.Getenv("PATH")})
}

// inHost returns a command that runs a script in the hosts' namespace, or with --net in a new one. The PID namespace ends
// all that the script has started together with it.
func (h *Hypervisor) inHost(script string, moreNamespaces ...string) []string {
	command := []string{"nsenter", fmt.Sprint("--target=", h.hostPID), "--user", "--net", "--preserve-credentials", "unshare", "--pid", "--fork", "--kill-child"}
	return append(append(command, moreNamespaces...), "sh", "-ec", script, "script")
}

// uplink returns the lines that link a new network namespace to the hosts', which routes these addresses to it.
func (h *Hypervisor) uplink(addresses ...netip.Addr) []string {
	host, device := fmt.Sprintf("/proc/%d/ns/net", h.hostPID), fmt.Sprint("link", h.links.Add(1))
	onHost := "nsenter --net=" + host + " ip "
	lines := []string{
		"ip link add uplink type veth peer name " + device + " netns " + host, onHost + "link set " + device + " up",
		"ip address add " + uplinkAddress + " dev uplink", "ip link set uplink up", "ip route add default via " + HostAddress + " dev uplink onlink",
	}
	for _, address := range addresses {
		lines = append(lines, fmt.Sprintf("%sroute replace %s via %s dev %s onlink", onHost, address, uplinkAddress, device))
	}
	return lines
}

// Fetch sends an HTTP request through the hosts' namespace, from a client of this address in a namespace of its own.
func (h *Hypervisor) Fetch(ctx context.Context, client netip.Addr, address string) (string, error) {
	lines := append(h.uplink(client), fmt.Sprintf("ip address add %s dev uplink", client),
		fmt.Sprintf("exec curl --silent --show-error --fail --max-time 20 --noproxy '*' --interface %s --url %s", client, local.ShellQuote(address)))
	command := h.inHost(strings.Join(lines, "\n"), "--net")
	output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

// StartKubeProxy runs the kube-proxy of one of the provider's hosts, whose Node must have HostAddress. It needs nft.
func (h *Hypervisor) StartKubeProxy(ctx context.Context, provider *local.Cluster, host string) (*local.Process, error) {
	program, err := local.NodeProgram(ctx, "kube-proxy")
	server, urlErr := url.Parse(provider.Config.Host)
	if err := errors.Join(err, urlErr); err != nil {
		return nil, err
	}
	socket := h.path("provider-" + host)
	if _, err := h.start("guests-socat", "socat", "UNIX-LISTEN:"+socket+",fork,unlink-early", "TCP:"+server.Host); err != nil {
		return nil, err
	}
	script := fmt.Sprintf("socat TCP-LISTEN:%s,bind=127.0.0.1,fork,reuseaddr UNIX-CONNECT:%s &\nexec \"$@\"", server.Port(), local.ShellQuote(socket))
	return h.start("provider-kube-proxy", append(h.inHost(script, "--mount-proc", "--cgroup"), program,
		"--kubeconfig="+provider.Kubeconfig, "--hostname-override="+host, "--proxy-mode=nftables",
		// These would change settings of the whole machine.
		"--conntrack-max-per-core=0", "--conntrack-tcp-timeout-established=0", "--conntrack-tcp-timeout-close-wait=0", "--oom-score-adj=0")...)
}
