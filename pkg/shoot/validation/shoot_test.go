package validation_test

import (
	"regexp"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

type verdict struct {
	name string
	fixture.Case
	// findings are, in order, the start of each finding, without the path to the pool or config.
	findings []string
}

func accept(name string, c fixture.Case) verdict { return verdict{name, c, nil} }

func refuse(name string, c fixture.Case, findings ...string) verdict {
	return verdict{name, c, findings}
}

func worker(config string) fixture.Case { return fixture.Case{Worker: config} }

func onType(machineType, config string) fixture.Case {
	return fixture.Case{Pool: "machine: {type: " + machineType + "}", Worker: config}
}

func disk(config string) fixture.Case {
	return fixture.Case{
		Pool: "dataVolumes: [{name: data, type: fast, size: 10Gi}]", Worker: "devices: {disks: [{name: data, " + config + "}]}",
	}
}

func networks(config string) fixture.Case { return fixture.Case{Networks: config} }

var commonPaths = regexp.MustCompile(
	`^spec\.(provider\.(workers\[0\]\.(providerConfig\.)?|infrastructureConfig\.(networks\.)?|controlPlaneConfig\.)|providerConfig\.)`)

func requireFindings(t *testing.T, expected []string, errs field.ErrorList) {
	t.Helper()
	require.Len(t, errs, len(expected))
	for i, err := range errs {
		finding := commonPaths.ReplaceAllString(err.Error(), "")
		assert.True(t, strings.HasPrefix(finding, expected[i]), "expected %q, got %q", expected[i], finding)
	}
}

func updateFindings(shoot, old *gardencorev1beta1.Shoot, profile shootpkg.Profile) field.ErrorList {
	_, errs := validation.Update(shoot, old, profile, fixture.Namespace)
	return errs
}

func check(t *testing.T, verdicts ...verdict) {
	for _, v := range verdicts {
		t.Run(v.name, func(t *testing.T) {
			shoot, profile := v.Stored(t)
			_, errs := validation.Shoot(shoot, profile, fixture.Namespace)
			requireFindings(t, v.findings, errs)
		})
	}
}

func TestDecoding(t *testing.T) {
	check(t,
		accept("no config", fixture.Case{}),
		accept("empty config", worker(" ")),
		accept("config without even a kind", fixture.Case{Pool: "providerConfig: {}"}),
		accept("either spelling of multi-queue", worker("devices: {networkInterfaceMultiQueue: true}")),
		refuse("both spellings, at odds",
			worker("devices: {networkInterfaceMultiQueue: true, networkInterfaceMultiqueue: false}"),
			"devices.networkInterfaceMultiQueue: Forbidden"),
		refuse("wrong case", worker("memory: {hugePages: {pageSize: 2Mi}}"), "memory.hugePages: Forbidden: unknown field"),
		refuse("fields of KubeVirt", worker("clock: {utc: {}}, devices: {gpus: [], disks: [{name: root-disk, changedBlockTracking: true}]}"),
			"clock: Forbidden: KubeVirt has this field, but a WorkerConfig does not support it; remove it",
			"devices.disks[0].changedBlockTracking: Forbidden: KubeVirt has this field",
			"devices.gpus: Forbidden: KubeVirt has this field, but a WorkerConfig does not support it; choose a machine type"),
		refuse("a field of KubeVirt in the wrong place", worker("watchdog: {}"), "watchdog: Forbidden: unknown field"),
		refuse("text for an object", worker("cpu: {features: [pcid]}"),
			"cpu.features[0]: Invalid value: must be an object", "cpu.features[0].name"),
		refuse("bad quantity", worker("memory: {guest: 8GB}"), "memory.guest: Invalid value: quantities must match"),
		refuse("negative count", worker("cpu: {cores: -1}"), "cpu.cores: Invalid value: must be a whole number"),
		refuse("another kind", fixture.Case{Pool: "providerConfig: {apiVersion: v1, kind: InfrastructureConfig}"},
			"apiVersion: Unsupported", "kind: Unsupported"),
		refuse("all findings at once", worker("cpu: {cores: many, colour: red}, dnsPolicy: Host"),
			"cpu.cores", "cpu.colour", "dnsPolicy"),
	)
}

func TestPools(t *testing.T) {
	check(t,
		accept("no workers", fixture.Case{Spec: "provider: {workers: null}, networking: null"}),
		accept("scaling from zero", fixture.Case{MorePools: []string{"name: spare, minimum: 0"}}),
		accept("the machine type's disk", fixture.Case{Pool: "machine: {type: with-disk}, volume: null"}),
		refuse("no disk at all", fixture.Case{Pool: "volume: null"}, "volume: Required"),
		refuse("unknown machine type", fixture.Case{Pool: "machine: {type: huge}"}, "machine.type"),
		refuse("unknown volume type", fixture.Case{Pool: "volume: {type: tape}"}, "volume.type"),
		refuse("size without a unit", fixture.Case{Pool: `volume: {size: "40"}`}, "volume.size"),
		refuse("image without a source", fixture.Case{Pool: "machine: {image: {version: 9.9.9}}"}, "machine.image"),
		refuse("encryption", fixture.Case{
			Pool: "volume: {encrypted: true}, dataVolumes: [{name: a, size: 1Gi, encrypted: true}]",
		}, "dataVolumes[0].encrypted", "volume.encrypted"),
		refuse("reserved disk names", fixture.Case{
			Pool: "dataVolumes: [{name: root-disk, size: 1Gi}, {name: cloud-init, size: 1Gi}]",
		}, "dataVolumes[0].name", "dataVolumes[1].name"),
		refuse("names of the pod's volumes and of interfaces", fixture.Case{
			Pool: "dataVolumes: [{name: private, size: 1Gi}, {name: net1, size: 1Gi}, {name: net, size: 1Gi}]",
		}, "dataVolumes[0].name", "dataVolumes[1].name"),
		refuse("too many volumes", fixture.Case{
			Pool: "dataVolumes: [" + strings.Repeat("{name: a, size: 1Gi},", validation.MaxDataVolumes+1) + "]",
		}, "dataVolumes: Too many"),
		refuse("no zone", fixture.Case{Pool: "zones: null"}, "zones: Required"),
		refuse("self-hosted", fixture.Case{Pool: "controlPlane: {}"}, "controlPlane: Forbidden"),
		refuse("in-place updates", fixture.Case{Pool: "updateStrategy: AutoInPlaceUpdate"}, "updateStrategy"),
		refuse("surge that is no number", fixture.Case{Pool: "maxSurge: some"}, "maxSurge"),
	)
}

func TestCPU(t *testing.T) {
	const numa = "dedicatedCpuPlacement: true, numa: {guestMappingPassthrough: {}}"
	check(t,
		accept("topology", worker("cpu: {sockets: 2, cores: 2}")),
		accept("topology up to the limit", onType("burstable", "cpu: {sockets: 2, threads: 2}")),
		accept("four threads that are not pinned", worker("cpu: {threads: 4}")),
		refuse("topology above the size", worker("cpu: {sockets: 2, cores: 4}"), "cpu: Invalid value: 8"),
		refuse("topology that overflows", worker("cpu: {sockets: 2147483648, cores: 2147483648, threads: 4}"), "cpu: Invalid"),
		refuse("maxSockets below sockets", worker("cpu: {sockets: 4, maxSockets: 2}"), "cpu.maxSockets"),
		accept("model and feature", worker("cpu: {model: host-passthrough, features: [{name: pcid, policy: require}]}")),
		refuse("unknown feature policy", worker("cpu: {features: [{name: pcid, policy: always}]}"), "cpu.features[0].policy"),
		refuse("names that no host has",
			worker("cpu: {model: Intel Xeon, features: [{name: ''}, {name: sse4.2}, {name: sse4.2}]}"),
			"cpu.model", "cpu.features[0].name", "cpu.features[2].name: Duplicate"),
		accept("pinned", worker("cpu: {dedicatedCpuPlacement: true}")),
		accept("pinned, with an isolated emulator", worker("cpu: {dedicatedCpuPlacement: true, isolateEmulatorThread: true}")),
		accept("pinned, with only a CPU limit", onType("capped", "cpu: {dedicatedCpuPlacement: true}")),
		refuse("pinned and burstable", onType("burstable", "cpu: {dedicatedCpuPlacement: true}"),
			"cpu.dedicatedCpuPlacement", "cpu.dedicatedCpuPlacement"),
		refuse("pinned, fewer than reserved", worker("cpu: {dedicatedCpuPlacement: true, cores: 2}"), "cpu: Invalid value: 2"),
		refuse("pinned, four threads", worker("cpu: {dedicatedCpuPlacement: true, threads: 4}"), "cpu.threads"),
		refuse("isolated emulator alone", worker("cpu: {isolateEmulatorThread: true}"), "cpu.isolateEmulatorThread"),
		accept("NUMA and realtime", worker("cpu: {"+numa+", realtime: {}}, memory: {hugepages: {pageSize: 1Gi}}")),
		accept("empty NUMA", worker("cpu: {numa: {}}")),
		refuse("NUMA without huge pages", worker("cpu: {"+numa+"}"), "cpu.numa.guestMappingPassthrough"),
		refuse("realtime without NUMA", worker("cpu: {dedicatedCpuPlacement: true, realtime: {}}"), "cpu.realtime"),
		refuse("NUMA and memory hotplug",
			worker("cpu: {"+numa+"}, memory: {hugepages: {pageSize: 1Gi}, maxGuest: 16Gi}"), "memory.maxGuest"),
	)
}

func TestMemory(t *testing.T) {
	check(t,
		accept("small pages", onType("odd-memory", "memory: {hugepages: {pageSize: 2Mi}}")),
		refuse("pages that do not divide",
			onType("odd-memory", "memory: {hugepages: {pageSize: 1Gi}}"), "memory.hugepages.pageSize"),
		refuse("page size that is no size", worker("memory: {hugepages: {pageSize: large}}"), "memory.hugepages.pageSize"),
		refuse("page size zero", worker(`memory: {hugepages: {pageSize: "0"}}`), "memory.hugepages.pageSize"),
		accept("guest up to the limit", onType("burstable", "memory: {guest: 8Gi}, overcommitGuestOverhead: true")),
		refuse("guest above the size", worker("memory: {guest: 64Gi}"), "memory.guest"),
		refuse("guest without a unit", worker("memory: {guest: 8}"), "memory.guest"),
		refuse("huge pages above the request",
			onType("burstable", "memory: {guest: 8Gi, hugepages: {pageSize: 2Mi}}"), "memory.guest"),
		refuse("a guest with part of a page", worker("memory: {guest: 7500Mi, hugepages: {pageSize: 1Gi}}"), "memory.guest"),
		accept("hotplug", worker("memory: {maxGuest: 32Gi}")),
		refuse("hotplug below the guest", worker("memory: {maxGuest: 4Gi}"), "memory.maxGuest"),
		refuse("hotplug off the page size", worker("memory: {maxGuest: 9000Mi, hugepages: {pageSize: 1Gi}}"), "memory.maxGuest"),
		refuse("hotplug of a tiny guest", worker("memory: {guest: 512Mi, maxGuest: 4Gi}"), "memory.maxGuest"),
	)
}

func TestDisks(t *testing.T) {
	check(t,
		accept("tuned root disk",
			worker("devices: {rng: {}, blockMultiQueue: true, disks: [{name: root-disk, cache: writethrough, dedicatedIOThread: true}]}")),
		accept("empty target", disk("disk: {}")),
		accept("cdrom without a bus", disk("cdrom: {}")),
		accept("block size", disk("blockSize: {custom: {logical: 512, physical: 4096}, matchVolume: {enabled: false}}")),
		refuse("no such volume", worker("devices: {disks: [{name: logs}]}"), "devices.disks[0].name"),
		refuse("twice", worker("devices: {disks: [{name: root-disk}, {name: root-disk}]}"), "devices.disks[1].name: Duplicate"),
		refuse("boot order", disk("bootOrder: 1"), "devices.disks[0].bootOrder"),
		refuse("IDE", disk("disk: {bus: ide}"), "devices.disks[0].disk.bus"),
		refuse("virtio cdrom", disk("cdrom: {bus: virtio}"), "devices.disks[0].cdrom.bus"),
		refuse("IO thread on SATA", disk("dedicatedIOThread: true, disk: {bus: sata}"), "devices.disks[0].dedicatedIOThread"),
		refuse("read-only on SATA", disk("disk: {bus: sata, readonly: true}"), "devices.disks[0].disk.readonly"),
		refuse("modes", disk("cache: unsafe, io: uring, errorPolicy: panic"),
			"devices.disks[0].cache", "devices.disks[0].io", "devices.disks[0].errorPolicy"),
		refuse("serial with a space", disk("serial: my disk"), "devices.disks[0].serial"),
		refuse("two targets", disk("disk: {}, lun: {bus: scsi}"), "devices.disks[0]: Forbidden"),
		refuse("PCI address off virtio", disk(`disk: {bus: scsi, pciAddress: "0000:02:00.0"}`),
			"devices.disks[0].disk.pciAddress"),
		refuse("the interface's PCI address", disk(`disk: {pciAddress: "0000:01:00.0"}`), "devices.disks[0].disk.pciAddress"),
		refuse("one PCI address twice", fixture.Case{
			Pool:   "dataVolumes: [{name: data, size: 1Gi}]",
			Worker: `devices: {disks: [{name: root-disk, disk: {pciAddress: "0000:8a:00.0"}}, {name: data, disk: {pciAddress: "0000:8A:00.0"}}]}`,
		}, "devices.disks[1].disk.pciAddress: Duplicate"),
		refuse("shared through a cache", disk("shareable: true, cache: writeback"), "devices.disks[0].shareable"),
		refuse("odd block size", disk("blockSize: {custom: {logical: 4096, physical: 1000}}"),
			"devices.disks[0].blockSize.custom.physical", "devices.disks[0].blockSize.custom.logical"),
	)
}

func TestDisksThatAHostRefuses(t *testing.T) {
	const address = "devices.disks[0].disk.pciAddress"
	at := func(address string) fixture.Case { return disk(`disk: {pciAddress: "` + address + `"}`) }
	check(t,
		accept("native IO", disk("io: native, cache: none")),
		refuse("native IO through a cache", disk("io: native, cache: writethrough"), "devices.disks[0].io"),
		refuse("native IO with write-back", disk("io: native, cache: writeback"), "devices.disks[0].io"),
		accept("the longest SCSI serial", disk("disk: {bus: scsi}, serial: "+strings.Repeat("a", 36))),
		accept("a longer one on virtio", disk("serial: "+strings.Repeat("a", 37))),
		refuse("a longer one on SCSI", disk("disk: {bus: scsi}, serial: "+strings.Repeat("a", 37)), "devices.disks[0].serial"),
		refuse("a longer one on a cdrom", disk("cdrom: {}, serial: "+strings.Repeat("a", 37)), "devices.disks[0].serial"),
		refuse("a LUN off SCSI, with a serial", disk("lun: {bus: sata}, serial: a"),
			"devices.disks[0].lun.bus", "devices.disks[0].serial"),
		accept("a PCIe port", at("0000:02:00.0")),
		accept("a slot of the root bus", at("0000:00:0a.0")),
		refuse("a slot behind a port", at("0000:81:01.1"), address),
		refuse("the SATA controller's", at("0000:00:1f.2"), address),
		refuse("the host bridge's", at("0000:00:00.0"), address),
		refuse("past the last slot", at("0000:00:20.0"), address),
		refuse("another domain", at("0001:02:00.0"), address),
		refuse("a lone second function", at("0000:02:00.1"), address),
		accept("two functions", fixture.Case{
			Pool:   "dataVolumes: [{name: data, size: 1Gi}]",
			Worker: `devices: {disks: [{name: root-disk, disk: {pciAddress: "0000:02:00.0"}}, {name: data, disk: {pciAddress: "0000:02:00.1"}}]}`,
		}),
	)
}

func TestKubeletVolume(t *testing.T) {
	tuned := func(disks string) fixture.Case {
		return fixture.Case{
			Pool:   "dataVolumes: [{name: kubelet, size: 1Gi}, {name: data, size: 1Gi}], kubeletDataVolumeName: kubelet",
			Worker: "devices: {disks: [" + disks + "]}",
		}
	}
	long := strings.Repeat("a", 20)
	check(t,
		accept("beside one of the same size", tuned("")),
		refuse("read-only", tuned("{name: kubelet, disk: {readonly: true}}"), "kubeletDataVolumeName"),
		refuse("another has its serial", tuned("{name: data, serial: kubelet}"), "kubeletDataVolumeName"),
		refuse("serials that differ too late",
			tuned("{name: kubelet, serial: "+long+"1}, {name: data, serial: "+long+"2}"), "kubeletDataVolumeName"),
	)
}

func TestTheWorkerAcceptsWhatARunningShootMayHave(t *testing.T) {
	shoot, profile := disk("io: native, cache: writeback").Stored(t)
	require.Empty(t, validation.Pools(shootpkg.New(shoot, profile, fixture.Namespace, nil), shootpkg.PoolSpecs(shoot), profile))
}

func TestDNS(t *testing.T) {
	check(t,
		accept("own servers", worker("dnsPolicy: None, dnsConfig: {nameservers: [192.0.2.53]}")),
		refuse("None without servers", worker("dnsPolicy: None"), "dnsConfig.nameservers: Required"),
		refuse("four servers", worker("dnsConfig: {nameservers: [192.0.2.1, 192.0.2.2, 192.0.2.3, 192.0.2.4]}"),
			"dnsConfig.nameservers: Too many"),
		refuse("server by name", worker("dnsConfig: {nameservers: [dns.example.com]}"), "dnsConfig.nameservers[0]"),
		refuse("trailing dot", worker("dnsConfig: {searches: [example.com.]}"), "dnsConfig.searches[0]"),
		refuse("unknown policy", worker("dnsPolicy: Host"), "dnsPolicy"),
	)
}

func TestNetworks(t *testing.T) {
	const bridge = `config: '{"type": "bridge"}'`
	check(t,
		accept("both kinds",
			networks(`sharedNetworks: [{name: a, namespace: infra}], tenantNetworks: [{name: a, default: true, config: '{"plugins": [{"type": "bridge"}]}'}]`)),
		refuse("no node range", fixture.Case{Spec: "networking: {nodes: null}"}, "spec.networking.nodes: Required"),
		refuse("IPv6 on the pod network", fixture.Case{Spec: "networking: {ipFamilies: [IPv6]}"}, "spec.networking.ipFamilies"),
		refuse("IPv6 without ranges", fixture.Case{
			Spec:     `networking: {ipFamilies: [IPv6], nodes: "fd00::/64", pods: null, services: null}`,
			Networks: "sharedNetworks: [{name: a, default: true}]",
		},
			"spec.networking.pods: Required", "spec.networking.services: Required"),
		refuse("YAML for JSON", networks(`tenantNetworks: [{name: a, config: "type: bridge"}]`), "tenantNetworks[0].config"),
		refuse("no plugin", networks(`tenantNetworks: [{name: a, config: '{"plugins": []}'}]`), "tenantNetworks[0].config"),
		refuse("huge CNI config", networks("tenantNetworks: [{name: a, config: "+strings.Repeat("x",
			validation.MaxCNIConfigBytes+1)+"}]"), "tenantNetworks[0].config: Too long"),
		refuse("too many", networks("sharedNetworks: ["+strings.Repeat("{name: a},", validation.MaxNetworks+1)+"]"),
			"networks: Too many"),
		refuse("two node networks", networks("tenantNetworks: [{name: a, default: true, "+
			bridge+"}, {name: b, default: true, "+bridge+"}]"), "tenantNetworks[1].default"),
		refuse("one name twice", networks("tenantNetworks: [{name: a, "+bridge+"}, {name: a, "+bridge+"}]"),
			"tenantNetworks[1].name: Duplicate"),
		refuse("namespace in the name", networks("sharedNetworks: [{name: infra/a}]"), "sharedNetworks[0].name"),
	)
}

func TestAGateWithoutEffectGetsAWarning(t *testing.T) {
	for gate, warnings := range map[string]int{
		"WatchListClient: false": 0, "ContextualLogging: false": 0, "LoggingAlphaOptions: true": 0, "AllBeta: true": 0,
		"WatchList: false": 1, "ComponentSLIs: false": 1, "InOrderInformers: false": 1,
	} {
		resolved := fixture.Case{ControlPlane: "cloudControllerManager: {featureGates: {" + gate + "}}"}.Resolved(t)
		require.Len(t, resolved.Warnings, warnings, gate)
	}
}

func TestControlPlane(t *testing.T) {
	gates := func(gates string) fixture.Case {
		return fixture.Case{ControlPlane: "cloudControllerManager: {featureGates: {" + gates + "}}"}
	}
	check(t,
		accept("known gates", gates("WatchList: false, ComponentSLIs: true")),
		refuse("unknown gate", gates("NoSuchGate: true"), "cloudControllerManager.featureGates[NoSuchGate]: Forbidden"),
		accept("default volume type", fixture.Case{ControlPlane: "storage: {defaultVolumeType: fast}"}),
		refuse("unknown volume type", fixture.Case{ControlPlane: "storage: {defaultVolumeType: tape}"},
			"storage.defaultVolumeType"),
	)
}

func TestUpdates(t *testing.T) {
	faulty := "cpu: {colour: red}"
	faultyPool := "providerConfig: " + string(fixture.Config(t, "WorkerConfig", faulty).Raw)
	for name, c := range map[string]struct {
		old, updated fixture.Case
		deleting     bool
		findings     []string
	}{
		"a zone is appended":     {updated: fixture.Case{Pool: "zones: [north-a, north-b]"}},
		"a zone is put first":    {updated: fixture.Case{Pool: "zones: [north-b, north-a]"}, findings: []string{"zones"}},
		"a zone is removed":      {old: fixture.Case{Pool: "zones: [north-a, north-b]"}, findings: []string{"zones"}},
		"a new fault":            {updated: worker(faulty), findings: []string{"cpu.colour"}},
		"a fault while deleting": {updated: worker(faulty), deleting: true},
		"an old fault stays":     {old: worker(faulty), updated: fixture.Case{Worker: faulty, Pool: "maximum: 9"}},
		"an old fault moves up": {
			old:     fixture.Case{MorePools: []string{"name: b, " + faultyPool}},
			updated: fixture.Case{Pool: "name: b", Worker: faulty},
		},
		"an old fault is copied": {
			old: worker(faulty), updated: fixture.Case{Pool: "name: b", Worker: faulty}, findings: []string{"cpu.colour"},
		},
		"one beside an old one": {
			old: worker(faulty), updated: worker(faulty + ", dnsPolicy: Host"), findings: []string{"dnsPolicy"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			old, _ := c.old.Stored(t)
			updated, profile := c.updated.Stored(t)
			if c.deleting {
				updated.DeletionTimestamp = new(metav1.Now())
			}
			requireFindings(t, c.findings, updateFindings(updated, old, profile))
		})
	}
}
