package preflight_test

import (
	"fmt"
	"strings"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func shoot(c fixture.Case, findings ...string) scene { return scene{Case: c, findings: findings} }

func (s scene) with(objects string) scene { s.objects = objects; return s }

func (s scene) withKubeVirt(patch string) scene { s.kubevirt = patch; return s }

func machineType(fields string) fixture.Case {
	return fixture.Case{ProfileConfig: "machineTypes: [{name: standard, " + fields + "}]"}
}

func image(source string) fixture.Case {
	return fixture.Case{
		ProfileSpec:   "machineImages: [{name: ubuntu, versions: [{version: 24.4.0}]}]",
		ProfileConfig: "machineImages: [{name: ubuntu, versions: [{version: 24.4.0, " + source + "}]}]",
	}
}

// gpuPool needs one of the two GPUs per VM.
func gpuPool(bounds string) fixture.Case {
	return fixture.Case{
		Pool: bounds, ProfileSpec: `machineTypes: [{name: standard, cpu: "4", gpu: "1", memory: 8Gi}]`,
		ProfileConfig: "machineTypes: [{name: standard, gpus: [{deviceName: nvidia.com/A10}], hosts: {tolerations: [{operator: Exists}]}}]",
	}
}

func object(apiVersion, kind, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: given}, %s}", apiVersion, kind, fields)
}

func instancetype(kind, spec string) string {
	return object("instancetype.kubevirt.io/v1beta1", "VirtualMachine"+kind, "spec: {"+spec+"}")
}

func namesake(uid string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, labels: {%s: shoot--dev--test, %s: %[1]s}}}",
		uid, naming.LabelCluster, naming.LabelShootUID)
}

func quotaOf(spec string) string { return object("v1", "ResourceQuota", "spec: {"+spec+"}") }

const (
	noGates = "spec: {configuration: {developerConfiguration: {featureGates: [HotplugVolumes, ExpandDisks]}}}, status: " +
		"{observedKubeVirtVersion: v1.7.0}"
	lateRelease = "warning kubevirt-config: while a host is drained"
	noHostLeft  = "error hosts: for pool main in zone north-a, no host is left that "
	// startingVM waits for ever for its image, and then wants a GPU.
	startingVM = `{apiVersion: kubevirt.io/v1, kind: VirtualMachine, metadata: {name: starting}, spec: {runStrategy: Always,
		dataVolumeTemplates: [{metadata: {name: starting}, spec: {source: {pvc: {namespace: a, name: a}}, storage: {resources: {requests: {storage: 1Gi}}}}}],
		template: {spec: {tolerations: [{operator: Exists}], volumes: [{name: a, dataVolume: {name: starting}}],
			domain: {resources: {requests: {cpu: "30", memory: 1Gi}}, devices: {gpus: [{name: a, deviceName: nvidia.com/A10}]}}}}}}`
	gpuPod = `{apiVersion: v1, kind: Pod, metadata: {name: busy}, spec: {nodeName: gpu, containers: [{name: a, image: a, resources: {limits: {nvidia.com/A10: 1}}}]}}`
)

