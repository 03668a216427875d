package probe

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// simulatedGuestOS is the ID of the operating system that the local landscape's simulated guests report.
const simulatedGuestOS = "gardener-kubevirt-simulation"

var errSimulated = errors.New("this is the local landscape, whose simulated guests run no script; " +
	"to try the guest too, start it with `make dev GUESTS=real`")

// silence explains a guest that runs and does not report. Only an agent tells whether its operating system is up.
func silence(instance *kubevirtv1.VirtualMachineInstance, image v1alpha1.MachineImage, waited time.Duration) error {
	const formats = "set the image's userDataFormat in the CloudProfile: IgnitionQEMU for Garden Linux, Ignition for Flatcar, " +
		"CloudInit or ConfigDrive for an image with cloud-init"
	format := cmp.Or(image.UserDataFormat, v1alpha1.CloudInit)
	if vmstatus.Holds(instance, kubevirtv1.VirtualMachineInstanceAgentConnected) {
		return fmt.Errorf("the guest has booted, but has not run its user data within %s, so image %s does not read the format %s; %s",
			waited, image.Name, format, formats)
	}
	return fmt.Errorf("the guest has given no sign within %s, so image %s does not read the format %s, or does not boot; %s. "+
		"If that is right, check that the source is a raw or qcow2 disk, and that the pool's bootloader is the image's",
		waited, image.Name, format, formats)
}

// link is one of a VM's networks, on which the guest must get an address.
type link struct {
	// network is empty for the provider's pod network.
	network, mac  string
	isNodeNetwork bool
}

func (l link) String() string {
	if l.network == "" {
		return "the pod network"
	}
	return "network " + l.network
}

func addressedLinks(instance *kubevirtv1.VirtualMachineInstance, networks []v1alpha1.NetworkStatus) (links []link) {
	for i, network := range instance.Spec.Networks {
		// The builder lists networks and interfaces in the same order.
		found := link{mac: instance.Spec.Domain.Devices.Interfaces[i].MacAddress, isNodeNetwork: network.Name == naming.NodeInterface}
		for _, status := range instance.Status.Interfaces {
			if status.Name == network.Name {
				found.mac = cmp.Or(found.mac, status.MAC)
			}
		}
		if network.Multus != nil {
			found.network = network.Multus.NetworkName
		}
		if !slices.ContainsFunc(networks, func(given v1alpha1.NetworkStatus) bool {
			return given.Name == found.network && shootnetworks.GuestAddressing(given).Type == v1alpha1.AddressingNone
		}) {
			links = append(links, found)
		}
	}
	return links
}

// judgeAddresses also asks whether the cloud controller would learn the node's address.
func (r *guestReport) judgeAddresses(
	instance *kubevirtv1.VirtualMachineInstance, networks []v1alpha1.NetworkStatus, static providercluster.StaticAddresses,
) (string, error) {
	var seen []string
	for _, link := range addressedLinks(instance, networks) {
		held, claimed := r.addresses[strings.ToLower(link.mac)], static.On(instance.Name, link.network)
		missing := slices.IndexFunc(claimed, func(address netip.Addr) bool { return !slices.Contains(held, address.String()) })
		switch {
		case missing >= 0:
			return "", fmt.Errorf("the guest has not taken its static address %s on %s; "+
				"use an image that applies the network data of its userDataFormat", claimed[missing], link)
		case len(held) == 0:
			return "", fmt.Errorf("the guest has got no address by DHCP on %s; "+
				"check that the network has a DHCP server or an ipam, and reaches host %s; or use Static addressing",
				link, instance.Status.NodeName)
		case link.isNodeNetwork && len(claimed) == 0 && !r.hasAgent && len(vmstatus.NodeAddresses(instance)) == 0:
			return "", fmt.Errorf("the guest has the address %s on %s, but KubeVirt cannot learn it, so the Node would get none; "+
				"use an image with qemu-guest-agent, or Static addressing", held[0], link)
		}
		seen = append(seen, strings.Join(held, ", ")+" on "+link.String())
	}
	return strings.Join(seen, "; "), nil
}

func (r *guestReport) judgeDNS(name string) (string, error) {
	const remedy = "set nameservers on the node network, or the pool's dnsPolicy and dnsConfig"
	switch {
	case len(r.resolved) > 0:
		return name + " is " + strings.Join(r.resolved, ", "), nil
	case len(r.nameservers) == 0:
		return "", errors.New("the guest has no name server; " + remedy)
	}
	return "", fmt.Errorf("the name servers %s do not resolve %s; check the name, and that the guest may reach them, or %s",
		strings.Join(r.nameservers, ", "), name, remedy)
}

func (r *guestReport) judgeURL(target *url.URL) (string, error) {
	switch {
	case r.status != "":
		return fmt.Sprintf("%s answers with %s", target, r.status), nil
	case len(r.routers) == 0:
		return "", fmt.Errorf("the guest does not reach %s, and has no default route: %s; give the node network a gateway",
			target, r.failure)
	}
	return "", fmt.Errorf("the guest does not reach %s by way of %s: %s; "+
		"check the server, the routes and firewalls on the way, and podNetwork.blockedCIDRs",
		target, strings.Join(r.routers, ", "), r.failure)
}
