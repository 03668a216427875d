package guests

import (
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// exposedAddress is where a guest's namespace offers what has been exposed. The guest needs its default route for it.
const exposedAddress = "198.18.0.1"

// Link is the network behind one interface. Its router has the subnet's first address, and its name server the second.
type Link struct {
	MAC string
	// Address and Address6 are the guest's of each family, with the length of their subnets. IPv6 reaches only the link's router.
	Address, Address6 netip.Prefix
	// DHCP reports whether a server offers them, with the router, the name server and SearchDomains.
	DHCP          bool
	SearchDomains []string
}

// networkScript sets up the namespace that it runs in, and then becomes the program in its arguments.
func (h *Hypervisor) networkScript(launch Launch) string {
	lines := []string{"ip link set lo up", "ip address add " + exposedAddress + " dev lo", forwarding}
	var addresses []netip.Addr
	dnsmasq := []string{
		"dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --no-hosts --leasefile-ro --no-ping --dhcp-authoritative",
		"--address=/" + Domain + "/" + exposedAddress, "--address=/#/",
	}
	for i, device := range launch.Instance.Spec.Domain.Devices.Interfaces {
		link, tap := launch.Links[device.Name], tapName(i)
		lines = append(lines, "ip tuntap add "+tap+" mode tap", "ip link set "+tap+" up")
		if subnet := link.Address6.Masked(); subnet.IsValid() {
			lines = append(lines, fmt.Sprintf("ip address add %s/%d dev %s nodad", subnet.Addr().Next(), subnet.Bits(), tap))
			if link.DHCP {
				dnsmasq = append(dnsmasq, "--enable-ra", fmt.Sprintf("--dhcp-range=%[1]s,%[1]s,%d,infinite", link.Address6.Addr(), subnet.Bits()))
			}
		}
		if !link.Address.IsValid() {
			continue
		}
		subnet := link.Address.Masked()
		router, guest := subnet.Addr().Next(), link.Address.Addr()
		// A route to the guest alone, as two of its links may have the same subnet.
		lines = append(lines,
			fmt.Sprintf("ip address add %s/%d dev %s noprefixroute", router, subnet.Bits(), tap),
			fmt.Sprintf("ip address add %s/32 dev %s", router.Next(), tap),
			fmt.Sprintf("ip route replace %s dev %s", guest, tap),
			// The guest takes the others of its subnet for neighbours.
			"echo 1 > /proc/sys/net/ipv4/conf/"+tap+"/proxy_arp")
		addresses = append(addresses, guest)
		if !link.DHCP {
			continue
		}
		dnsmasq = append(dnsmasq,
			fmt.Sprintf("--dhcp-range=%s,static,%s,infinite", subnet.Addr(), net.IP(net.CIDRMask(subnet.Bits(), 32))),
			fmt.Sprintf("--dhcp-host=%s,set:%s,%s", link.MAC, tap, guest),
			fmt.Sprintf("--dhcp-option=tag:%s,option:router,%s", tap, router),
			fmt.Sprintf("--dhcp-option=tag:%s,option:dns-server,%s", tap, router.Next()))
		if len(link.SearchDomains) > 0 {
			dnsmasq = append(dnsmasq, fmt.Sprintf("--dhcp-option=tag:%s,option:domain-search,%s",
				tap, local.ShellQuote(strings.Join(link.SearchDomains, ","))))
		}
	}
	lines = append(append(lines, h.uplink(addresses...)...), strings.Join(dnsmasq, " ")+" &")

	for _, port := range h.ports() {
		lines = append(lines, fmt.Sprintf("socat TCP-LISTEN:%d,bind=%s,fork UNIX-CONNECT:%s &",
			port, exposedAddress, local.ShellQuote(h.socketOf(port))))
	}
	return strings.Join(append(lines, `exec "$@"`), "\n")
}

func tapName(index int) string {
	return fmt.Sprint("tap", index)
}
