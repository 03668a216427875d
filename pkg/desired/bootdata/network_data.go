package bootdata

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	yamlv3 "go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// The part of cloud-init's network configuration, version 2, that we write.
type (
	networkConfig struct {
		Version   int                 `json:"version"`
		Ethernets map[string]ethernet `json:"ethernets"`
	}
	ethernet struct {
		Match          *match         `json:"match,omitempty"`
		DHCP4          bool           `json:"dhcp4"`
		DHCP6          bool           `json:"dhcp6,omitempty"`
		DHCPIdentifier string         `json:"dhcp-identifier,omitempty"`
		DHCP4Overrides *dhcpOverrides `json:"dhcp4-overrides,omitempty"`
		DHCP6Overrides *dhcpOverrides `json:"dhcp6-overrides,omitempty"`
		SetName        string         `json:"set-name,omitempty"`
		AcceptRA       *bool          `json:"accept-ra,omitempty"`
		Optional       bool           `json:"optional,omitempty"`
		Addresses      []netip.Prefix `json:"addresses,omitempty"`
		Routes         []route        `json:"routes,omitempty"`
		Nameservers    nameservers    `json:"nameservers,omitzero"`
		MTU            int32          `json:"mtu,omitempty"`
	}
	route struct {
		To    string `json:"to"`
		Via   string `json:"via,omitempty"`
		Scope string `json:"scope,omitempty"`
	}
	nameservers struct {
		Addresses []string `json:"addresses,omitempty"`
		Search    []string `json:"search,omitempty"`
	}
	match struct {
		MACAddress string `json:"macaddress"`
	}
	dhcpOverrides struct {
		UseRoutes   *bool `json:"use-routes,omitempty"`
		UseDNS      bool  `json:"use-dns"`
		RouteMetric int   `json:"route-metric,omitempty"`
	}
)

// secondaryRouteMetric keeps the default route on the node network in guests that ignore use-routes.
const secondaryRouteMetric = 2000

// guestInterface is an interface with its settings in the guest. All formats are written from it.
type guestInterface struct {
	nic
	ethernet
}

func (g Guest) guestInterfaces(addresses map[string][]netip.Addr) ([]guestInterface, error) {
	var interfaces []guestInterface
	for _, nic := range g.nics() {
		config, err := g.ethernet(nic, addresses[nic.network.Name])
		if err != nil {
			return nil, err
		}
		interfaces = append(interfaces, guestInterface{nic, config})
	}
	return interfaces, nil
}

// networkData is written also for a lone interface, because cloud-init's fallback remembers the first boot's MAC.
func networkData(interfaces []guestInterface) ([]byte, error) {
	data := networkConfig{Version: 2, Ethernets: map[string]ethernet{}}
	for i, guest := range interfaces {
		key := naming.PodInterfaceGuestName
		if !guest.onPodNetwork() {
			key, guest.Match = guest.name, &match{MACAddress: guest.mac}
			// cloud-init's networkd renderer finds an interface's overrides only by the name that it has in the guest.
			if guest.DHCP4Overrides != nil || guest.DHCP6Overrides != nil {
				guest.SetName = fmt.Sprintf("net%d", i)
			}
		}
		data.Ethernets[key] = guest.ethernet
	}
	plain, err := yaml.Marshal(data)
	var document yamlv3.Node
	if err = cmp.Or(err, yamlv3.Unmarshal(plain, &document)); err != nil {
		return nil, err
	}
	quoteSearchDomains(&document)
	var text bytes.Buffer
	encoder := yamlv3.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err = errors.Join(encoder.Encode(&document), encoder.Close())
	return text.Bytes(), err
}

// quoteSearchDomains quotes those that start with a digit. Go's libraries leave 2001-13-45 bare as it is no date, and
// cloud-init's reader fails on it because it looks like one.
func quoteSearchDomains(node *yamlv3.Node) {
	for i, child := range node.Content {
		quoteSearchDomains(child)
		if i == 0 || node.Content[i-1].Value != "search" {
			continue
		}
		for _, domain := range child.Content {
			if strings.IndexFunc(domain.Value, unicode.IsDigit) == 0 {
				domain.Style = yamlv3.DoubleQuotedStyle
			}
		}
	}
}

