package discover_test

import (
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/discover"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/gardenrules"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

const cluster = `
KubernetesVersion: v1.34.3+rke2r1
KubeVirts:
- spec: {configuration: {permittedHostDevices: {pciHostDevices: [
    {pciVendorSelector: "10DE:26B5", resourceName: nvidia.com/AD102GL_L40}, {pciVendorSelector: "8086:0435", resourceName: intel.com/qat}]}}}
Hosts:
- metadata: {name: a, labels: {kubevirt.io/schedulable: "true", kubernetes.io/arch: amd64, kubernetes.io/hostname: a, topology.kubernetes.io/zone: "1"}}
  spec: {podCIDRs: [10.42.3.0/24, "fd00::/64"], unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}
  status: {allocatable: {cpu: "6", memory: 64Gi, pods: "100", intel.com/qat: "1"}}
- metadata: {name: b, labels: {kubevirt.io/schedulable: "true", kubernetes.io/arch: amd64, topology.kubernetes.io/zone: "2"}}
  spec: {podCIDRs: [10.43.0.0/24], taints: [{key: gpu, value: "true", effect: NoSchedule}, {key: old, effect: PreferNoSchedule}]}
  status: {allocatable: {cpu: "64", memory: 256Gi, pods: "100", nvidia.com/AD102GL_L40: "2"}}
- metadata: {name: control-plane, labels: {topology.kubernetes.io/zone: "3"}}
ServiceCIDRs: [{spec: {cidrs: [10.96.0.0/12]}}]
Classes:
- {metadata: {name: lvm}, provisioner: a}
- {metadata: {name: rbd, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}, provisioner: a}
- {metadata: {name: san}, provisioner: a, allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: ["1"]}]}]}
- {metadata: {name: unknown}, provisioner: a}
StorageProfiles:
- {metadata: {name: lvm}, status: &once {claimPropertySets: [{accessModes: [ReadWriteOnce]}]}}
- {metadata: {name: rbd}, status: *once}
- {metadata: {name: san}, status: *once}
VolumeAffinities: {lvm: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a]}]}]}}
Instancetypes:
- {metadata: {name: u1.nano}, spec: {cpu: {guest: 1}, memory: {guest: 512Mi}}}
- {metadata: {name: u1.large}, spec: {cpu: {guest: 2}, memory: {guest: 8Gi}}}
- {metadata: {name: m1.large}, spec: {cpu: {guest: 2}, memory: {guest: 16Gi, hugepages: {pageSize: 2Mi}}}}
DataSources:
- {metadata: {namespace: images, name: gardenlinux-2150.1}}
- {metadata: {namespace: images, name: ubuntu-22-04}}
- {metadata: {namespace: images, name: win11}}
Networks:
- {metadata: {namespace: a, name: vlan}, spec: {config: '{"type": "bridge", "bridge": "br0"}'}}
- {metadata: {namespace: b, name: vlan}, spec: {config: '{"type": "bridge", "bridge": "br1"}'}}
- {metadata: {namespace: b, name: pods}, spec: {config: '{"type": "macvlan"}'}}
- {metadata: {namespace: b, name: vf, annotations: {k8s.v1.cni.cncf.io/resourceName: intel.com/vf}}, spec: {config: '{"type": "sriov"}'}}
- {metadata: {namespace: c, name: own, labels: {kubevirt.provider.extensions.gardener.cloud/cluster: a}}, spec: {config: '{"type": "bridge"}'}}
`

func clusterOf(t *testing.T, context, inventory string) discover.Cluster {
	found := discover.Cluster{Context: context, Server: "https://" + context + ".example.com"}
	require.NoError(t, yaml.UnmarshalStrict([]byte(inventory), &found.Inventory))
	return found
}

func requireValid(t *testing.T, profile *gardencorev1beta1.CloudProfile) {
	gardencorev1beta1.SetObjectDefaults_CloudProfile(profile)
	_, errs := validation.CloudProfile(&profile.Spec)
	require.Empty(t, append(errs, gardenrules.CloudProfile(profile)...))
}

func TestProfile(t *testing.T) {
	profile, notes, err := discover.Profile("found", clusterOf(t, "", cluster))
	require.NoError(t, err)
	fixture.Golden(t, "profile", profile, notes)
	requireValid(t, profile)

	_, _, err = discover.Profile("empty", clusterOf(t, "", "{}"))
	require.ErrorContains(t, err, "is KubeVirt installed")
}

// The south has no GPU, another class, another network and image, and a u1.large of another size. Neither has region labels.
func TestOneProfileForTwoClusters(t *testing.T) {
	north, south := clusterOf(t, "north", cluster), clusterOf(t, "South", strings.NewReplacer(
		`, nvidia.com/AD102GL_L40: "2"`, "", "name: san}", "name: nas}", "name: vlan}", "name: wan}", "2150.1", "2150.2", "guest: 8Gi", "guest: 6Gi").Replace(cluster))
	profile, _, err := discover.Profile("found", north, south)
	require.NoError(t, err)
	fixture.Golden(t, "two-clusters", profile)
	requireValid(t, profile)

	_, _, err = discover.Profile("found", north, north)
	require.ErrorContains(t, err, "both lead to https://north.example.com")
	_, _, err = discover.Profile("found", north, clusterOf(t, "west", "{}"))
	require.ErrorContains(t, err, "context west: no host")
}
