package validation_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func withFormat(format string, c fixture.Case) fixture.Case {
	c.ProfileConfig = `machineImages: [{name: ubuntu, versions: [{version: 24.4.0, sourceURL: "https://example.com/a", userDataFormat: ` + format + "}]}]"
	return c
}

func TestGuestFormats(t *testing.T) {
	volumes := func(count int) fixture.Case {
		var all []string
		for i := range count {
			all = append(all, fmt.Sprintf("{name: data%d, size: 1Gi}", i))
		}
		return fixture.Case{Pool: "dataVolumes: [" + strings.Join(all, ",") + "]"}
	}
	const image, second = "machine.image", "sharedNetworks: [{name: a}]"
	check(t,
		accept("a drive on the pod network", withFormat("ConfigDrive", worker("dnsConfig: {nameservers: [192.0.2.53]}"))),
		accept("a drive on a static network", withFormat("ConfigDrive", networks(fixture.StaticNodeNetwork))),
		refuse("a drive and a second DHCP network", withFormat("ConfigDrive", networks(second)), image),
		refuse("a drive and search domains", withFormat("ConfigDrive", worker("dnsConfig: {searches: [example.com]}")), image),
		refuse("a drive and routes beside DHCP", withFormat("ConfigDrive",
			networks("sharedNetworks: [{name: a, default: true, addressing: {routes: [{to: 10.30.0.0/16}]}}]")), image),
		accept("QEMU on a static network", withFormat("IgnitionQEMU", networks(fixture.StaticNodeNetwork))),
		accept("QEMU and a second DHCP network", withFormat("IgnitionQEMU", networks(second))),
		accept("QEMU with a full bus", withFormat("IgnitionQEMU", volumes(21))),
		refuse("QEMU with one disk too many", withFormat("IgnitionQEMU", volumes(22)), image),
		refuse("QEMU and a slot of its bus", withFormat("IgnitionQEMU", disk(`disk: {pciAddress: "0000:00:0a.0"}`)),
			"devices.disks[0].disk.pciAddress"),
	)
}