func (g Guest) ethernet(nic nic, addresses []netip.Addr) (ethernet, error) {
	addressing, onNodeNetwork := shootnetworks.GuestAddressing(nic.network), nic.name == naming.NodeInterface
	config := ethernet{
		MTU: addressing.MTU, Nameservers: nameservers{Addresses: addressing.Nameservers, Search: addressing.SearchDomains},
	}
	if onNodeNetwork {
		families := g.Class.IPFamilies
		config.DHCP4 = len(families) == 0 || slices.Contains(families, corev1.IPv4Protocol)
		config.DHCP6 = slices.Contains(families, corev1.IPv6Protocol)
		if config.DHCP6 {
			config.AcceptRA = new(true) // only these give an IPv6 default route, and a node forwards, which turns them off by default
		}
	} else {
		// Neither DHCP nor a router's advertisement may give a second default route, or hold up the boot.
		config.DHCP4, config.AcceptRA, config.Optional = addressing.Type == v1alpha1.AddressingDHCP, new(false), true
		if config.DHCP4 {
			config.DHCP4Overrides = &dhcpOverrides{UseRoutes: new(false), RouteMetric: secondaryRouteMetric}
		}
	}

	for _, family := range addressing.StaticFamilies() {
		subnet, err := netip.ParsePrefix(family.Subnet)
		index := slices.IndexFunc(addresses, func(address netip.Addr) bool { return address.Is4() == subnet.Addr().Is4() })
		if err != nil || index < 0 {
			return ethernet{}, fmt.Errorf("%s has no static address on network %s", g.Name, nic.network.Name)
		}
		config.Addresses = append(config.Addresses, netip.PrefixFrom(addresses[index], subnet.Bits()))
		// Not "default", which cloud-init understands only where it hands the file to netplan.
		everywhere := "0.0.0.0/0"
		if subnet.Addr().Is4() {
			config.DHCP4 = false
		} else {
			everywhere, config.DHCP6, config.AcceptRA = "::/0", false, new(false)
		}
		if family.Gateway != "" {
			config.Routes = append(config.Routes, route{To: everywhere, Via: family.Gateway})
		}
	}
	for _, given := range addressing.Routes {
		next := route{To: given.To, Via: given.Via}
		if given.Via == "" {
			next.Scope = "link"
		}
		config.Routes = append(config.Routes, next)
	}
	if config.DHCP4 {
		// Clones of an image can share a machine ID, from which the default identifier is made.
		config.DHCPIdentifier = "mac"
	}
	if onNodeNetwork {
		g.addDNSConfig(&config, nic)
	}
	return config, nil
}

// addDNSConfig gives the node network the pool's dnsConfig. KubeVirt passes that on only where it answers DHCP itself,
// and a guest that took the search domains from there would get the provider cluster's with them.
func (g Guest) addDNSConfig(config *ethernet, nic nic) {
	instance := g.Class.VM.Template.Spec
	dns := ptr.Deref(instance.DNSConfig, corev1.PodDNSConfig{})
	config.Nameservers.Search = slices.Concat(config.Nameservers.Search, dns.Searches)
	// cloud-init's networkd renderer takes search domains only together with name servers.
	if !nic.onPodNetwork() || len(dns.Searches) > 0 {
		config.Nameservers.Addresses = slices.Concat(config.Nameservers.Addresses, dns.Nameservers)
	}
	if nic.onPodNetwork() {
		return
	}
	if instance.DNSPolicy == corev1.DNSNone && config.DHCP4 {
		config.DHCP4Overrides = &dhcpOverrides{UseDNS: false}
	}
	if instance.DNSPolicy == corev1.DNSNone && config.DHCP6 {
		config.DHCP6Overrides = &dhcpOverrides{UseDNS: false}
	}
}
