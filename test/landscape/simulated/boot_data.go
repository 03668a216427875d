package simulated

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"path/filepath"
	"slices"

	"github.com/coreos/go-systemd/v22/unit"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
)

// bootData is the disk that KubeVirt makes of a VM's boot Secret.
type bootData struct {
	guests.Volume
	userData []byte
	network  guestNetworkData
}

// bootSecret names the Secret behind a volume, if there is one.
func bootSecret(volume kubevirtv1.Volume) string {
	switch {
	case volume.CloudInitNoCloud != nil:
		return volume.CloudInitNoCloud.UserDataSecretRef.Name
	case volume.CloudInitConfigDrive != nil:
		return volume.CloudInitConfigDrive.UserDataSecretRef.Name
	case volume.Secret != nil:
		return volume.Secret.SecretName
	}
	return ""
}

// readBootData returns the disk of a volume that has a bootSecret, and what a simulated guest reads from it.
func (s *Simulator) readBootData(
	ctx context.Context, instance *kubevirtv1.VirtualMachineInstance, volume kubevirtv1.Volume,
) (data bootData, err error) {
	read := func(name string) map[string][]byte {
		var secret corev1.Secret
		err = errors.Join(err, s.client.Get(ctx, client.ObjectKey{Namespace: instance.Namespace, Name: name}, &secret))
		return secret.Data
	}
	id, hostname, secret := instance.Spec.Domain.Firmware.UUID, instance.Spec.Hostname, read(bootSecret(volume))
	data.userData = secret["userdata"]
	var networkErr error
	switch {
	case volume.CloudInitNoCloud != nil:
		data.Label, data.Files = "cidata", map[string][]byte{
			"user-data": data.userData, "meta-data": fmt.Appendf(nil, `{"instance-id": %q, "local-hostname": %q}`, id, hostname),
		}
		if reference := volume.CloudInitNoCloud.NetworkDataSecretRef; reference != nil {
			data.Files["network-config"] = read(reference.Name)["networkdata"]
			data.network, networkErr = parseNetworkConfig(data.Files["network-config"])
		}
	case volume.CloudInitConfigDrive != nil:
		const dir = "openstack/latest/"
		data.Label, data.Files = "config-2", map[string][]byte{
			dir + "user_data": data.userData,
			dir + "meta_data.json": fmt.Appendf(nil, `{"instance_id": "%s.%s", "uuid": %q, "hostname": %q}`,
				instance.Name, instance.Namespace, id, hostname),
		}
		if reference := volume.CloudInitConfigDrive.NetworkDataSecretRef; reference != nil {
			data.Files[dir+"network_data.json"] = read(reference.Name)["networkdata"]
			data.network, networkErr = parseConfigDrive(data.Files[dir+"network_data.json"])
		}
	default:
		data.Label, data.Files = cmp.Or(volume.Secret.VolumeLabel, "cfgdata"), secret
		data.network, networkErr = parseNetworkdFiles(secret)
		// Only Ignition's units look at such a disk, and KubeVirt loses those unless all devices are on the root complex.
		if instance.Annotations[kubevirtv1.IgnitionAnnotation] == "" ||
			instance.Annotations[kubevirtv1.PlacePCIDevicesOnRootComplex] != "true" {
			data.userData, data.network = nil, nil
		}
	}
	return data, errors.Join(err, networkErr)
}

// guestNetworkData is what a simulated guest understands of its network settings. The first entry that fits counts.
type guestNetworkData []interfaceSettings

type interfaceSettings struct {
	// An interface is found by its MAC or else by its name, which may be a pattern.
	mac, name    string
	dhcp4, dhcp6 bool
	addresses    []netip.Prefix
}

// address returns the static one of a family, if there is one.
func (s interfaceSettings) address(is func(netip.Addr) bool) netip.Prefix {
	for _, address := range s.addresses {
		if is(address.Addr()) {
			return address
		}
	}
	return netip.Prefix{}
}

// of returns an interface's settings; none if the network data does not find it.
func (data guestNetworkData) of(device kubevirtv1.Interface) interfaceSettings {
	if data == nil {
		return interfaceSettings{dhcp4: true, dhcp6: true} // without network data, a guest asks on every interface
	}
	// systemd names a device for its PCI bus and slot.
	var bus, slot int
	_, _ = fmt.Sscanf(device.PciAddress, "0000:%x:%x.0", &bus, &slot)
	for _, settings := range data {
		named, _ := filepath.Match(settings.name, fmt.Sprintf("enp%ds%d", bus, slot))
		if settings.mac != "" && settings.mac == device.MacAddress || settings.mac == "" && named {
			return settings
		}
	}
	return interfaceSettings{}
}

func parseNetworkConfig(content []byte) (data guestNetworkData, err error) {
	var config struct {
		Ethernets map[string]struct {
			Match        struct{ MACAddress string }
			DHCP4, DHCP6 bool
			Addresses    []netip.Prefix
		}
	}
	err = yaml.Unmarshal(content, &config)
	for name, ethernet := range config.Ethernets {
		data = append(data, interfaceSettings{
			mac: ethernet.Match.MACAddress, name: name, dhcp4: ethernet.DHCP4, dhcp6: ethernet.DHCP6, addresses: ethernet.Addresses,
		})
	}
	return data, err
}

func parseConfigDrive(content []byte) (data guestNetworkData, err error) {
	var config struct {
		Links []struct {
			ID, Name string
			MAC      string `json:"ethernet_mac_address"`
		}
		Networks []struct {
			Link, Type string
			Address    netip.Addr `json:"ip_address"`
			Netmask    netip.Addr
		}
	}
	err = json.Unmarshal(content, &config)
	for _, link := range config.Links {
		settings := interfaceSettings{mac: link.MAC, name: link.Name}
		for _, network := range config.Networks {
			if bits, _ := net.IPMask(network.Netmask.AsSlice()).Size(); network.Link == link.ID {
				settings.dhcp4, settings.dhcp6 = settings.dhcp4 || network.Type == "ipv4_dhcp", settings.dhcp6 || network.Type == "ipv6_dhcp"
				settings.addresses = append(settings.addresses, netip.PrefixFrom(network.Address, bits))
			}
		}
		data = append(data, settings)
	}
	return data, err
}

func parseNetworkdFiles(files map[string][]byte) (data guestNetworkData, err error) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if filepath.Ext(name) != ".network" {
			continue
		}
		options, err := unit.DeserializeOptions(bytes.NewReader(files[name]))
		if err != nil {
			return nil, err
		}
		var settings interfaceSettings
		for _, option := range options {
			switch value := option.Value; option.Section + "." + option.Name {
			case "Match.MACAddress":
				settings.mac = value
			case "Match.Name":
				settings.name = value
			case "Network.DHCP":
				settings.dhcp4, settings.dhcp6 = value == "ipv4" || value == "yes", value == "ipv6" || value == "yes"
			case "Network.Address":
				address, err := netip.ParsePrefix(value)
				if err != nil {
					return nil, err
				}
				settings.addresses = append(settings.addresses, address)
			}
		}
		data = append(data, settings)
	}
	return data, nil
}
