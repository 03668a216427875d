package desired

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
)

// The part of cloud-init's network configuration, version 2, that we write.
type (
	networkData struct {
		Version   int                 `json:"version"`
		Ethernets map[string]ethernet `json:"ethernets"`
	}
	ethernet struct {
		Match          *match         `json:"match,omitempty"`
		DHCP4          bool           `json:"dhcp4"`
		DHCP6          bool           `json:"dhcp6,omitempty"`
		DHCPIdentifier string         `json:"dhcp-identifier,omitempty"`
		DHCP4Overrides *dhcpOverrides `json:"dhcp4-overrides,omitempty"`
		AcceptRA       *bool          `json:"accept-ra,omitempty"`
		Optional       bool           `json:"optional,omitempty"`
	}
	match struct {
		MACAddress string `json:"macaddress"`
	}
	dhcpOverrides struct {
		UseRoutes   bool `json:"use-routes"`
		UseDNS      bool `json:"use-dns"`
		RouteMetric int  `json:"route-metric"`
	}
)

// secondaryRouteMetric keeps the default route on the node network in guests that ignore use-routes.
const secondaryRouteMetric = 2000

// networkData is written also for a lone interface, because cloud-init's fallback remembers the first boot's MAC.
func (m Machine) networkData() ([]byte, error) {
	data := networkData{Version: 2, Ethernets: map[string]ethernet{}}
	for _, nic := range m.nics() {
		key, config := kubevirt.PodInterfaceGuestName, m.ethernet(nic)
		if !nic.onPodNetwork() {
			key, config.Match = nic.name, &match{MACAddress: nic.mac}
		}
		data.Ethernets[key] = config
	}
	return yaml.Marshal(data)
}

func (m Machine) ethernet(nic nic) ethernet {
	// Clones of an image can share a machine ID, from which the default identifier is made.
	config := ethernet{DHCP4: true, DHCPIdentifier: "mac"}
	if nic.name == kubevirt.NodeInterface {
		families := m.Class.IPFamilies
		config.DHCP4 = len(families) == 0 || slices.Contains(families, corev1.IPv4Protocol)
		config.DHCP6 = slices.Contains(families, corev1.IPv6Protocol)
	} else {
		config.DHCP4Overrides = &dhcpOverrides{RouteMetric: secondaryRouteMetric}
		config.AcceptRA, config.Optional = new(false), true
	}
	return config
}
