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

		network := driveNetwork{ID: guest.name, Link: link.ID}
		switch {
		case len(guest.Addresses) > 0:
			if err := network.setStatic(guest.ethernet); err != nil {
				return nil, err
			}
		case guest.DHCP4:
			network.Type = "ipv4_dhcp"
		case guest.DHCP6:
			network.Type = "ipv6_dhcp"
		default:
			continue
		}
		data.Networks = append(data.Networks, network)
	}
	return json.MarshalIndent(data, "", "  ")
}

func (n *driveNetwork) setStatic(config ethernet) error {
	address := config.Addresses[0]
	n.Type, n.Address, n.Netmask = "ipv6", address.Addr().String(), netmask(address)
	n.Nameservers, n.Search = config.Nameservers.Addresses, config.Nameservers.Search
	if address.Addr().Is4() {
		n.Type = "ipv4"
	}
	for _, given := range config.Routes {
		to, err := netip.ParsePrefix(given.To)
		if err != nil {
			return err
		}
		onLink := netip.PrefixFrom(to.Addr(), 0).Masked().Addr().String()
		n.Routes = append(n.Routes,
			driveRoute{Network: to.Addr().String(), Netmask: netmask(to), Gateway: cmp.Or(given.Via, onLink)})
	}
	return nil
}

func netmask(prefix netip.Prefix) string {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(prefix.Bits(), prefix.Addr().BitLen()))
	return mask.String()
}
