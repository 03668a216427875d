package bootdata

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/coreos/go-systemd/v22/unit"
	"k8s.io/utils/ptr"
)

// networkdFiles returns a systemd-networkd file for each interface. networkd applies the first file that matches, so
// these come before the image's own, and the pod network's takes the one interface that no MAC has claimed.
func networkdFiles(interfaces []guestInterface) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, guest := range interfaces {
		name, selector := "20-kubevirt-pod.network", section("Match", "Name", "en*")
		if !guest.onPodNetwork() {
			// The type keeps out bridges and VLANs, which inherit a MAC.
			name, selector = "10-kubevirt-"+guest.name+".network", section("Match", "MACAddress", guest.mac, "Type", "ether")
		}
		content, err := io.ReadAll(unit.SerializeSections(append(selector, networkdSections(guest.ethernet)...)))
		if err != nil {
			return nil, err
		}
		files[name] = content
	}
	return files, nil
}

func networkdSections(config ethernet) []*unit.UnitSection {
	dhcp, linkLocal := "no", "ipv6"
	switch {
	case config.DHCP4 && config.DHCP6:
		dhcp = "yes"
	case config.DHCP4:
		dhcp = "ipv4"
	case config.DHCP6:
		dhcp = "ipv6"
	case len(config.Addresses) == 0:
		linkLocal = "no"
	}
	var mtu string
	network := []string{"DHCP", dhcp}
	for _, address := range config.Addresses {
		network = append(network, "Address", address.String())
	}
	if config.MTU != 0 {
		mtu = fmt.Sprint(config.MTU)
	}
	sections := slices.Concat(
		section("Link", "MTUBytes", mtu, "RequiredForOnline", strconv.FormatBool(!config.Optional)),
		section("Network", append(network, "LinkLocalAddressing", linkLocal, "IPv6AcceptRA", optionalBool(config.AcceptRA),
			"DNS", strings.Join(config.Nameservers.Addresses, " "), "Domains", strings.Join(config.Nameservers.Search, " "))...),
	)
	if config.DHCP4 {
		overrides := ptr.Deref(config.DHCP4Overrides, dhcpOverrides{UseDNS: true})
		sections = append(sections,
			section("DHCPv4", "ClientIdentifier", config.DHCPIdentifier, "UseMTU", strconv.FormatBool(config.MTU == 0),
				"UseDNS", strconv.FormatBool(overrides.UseDNS), "UseDomains", "false",
				"UseRoutes", optionalBool(overrides.UseRoutes), "UseGateway", optionalBool(overrides.UseRoutes))...)
	}
	if overrides := config.DHCP6Overrides; overrides != nil {
		sections = append(sections, section("DHCPv6", "UseDNS", strconv.FormatBool(overrides.UseDNS))...)
		sections = append(sections, section("IPv6AcceptRA", "UseDNS", strconv.FormatBool(overrides.UseDNS))...)
	}
	for _, route := range config.Routes {
		sections = append(sections, section("Route", "Destination", route.To, "Gateway", route.Via, "Scope", route.Scope)...)
	}
	return sections
}

// section takes names and values in turn, and leaves out those without a value.
func section(name string, pairs ...string) []*unit.UnitSection {
	result := &unit.UnitSection{Section: name}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			result.Entries = append(result.Entries, &unit.UnitEntry{Name: pair[0], Value: pair[1]})
		}
	}
	return []*unit.UnitSection{result}
}

func optionalBool(value *bool) string {
	if value == nil {
		return ""
	}
	return strconv.FormatBool(*value)
}
