package bootdata

import (
	"cmp"
	"encoding/json"
	"net"
	"net/netip"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// The part of OpenStack's network_data.json that we write, with the keys that cloud-init adds to it.
type (
	driveNetworkData struct {
		Links    []driveLink    `json:"links"`
		Networks []driveNetwork `json:"networks"`
	}
	driveLink struct {
		ID   string `json:"id"`
		Type string `json:"type"`
		// Name stands in for MAC on the pod network, where that changes at every restart.
		Name string `json:"name,omitempty"`
		MAC  string `json:"ethernet_mac_address,omitempty"`
		MTU  int32  `json:"mtu,omitempty"`
	}
	driveNetwork struct {
		ID          string       `json:"id"`
		Link        string       `json:"link"`
		Type        string       `json:"type"`
		Address     string       `json:"ip_address,omitempty"`
		Netmask     string       `json:"netmask,omitempty"`
		Routes      []driveRoute `json:"routes,omitempty"`
		Nameservers []string     `json:"dns_nameservers,omitempty"`
		Search      []string     `json:"dns_search,omitempty"`
	}
	driveRoute struct {
		Network string `json:"network"`
		Netmask string `json:"netmask"`
		Gateway string `json:"gateway"`
	}
)

// configDriveNetworkData can say nothing more of a DHCP network than its MTU. Validation refuses the rest.
func configDriveNetworkData(interfaces []guestInterface) ([]byte, error) {
	var data driveNetworkData
	for _, guest := range interfaces {
		link := driveLink{ID: guest.name, Type: "phy", MAC: guest.mac, MTU: guest.MTU}
		if guest.onPodNetwork() {
			link.Name = naming.PodInterfaceGuestName
		}
		data.Links = append(data.Links, link)

		networks, err := driveNetworks(guest.ethernet)
		if err != nil {
			return nil, err
		}
		for i, network := range networks {
			if network.ID, network.Link = guest.name, link.ID; i > 0 {
				network.ID += "-ipv6"
			}
			data.Networks = append(data.Networks, network)
		}
	}
	return json.MarshalIndent(data, "", "  ")
}

// driveNetworks returns one for each IP family of an interface. The first has the name servers.
func driveNetworks(config ethernet) (networks []driveNetwork, _ error) {
	if config.DHCP4 {
		networks = append(networks, driveNetwork{Type: "ipv4_dhcp"})
	}
	if config.DHCP6 {
		networks = append(networks, driveNetwork{Type: "ipv6_dhcp"})
	}
	for i, address := range config.Addresses {
		network := driveNetwork{Type: "ipv6", Address: address.Addr().String(), Netmask: netmask(address)}
		if address.Addr().Is4() {
			network.Type = "ipv4"
		}
		if i == 0 {
			network.Nameservers, network.Search = config.Nameservers.Addresses, config.Nameservers.Search
		}
		for _, given := range config.Routes {
			to, err := netip.ParsePrefix(given.To)
			if err != nil {
				return nil, err
			}
			if onLink := netip.PrefixFrom(to.Addr(), 0).Masked().Addr(); len(config.Addresses) == 1 || onLink.Is4() == address.Addr().Is4() {
				network.Routes = append(network.Routes,
					driveRoute{Network: to.Addr().String(), Netmask: netmask(to), Gateway: cmp.Or(given.Via, onLink.String())})
			}
		}
		networks = append(networks, network)
	}
	return networks, nil
}

func netmask(prefix netip.Prefix) string {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen()))
	return mask.String()
}