var scenes = map[string]scene{
	"sound": {},
	"sound, and demanding": shoot(fixture.Case{
		Networks: fixture.StaticNodeNetwork,
		Worker:   "cpu: {dedicatedCpuPlacement: true, model: Skylake-Server}, memory: {hugepages: {pageSize: 1Gi}}",
	}),
	"sound, with both GPUs": shoot(gpuPool("maximum: 1")),
	"the Role alone": {roleAlone: true, findings: []string{
		"warning permissions: persistent volumes cannot be expanded", "unchecked storage-topology",
		"unchecked hosts", "unchecked address-overlap", "unchecked address-overlap",
	}},

	"no KubeVirt": {uninstalled: "kubevirt.io", findings: []string{"error installed: KubeVirt"}},
	"no CDI":      {uninstalled: "cdi.kubevirt.io", findings: []string{"error installed: CDI"}},
	"no Multus": {
		Case:        fixture.Case{Networks: fixture.StaticNodeNetwork},
		uninstalled: "k8s.cni.cncf.io",
		findings:    []string{"error installed: Multus"},
	},
	"old KubeVirt": {kubevirt: "status: {observedKubeVirtVersion: v1.5.2}", findings: []string{
		"warning kubevirt-config: KubeVirt is at v1.5.2", "warning feature-gate: persistent volumes cannot be attached",
	}},
	"unknown version": {
		kubevirt: strings.Replace(noGates, "v1.7.0", "devel", 1), findings: []string{"unchecked kubevirt-config"},
	},
	"no bridge": {
		kubevirt: "spec: {configuration: {network: {permitBridgeInterfaceOnPodNetwork: false}}}",
		findings: []string{"error kubevirt-config: KubeVirt does not permit bridged"},
	},
	"gates for the guest": shoot(fixture.Case{
		Worker: "cpu: {dedicatedCpuPlacement: true}, bootloader: {efi: {secureBoot: false}}, launchSecurity: {sev: {}}, " +
			"devices: {disks: [{name: root-disk, lun: {reservation: true}}]}",
	},
		lateRelease, "error feature-gate: pool main uses dedicated CPUs", "error feature-gate: pool main uses SEV",
		"error feature-gate: pool main uses a LUN reservation", noHostLeft+"offers SEV").withKubeVirt(noGates),
	"the gate for Garden Linux": shoot(image(`sourceURL: "https://example.com/a", userDataFormat: IgnitionQEMU`),
		lateRelease, "error feature-gate: pool main uses an IgnitionQEMU image, but the feature gate ExperimentalIgnitionSupport is off").withKubeVirt(noGates),
	"gates for the host": shoot(machineType("hostDevices: [{deviceName: intel.com/qat}]"),
		lateRelease, "error feature-gate: pool main uses host devices",
		"error feature-gate: pool main uses another architecture", noHostLeft+"has intel.com/qat").
		withKubeVirt(strings.Replace(noGates, "v1.7.0", "v1.7.0, defaultArchitecture: arm64", 1)),
	"device not permitted": shoot(gpuPool("maximum: 1"),
		"error permitted-devices").withKubeVirt("spec: {configuration: {permittedHostDevices: {}}}"),

	"no such class": shoot(fixture.Case{
		ProfileSpec: "volumeTypes: [{name: standard, class: absent}, {name: spare, class: gone}]",
	},
		"error storage: the provider cluster has no StorageClass absent",
		"warning storage: the provider cluster has no StorageClass gone"),
	"no access mode": shoot(fixture.Case{ProfileSpec: "volumeTypes: [{name: standard, class: given}]"},
		"error storage: CDI knows no access mode").
		with(object("cdi.kubevirt.io/v1beta1", "StorageProfile", "spec: {}")),
	"a default class that CDI does not know": shoot(fixture.Case{Pool: "volume: {type: null}"},
		"error storage: the provider cluster has no StorageClass virt").
		with(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a, metadata: {name: virt, annotations: {storageclass.kubevirt.io/is-default-virt-class: "true"}}}`),
	"no default class": {
		Case:        fixture.Case{Pool: "volume: {type: null}"},
		uninstalled: "storage.k8s.io",
		findings:    []string{"error storage: a volume has no type"},
	},
	"host-local storage": shoot(fixture.Case{ProfileSpec: "volumeTypes: [{name: standard, class: nvme}]"},
		"warning storage-topology: volumes of the StorageClass nvme"),

	"host-local storage, declared": shoot(fixture.Case{
		ProfileSpec:   "volumeTypes: [{name: standard, class: nvme}]",
		ProfileConfig: "volumeTypes: [{name: standard, scope: Host}]",
	}),
	"shared storage that waits, declared": shoot(fixture.Case{
		ProfileSpec:   "volumeTypes: [{name: standard, class: nvme}]",
		ProfileConfig: "volumeTypes: [{name: standard, scope: Cluster}]",
	}),
	"a cached image on host-local storage": shoot(fixture.Case{
		ProfileSpec: "volumeTypes: [{name: standard, class: nvme}]", ControlPlane: "storage: {enabled: false}",
	}, "warning storage-topology: volumes of the StorageClass nvme seem bound to a zone or host, so no machine can start"),
	"zonal storage that does not wait": shoot(fixture.Case{ProfileConfig: "volumeTypes: [{name: standard, scope: Zone}]"},
		"warning storage-topology: the StorageClass ceph-block places a volume before"),
	"early hot-plug": shoot(fixture.Case{},
		"warning feature-gate: a guest does not see", "warning kubevirt-config: a drain of a host can take").withKubeVirt(
		"spec: {configuration: {developerConfiguration: {featureGates: [HotplugVolumes]}}}, status: " +
			"{observedKubeVirtVersion: v1.6.0}"),
	"a clone that does not grow": shoot(fixture.Case{
		ProfileSpec: "volumeTypes: [{name: standard, class: nvme}], " + image("").ProfileSpec, ControlPlane: "storage: {enabled: false}",
		ProfileConfig: "volumeTypes: [{name: standard, scope: Cluster}], " + image(`sourceURL: "https://example.com/a", size: 10Gi`).ProfileConfig,
	}, "warning feature-gate: the root disks of pool main stay at the size").withKubeVirt("status: {observedKubeVirtVersion: v1.8.0}"),
	"no login": shoot(image(`sourceURL: "https://example.com/a", secretName: login, certConfigMapName: ca`),
		"error image: the provider cluster has no Secret granted/login",
		"error image: the provider cluster has no ConfigMap granted/ca"),
	"pinned and overcommitted": shoot(fixture.Case{
		ProfileConfig: machineType("requests: {memory: 4Gi}").ProfileConfig, Worker: "cpu: {dedicatedCpuPlacement: true}",
	},
		"warning guest: pinning limits the VM's memory to the 4Gi"),
	"resolver options": shoot(fixture.Case{Worker: "dnsConfig: {options: [{name: rotate}]}"},
		"warning guest: resolver options do not reach"),
	"Ignition and a second DHCP network": shoot(fixture.Case{
		ProfileSpec:   image("").ProfileSpec,
		ProfileConfig: image(`sourceURL: "https://example.com/a", userDataFormat: Ignition`).ProfileConfig,
		Networks:      "sharedNetworks: [{name: storage, namespace: infra}]",
	}, "warning guest: the image of pool main gets no network data"),
	"a LUN on a block volume": shoot(fixture.Case{Worker: "devices: {disks: [{name: root-disk, lun: {}}]}"}),
	"a LUN on a file": shoot(fixture.Case{
		ProfileSpec: "volumeTypes: [{name: standard, class: nvme}]", Worker: "devices: {disks: [{name: root-disk, lun: {}}]}",
	},
		"warning storage-topology", "error guest: the LUN root-disk would be a file"),

	"no DataSource": shoot(image("dataSource: {name: absent}"),
		"error image: the provider cluster has no DataSource granted/absent"),
	"a DataSource elsewhere": shoot(image("dataSource: {namespace: infra, name: ubuntu}"),
		"warning image: the DataSource infra/ubuntu is not ready", "unchecked image: KubeVirt clones"),

	"no instancetype": shoot(machineType("instancetype: {name: absent}, preference: {name: absent}"),
		"error instancetype: the provider cluster has no", "error preference: the provider cluster has no"),
	"an instancetype at odds": shoot(machineType(
		"instancetype: {kind: VirtualMachineInstancetype, name: given}, hosts: {nodeSelector: {kubernetes.io/arch: amd64}}"),
		"warning instancetype: instancetype given has 2 CPUs, 8Gi",
		"error instancetype: KubeVirt refuses a VM that sets what its instancetype given sets too: hosts.nodeSelector").
		with(instancetype("Instancetype", "cpu: {guest: 2}, memory: {guest: 8Gi}, nodeSelector: {kubernetes.io/arch: amd64}")),
	"a demanding preference": shoot(machineType("preference: {name: given}"),
		"error preference: preference given requires 16Gi", "error preference: preference given requires 2 sockets").
		with(instancetype("ClusterPreference", "requirements: {cpu: {guest: 2}, memory: {guest: 16Gi}}")),

	"no migration": {
		Case: fixture.Case{
			ProfileSpec: "volumeTypes: [{name: standard, class: nvme}]",
			Networks:    "sharedNetworks: [{name: given, default: true}]",
			Worker:      "hostMaintenance: Migrate",
		},
		objects: object("k8s.cni.cncf.io/v1", "NetworkAttachmentDefinition",
			`spec: {config: '{"type": "bridge", "ipam": {"type": "dhcp"}}'}`),
		roleAlone: true,
		findings: []string{
			"warning permissions", "unchecked storage-topology",
			"warning migration: VMs are replaced instead of migrated, as the credentials",
			"warning migration: VMs are replaced instead of migrated, as the disk",
			"warning migration: VMs are replaced instead of migrated, as their addresses", "unchecked hosts",
		},
	},
	"upgrades that migrate": shoot(fixture.Case{
		Networks: `tenantNetworks: [{name: a, default: true, config: '{"type": "bridge", "ipam": {"type": "whereabouts"}}'}]`,
	}, "warning cni: it gives the nodes no default route", "warning migration: with LiveMigrate in workloadUpdateMethods").
		withKubeVirt("spec: {workloadUpdateStrategy: {workloadUpdateMethods: [LiveMigrate]}}"),
	"no shared network": shoot(fixture.Case{Networks: "sharedNetworks: [{name: absent}]"},
		"error shared-network: the provider cluster has no NetworkAttachmentDefinition granted/absent"),
	"an unfit shared network": shoot(fixture.Case{
		Networks: strings.Replace(fixture.StaticNodeNetwork, "name: storage, namespace: infra", "name: given, binding: SRIOV", 1),
	},
		"error shared-network: granted/given lacks the annotation", "error shared-network: granted/given hands out addresses",
		"warning feature-gate: with the feature gate ExternalNetResourceInjection").
		with(object("k8s.cni.cncf.io/v1", "NetworkAttachmentDefinition",
			`spec: {config: '{"type": "bridge", "ipam": {"type": "dhcp"}}'}`)),
	"an offered network that carries no guest": shoot(fixture.Case{
		ProfileConfig: "networks: [{name: a, definition: {name: given}}]", Networks: "profileNetworks: [{name: a}]",
	}, "error cni: in the definition granted/given, macvlan does not carry").
		with(object("k8s.cni.cncf.io/v1", "NetworkAttachmentDefinition", `spec: {config: '{"type": "macvlan"}'}`)),
	"a tenant network with a catch": shoot(fixture.Case{
		Networks: `tenantNetworks: [{name: a, default: true, config: '{"type": "kube-ovn"}'}]`,
	}, "warning cni: it gives the nodes no default route"),
	"no grant for claims": shoot(fixture.Case{ProfileConfig: fixture.OfferedNetwork, Networks: fixture.OfferedNodeNetwork},
		"error permissions: in namespace ipam", "unchecked addresses"),
	"no such binding plugin": shoot(fixture.Case{
		ProfileConfig: "podNetwork: {bindingPlugin: managedtap, keepsAddresses: true}",
		Networks:      "sharedNetworks: [{name: storage, namespace: infra, bindingPlugin: absent}]",
	}, "error kubevirt-config: KubeVirt has no binding plugin absent",
		"warning migration: VMs are replaced instead of migrated, as the binding"),
	"a spread that can roll": shoot(fixture.Case{Pool: "maximum: 1", Worker: "placement: {spread: Required}"}),
	"a spread that cannot roll": shoot(fixture.Case{Pool: "maximum: 2", Worker: "placement: {spread: Required}"},
		"error spread: in zone north-a, pool main needs 3 hosts to roll or move its VMs at its maximum, and there are 2"),
	"a spread over places that two zones share": shoot(fixture.Case{
		Pool:   "maximum: 2, maxSurge: 0, maxUnavailable: 1, zones: [north-a, north-b]",
		Worker: "placement: {spread: Required, topologyKey: kubernetes.io/arch}",
	}, "error spread: over its zones up to north-b, pool main needs 2 hosts with different"),
	"addresses that others hold": shoot(fixture.Case{
		Networks: strings.Replace(fixture.StaticNodeNetwork, "10.244.20.250", "10.244.20.14", 1),
	}, "warning addresses: other shoots leave 4").
		with(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: a, labels: {` +
			naming.LabelAddress + `: "true"}, annotations: {` + naming.AnnotationAddress + `: 10.244.20.11}}}`),
	"overlapping ranges": shoot(fixture.Case{
		Spec: "networking: {nodes: 10.250.0.0/16, pods: 10.244.0.0/16, services: 10.0.0.0/16}",
	},
		"error address-overlap: the shoot's range 10.244.0.0/16 overlaps the provider cluster's pod range 10.244.0.0/17",
		"error address-overlap: the shoot's range 10.0.0.0/16 overlaps the provider cluster's service range 10.0.0.0/24",
		"error address-overlap: 10.250.0.0/16 does not cover"),
	"overlay in an overlay": {
		host:     "metadata: {annotations: {projectcalico.org/IPv4VXLANTunnelAddr: 10.244.0.1}}",
		findings: []string{"warning overlay: the shoot's overlay network runs inside"},
	},

	"no host in the zone": shoot(fixture.Case{Spec: "region: south", ProfileSpec: "regions: [{name: south, zones: [{name: north-a}]}]"},
		noHostLeft+"has the topology labels"),
	"no arm64 host": shoot(fixture.Case{
		ProfileSpec:   `machineTypes: [{name: standard, cpu: "4", gpu: "0", memory: 8Gi, architecture: arm64}], machineImages: [{name: ubuntu, versions: [{version: 24.4.0, architectures: [arm64]}]}]`,
		ProfileConfig: "machineTypes: null, " + image(`architecture: arm64, sourceURL: "https://example.com/a"`).ProfileConfig,
	}, noHostLeft+"is arm64"),
	"no host with the label": shoot(machineType("hosts: {nodeSelector: {rack: a}}"), noHostLeft+"has the labels rack=a"),
	"only a tainted host": shoot(machineType("hosts: {nodeSelector: {kubernetes.io/hostname: gpu}}"),
		noHostLeft+"has only tolerated taints: host gpu would do but for its taint nvidia.com/gpu:NoSchedule"),
	"leftovers of two namesakes": shoot(fixture.Case{},
		"warning namesake: namespace granted holds 1 objects of a shoot shoot--dev--test with the UID a",
		"warning namesake").with(namesake("a") + "," + namesake("b")),
	"what may be the shoot itself": shoot(fixture.Case{}).with(namesake("a")),
	"a profile alone": {profileAlone: true, Case: fixture.Case{
		ProfileSpec: `regions: [{name: north, zones: [{name: north-a}, {name: north-b}]}],
			volumeTypes: [{name: standard, class: absent}], ` + gpuPool("").ProfileSpec,
		ProfileConfig: gpuPool("").ProfileConfig + ", networks: [{name: a, definition: {name: absent}}]",
	}, findings: []string{
		"warning storage: the provider cluster has no StorageClass absent",
		"error shared-network: the provider cluster has no NetworkAttachmentDefinition granted/absent",
		"warning hosts: for machine type standard in zone north-b of region north, no host is left that has nvidia.com/A10",
	}},
	// The cached image, the root disk, the claim that CDI fills, and 6% more for scratch space.
	"no quota for an import": shoot(fixture.Case{},
		"error quota: for the pools' minimum, the ResourceQuota given lacks 1 persistentvolumeclaims, 2458Mi requests.storage").
		with(quotaOf(`hard: {persistentvolumeclaims: "3", requests.storage: 160Gi}`)),
	"no quota for twice the memory": shoot(fixture.Case{}, "error quota: for the pools' minimum").
		with(quotaOf(`hard: {limits.memory: 17Gi}`)),
	"no such CPU model": shoot(fixture.Case{Worker: "cpu: {model: Future}"}, noHostLeft+"offers the CPU model Future"),
	"no such CPU feature": shoot(fixture.Case{Worker: "cpu: {features: [{name: amx}]}"},
		noHostLeft+"offers the CPU feature amx"),
	"no such page size": shoot(fixture.Case{Worker: "memory: {hugepages: {pageSize: 32Mi}}"},
		noHostLeft+"has hugepages-32Mi"),

	"no room to grow": shoot(gpuPool("maximum: 2"), "warning capacity: in zone north-a, "+
		"the hosts' free nvidia.com/A10 has room for 2 VMs of pool main, too few for the maximum plus surge of 3"),
	"no room beside a pod and a starting VM": shoot(gpuPool("maximum: 1"),
		"error capacity: in zone north-a, the hosts' free nvidia.com/A10 has room for 0").with(gpuPod + "," + startingVM),
	"no CPUs": shoot(fixture.Case{Pool: "minimum: 300, maximum: 300"},
		"error capacity: in zone north-a, the hosts' free cpu has room for 254"),
	"no quota to grow": shoot(fixture.Case{},
		"warning quota: for the pools' maximum plus surge, the ResourceQuota given lacks 4125m requests.cpu").with(
		quotaOf(`hard: {requests.cpu: "16"}`)),
	"no quota beside a starting VM": shoot(fixture.Case{},
		"error quota: for the pools' minimum, the ResourceQuota given lacks 2110m cpu").with(
		startingVM + "," + quotaOf(`hard: {cpu: "32"}`)),
	"a scoped quota": shoot(fixture.Case{},
		"unchecked quota").with(quotaOf(`hard: {pods: "1"}, scopes: [BestEffort]`)),
}
