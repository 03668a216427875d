package validation_test

import (
	"strings"
	"testing"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestAddressing(t *testing.T) {
	const at = "sharedNetworks[0].addressing."
	addressing := func(fields string) fixture.Case {
		return networks("sharedNetworks: [{name: a, addressing: {" + fields + "}}]")
	}
	static := func(fields string) fixture.Case { return addressing("type: Static, subnet: 10.20.0.0/24, " + fields) }
	node := func(old, replacement string) fixture.Case {
		return networks(strings.ReplaceAll(fixture.StaticNodeNetwork, old, replacement))
	}
	const enough = "ranges: [{start: 10.20.0.10, end: 10.20.0.14}]"
	check(t,
		accept("a static node network", networks(fixture.StaticNodeNetwork)),
		accept("just enough", static(enough)),
		accept("DHCP with routes", addressing("mtu: 9000, routes: [{to: 10.30.0.0/16, via: 10.20.0.1}]")),
		refuse("too few", static("ranges: [{start: 10.20.0.10, end: 10.20.0.13}]"), at+"ranges: Invalid value: 4"),
		refuse("too few without the subnet's own",
			static("ranges: [{start: 10.20.0.0, end: 10.20.0.4}]"), at+"ranges: Invalid value: 4"),
		refuse("no range", static(""), at+"ranges: Required"),
		refuse("outside the subnet", static("ranges: [{start: 10.20.0.200, end: 10.20.1.20}]"), at+"ranges[0]"),
		refuse("backwards", static("ranges: [{start: 10.20.0.99, end: 10.20.0.10}]"), at+"ranges[0]"),
		refuse("overlapping",
			static("ranges: [{start: 10.20.0.10, end: 10.20.0.20}, {start: 10.20.0.20, end: 10.20.0.30}]"), at+"ranges[1]"),
		refuse("host bits", addressing("type: Static, subnet: 10.20.0.1/24, "+enough), at+"subnet"),
		refuse("in the pod range",
			addressing("type: Static, subnet: 100.96.0.0/24, ranges: [{start: 100.96.0.10, end: 100.96.0.99}]"), at+"subnet"),
		refuse("a second default route", static(enough+", gateway: 10.20.0.1, routes: [{to: 0.0.0.0/0, via: 10.20.0.1}]"),
			at+"gateway", at+"routes[0].to"),
		refuse("a next hop elsewhere", static(enough+", routes: [{to: 10.30.0.0/16, via: 10.40.0.1}]"), at+"routes[0].via"),
		refuse("ranges with DHCP", addressing(enough), at+"ranges: Forbidden"),
		refuse("a tiny MTU", addressing("mtu: 100"), at+"mtu"),
		refuse("a node network without gateway",
			node("gateway: 10.244.20.1, nameservers: [10.244.20.2],", ""), at+"gateway", at+"nameservers"),
		refuse("a node network outside the node range", node("10.244.", "10.245."), at+"ranges[0]"),
		refuse("a node network without addresses",
			networks("sharedNetworks: [{name: a, default: true, addressing: {type: None}}]"), at+"type"),
		refuse("SR-IOV without devices", networks(`tenantNetworks: [{name: a, binding: SRIOV, config: '{"type": "sriov"}'}]`),
			"tenantNetworks[0].config"),
		refuse("static and IPAM",
			networks(`tenantNetworks: [{name: a, config: '{"type": "bridge", "ipam": {"type": "dhcp"}}', addressing: {type: Static, subnet: 10.20.0.0/24, `+enough+"}}]"), "tenantNetworks[0].config"),
		refuse("static and dnsConfig",
			fixture.Case{Networks: fixture.StaticNodeNetwork, Worker: "dnsConfig: {nameservers: [192.0.2.1]}"}, "dnsConfig"),
		refuse("static and Ignition", fixture.Case{
			Networks:      fixture.StaticNodeNetwork,
			ProfileConfig: image(`sourceURL: "https://example.com/a", userDataFormat: Ignition`).ProfileConfig,
		}, "machine.image"),
	)
}

func TestFirmwareAndHardware(t *testing.T) {
	arm := func(config string) fixture.Case {
		c := image(`sourceURL: "https://example.com/a", architecture: arm64`)
		return fixture.Case{
			ProfileSpec:   `machineTypes: [{name: standard, cpu: "4", gpu: "0", memory: 8Gi, architecture: arm64}]`,
			ProfileConfig: c.ProfileConfig,
			Worker:        config,
		}
	}
	instancetype := func(config string) fixture.Case {
		return fixture.Case{ProfileConfig: machineType("instancetype: {name: a}").ProfileConfig, Worker: config}
	}
	check(t,
		accept("migration with static addresses",
			fixture.Case{Networks: fixture.StaticNodeNetwork, Worker: "hostMaintenance: Migrate"}),
		refuse("migration on the pod network", worker("hostMaintenance: Migrate"), "hostMaintenance"),
		refuse("migration with IPAM", fixture.Case{
			Networks: `tenantNetworks: [{name: a, default: true, config: '{"plugins": [{"type": "bridge", "ipam": {"type": "whereabouts"}}]}'}]`, Worker: "hostMaintenance: Migrate",
		}, "hostMaintenance"),
		accept("secure boot and TPM", worker("bootloader: {efi: {}}, devices: {tpm: {}}, ioThreadsPolicy: shared")),
		accept("SEV", worker("bootloader: {efi: {secureBoot: false}}, launchSecurity: {sev: {}}")),
		refuse("SEV with secure boot by default",
			worker("bootloader: {efi: {}}, launchSecurity: {sev: {}}"), "launchSecurity.sev"),
		refuse("SEV with attestation", worker("bootloader: {efi: {secureBoot: false}}, launchSecurity: {sev: {attestation: {}}}"),
			"launchSecurity.sev.attestation"),
		refuse("no kind of launch security", worker("launchSecurity: {}"), "launchSecurity.sev: Required"),
		refuse("two bootloaders", worker("bootloader: {efi: {}, bios: {}}"), "bootloader"),
		accept("a pool of IO threads", worker("ioThreadsPolicy: supplementalPool, ioThreads: {supplementalPoolThreadCount: 4}")),
		refuse("a pool without a size", worker("ioThreadsPolicy: supplementalPool"), "ioThreads.supplementalPoolThreadCount: Required"),
		refuse("a size without a pool", worker("ioThreads: {supplementalPoolThreadCount: 2}"), "ioThreads.supplementalPoolThreadCount: Forbidden"),
		refuse("more threads than CPUs", worker("ioThreadsPolicy: supplementalPool, ioThreads: {supplementalPoolThreadCount: 5}"),
			"ioThreads.supplementalPoolThreadCount: Invalid"),
		accept("the root disk's own boot order", worker("devices: {disks: [{name: root-disk, bootOrder: 1}]}")),
		refuse("another boot order", worker("devices: {disks: [{name: root-disk, bootOrder: 2}]}"), "devices.disks[0].bootOrder"),
		accept("arm64", arm("bootloader: {efi: {}}, cpu: {model: host-passthrough}")),
		refuse("arm64 as if amd64",
			arm("bootloader: {bios: {}}, cpu: {model: Haswell}, devices: {disks: [{name: root-disk, disk: {bus: sata}}]}"),
			"bootloader.bios", "cpu.model", "devices.disks[0].disk.bus"),
		refuse("arm64 with pinned threads", arm("cpu: {dedicatedCpuPlacement: true, cores: 2, threads: 2}"), "cpu.threads"),
		refuse("arm64 without an image", fixture.Case{ProfileSpec: arm("").ProfileSpec}, "machine.image"),
		accept("what an instancetype leaves open", instancetype("cpu: {isolateEmulatorThread: true, features: [{name: pcid}]}")),
		refuse("what an instancetype always sets", instancetype("cpu: {cores: 2}, memory: {guest: 1Gi}"), "cpu", "memory.guest"),
		refuse("fewer sockets than the instancetype's CPUs", instancetype("cpu: {maxSockets: 2}"), "cpu.maxSockets"),
		refuse("pinned and overcommitted", fixture.Case{
			ProfileConfig: machineType(`requests: {cpu: "1"}`).ProfileConfig, Worker: "cpu: {dedicatedCpuPlacement: true}",
		}, "cpu: Invalid value: 4"),
		refuse("a root volume below the image",
			fixture.Case{ProfileConfig: image(`sourceURL: "https://example.com/a", size: 50Gi`).ProfileConfig}, "volume.size"),
	)
}

func TestHardwareInProfiles(t *testing.T) {
	const version, extension = "machineImages[0].versions[0].", "machineTypes[0]."
	checkProfiles(t,
		accept("a private registry",
			image(`sourceURL: "docker://example.com/a:1", secretName: login, certConfigMapName: ca, size: 6Gi`)),
		accept("a DataSource", image("dataSource: {name: a}")),
		refuse("two sources", image(`dataSource: {name: a}, sourceURL: "https://example.com/a"`), version+"dataSource"),
		refuse("the wrong architecture", image("dataSource: {name: a}, architecture: arm64"),
			"spec.machineImages[0].versions[0]"),
		refuse("an unknown capability", image("capabilityFlavors: [{capabilities: {colour: [red]}, dataSource: {name: a}}]"),
			version+"capabilityFlavors[0].capabilities[colour]"),
		refuse("requests above the size", machineType(`requests: {cpu: "5"}`), extension+"requests.cpu"),
		refuse("an instancetype with limits",
			machineType(`instancetype: {name: a}, limits: {cpu: "8"}`), extension+"instancetype"),
		refuse("a preference of the wrong kind",
			machineType("preference: {kind: VirtualMachineInstancetype, name: a}"), extension+"preference.kind"),
		refuse("GPUs that do not add up", machineType("gpus: [{deviceName: nvidia.com/A10, count: 2}]"), extension+"gpus"),
		refuse("GPUs from nowhere", fixture.Case{
			ProfileSpec: `machineTypes: [{name: a, cpu: "1", gpu: "1", memory: 1Gi}]`, ProfileConfig: "machineTypes: null",
		}, "spec.machineTypes[0].gpu"),
		refuse("a device without a domain", machineType("hostDevices: [{deviceName: qat, count: 0}]"),
			extension+"hostDevices[0].deviceName", extension+"hostDevices[0].count"),
		refuse("a bad toleration", machineType("hosts: {tolerations: [{key: a, operator: Maybe}]}"),
			extension+"hosts.tolerations[0].operator"),
	)
}

func TestPinnedMemoryMustBeReserved(t *testing.T) {
	const (
		overcommitted, device = "requests: {memory: 4Gi}", "hostDevices: [{deviceName: example.com/a}]"
		sriov                 = "sharedNetworks: [{name: a, binding: SRIOV}]"
	)
	for _, c := range []struct {
		machineType, networks string
		warnings              []string
	}{
		{machineType: overcommitted},
		{machineType: device},
		{overcommitted + ", " + device, "", []string{"machine.type: Forbidden: a passed-through device pins all 8Gi"}},
		{overcommitted, sriov, []string{"machine.type"}},
	} {
		resolved := fixture.Case{ProfileConfig: "machineTypes: [{name: standard, " + c.machineType + "}]", Networks: c.networks}.Resolved(t)
		requireFindings(t, c.warnings, resolved.Warnings)
	}
}
