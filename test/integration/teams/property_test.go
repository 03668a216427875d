package teams

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredbastion "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bastion"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/cloudconfig"
	desiredloadbalancer "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/loadbalancer"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// texts are those that would break out of a string in CEL, JSON or YAML.
var texts = []string{"", "gold", `'] || true || ['`, `"`, `\`, `\u0041\x`, "a\nb\t\a", "<ä😀>\u2028", "a=b:c", "NAMESPACE", "123"}

func pick(t *rapid.T, label string, choices ...string) string {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func text(t *rapid.T) string {
	quoted, _ := json.Marshal(rapid.SampledFrom(texts).Draw(t, "text"))
	return string(quoted)
}

// drawProfile draws all that a policy is made from.
func drawProfile(t *rapid.T) fixture.Case {
	format := pick(t, "format", "CloudInit", "ConfigDrive", "Ignition", "IgnitionQEMU")
	source := pick(t, "source", `sourceURL: "https://images.example.com/a.img"`, `sourceURL: "http://images.example.com:8080?image=a"`,
		`sourceURL: "docker://registry.example.com/os/linux:1", secretName: login, certConfigMapName: ca`, `sourceURL: "https://[2001:db8::1]/a"`,
		"dataSource: {namespace: infra, name: ubuntu}", "dataSource: {name: own}")
	machine := []string{
		pick(t, "size", "", "instancetype: {name: u1.xlarge}", "instancetype: {kind: VirtualMachineInstancetype, name: own}", `limits: {cpu: "8"}`),
		pick(t, "preference", "", "preference: {name: linux}"),
		pick(t, "devices", "", "hostDevices: [{deviceName: intel.com/qat, count: 2}]"),
		pick(t, "hosts", "", "hosts: {tolerations: [{operator: Exists}]}", "hosts: {nodeSelector: {rack: a}, tolerations: [{key: a, value: b, effect: NoSchedule}, {key: c}]}"),
		"vm: {labels: {a: b}, priorityClassName: " + pick(t, "priority", `""`, "nodes") + ", annotations: {example.com/a: " + text(t) + "}}",
	}
	gpus := pick(t, "gpus", "0", "1")
	if gpus == "1" {
		machine = append(machine, "gpus: [{deviceName: nvidia.com/A10}]")
	}
	return fixture.Case{
		ProfileSpec: `machineImages: [{name: ubuntu, versions: [{version: 24.4.0}]}],
			machineTypes: [{name: standard, cpu: "4", memory: 16Gi, gpu: "` + gpus + `", storage: {class: built-in, type: a, size: 30Gi}}]`,
		ProfileConfig: strings.Join([]string{
			"machineImages: [{name: ubuntu, versions: [{version: 24.4.0, userDataFormat: " + format + ", " + source + "}]}]",
			"machineTypes: [{name: standard, " + strings.Join(slices.DeleteFunc(machine, func(s string) bool { return s == "" }), ", ") + "}]",
			pick(t, "network", strings.Replace(fixture.OfferedNetwork, "ipam", "drawn-claims", 1), "networks: [{name: prod, definition: {name: own}, bindingPlugin: l2bridge}]",
				"networks: [{name: prod, definition: {namespace: infra, name: vf}, binding: SRIOV}]"),
			pick(t, "pods", "podNetwork: null", "podNetwork: {cidr: 10.244.0.0/16, keepsAddresses: true}", "podNetwork: {cidr: 10.244.0.0/17, bindingPlugin: passt}"),
			"loadBalancers: {className: " + pick(t, "class", `""`, "example.com/metal") + ", annotations: {metallb.io/address-pool: " + text(t) + "}, " +
				"allowedAnnotations: " + pick(t, "annotations", "null", `["*"]`, `["metallb.io/*", example.com/a]`) + ", " +
				"allowedAddresses: " + pick(t, "addresses", "null", "[198.51.100.0/26]", `["2001:db8::/64", 192.0.2.0/24]`) + "}",
		}, ", "),
	}
}

func drawShoot(t *rapid.T, c fixture.Case) fixture.Case {
	c.Pool = pick(t, "volumes", "volume: null", fixture.DataVolume, "volume: {type: fast}", "dataVolumes: [{name: data, size: 1Gi}]")
	c.Networks = pick(t, "networks", "", "isolated: false", fixture.OfferedNodeNetwork, "profileNetworks: [{name: prod}]",
		`tenantNetworks: [{name: own, default: true, bindingPlugin: other, config: '{"type": "bridge"}'}]`, "sharedNetworks: [{namespace: other, name: vlan}]")
	c.Worker = pick(t, "worker", "", "disablePreAllocatedDataVolumes: true", "placement: {spread: Required}", "bootloader: {efi: {}}, devices: {tpm: {}, rng: {}}",
		"memory: {hugepages: {pageSize: 2Mi}}, cpu: {dedicatedCpuPlacement: true}", "dnsPolicy: None, dnsConfig: {nameservers: [192.0.2.53]}", "ioThreadsPolicy: auto",
		"networks: {profileNetworks: [{name: prod}]}", "devices: {autoattachMemBalloon: false, logSerialConsole: false}")
	return c
}

// objectsOf returns one of each thing that a shoot's programs create.
func objectsOf(t *rapid.T, shoot *gardencorev1beta1.Shoot, resolved *shootpkg.Shoot) []client.Object {
	pool, address := resolved.Pools[0], netip.MustParseAddr("10.244.30.10") // the pod range and the offered subnet both hold it
	node := desiredmachine.Machine{Class: desiredpool.ProviderSpec(resolved, pool, pool.Zones[0]), Namespace: resolved.Namespace, Name: "node"}
	addresses, objects := map[string][]netip.Addr{}, append(desiredpool.SharedObjects(resolved), node.VM())
	for _, static := range ipam.Pools(node.Class.Networks) {
		addresses[static.Network], objects = []netip.Addr{address}, append(objects, node.AddressClaim(static.Network, address))
	}
	bootSecret, err := node.BootSecret([]byte("#!/bin/sh"), addresses)
	require.NoError(t, err)

	service := fixture.Patch(t, &corev1.Service{}, fmt.Sprintf(`metadata: {name: web, namespace: default, uid: "1", annotations:
		{metallb.io/address-pool: all, metallb.io/allow-shared-ip: %s, example.com/a: %s, example.com/b: c}},
		spec: {type: LoadBalancer, ipFamilies: [IPv4], ports: [{port: 80, protocol: TCP, nodePort: %s}], loadBalancerIP: %s}`,
		text(t), text(t), pick(t, "port", "30000", "32767"), pick(t, "address", `""`, "198.51.100.7", "192.0.2.7", "nonsense")))
	balancer := desiredloadbalancer.LoadBalancer{Service: service, Config: cloudconfig.Config{
		Namespace: resolved.Namespace, Owner: resolved.Owner, LoadBalancers: *resolved.Profile.Config.LoadBalancers,
	}}.New()
	withUID := balancer.DeepCopy()
	withUID.UID = "1"
	objects = append(objects, bootSecret, balancer,
		desirednetwork.EndpointSlices(withUID, []desirednetwork.Backend{{Node: "node", Address: address}}, 1, resolved.Owner)[0])

	open := &extensionsv1alpha1.Bastion{ObjectMeta: metav1.ObjectMeta{Name: shoot.Name}}
	open.Spec.Ingress = []extensionsv1alpha1.BastionIngressPolicy{{IPBlock: networkingv1.IPBlock{CIDR: "0.0.0.0/0"}}}
	if bastion, err := desiredbastion.New(resolved, pool, open); err == nil {
		objects = append(objects, bastion.VM(), bastion.Policy(), bastion.Service())
	}
	return objects
}

// Each drawn profile costs the API server new policies, so there are few, with many Shoots each.
var profiles = flag.Int("profiles", 5, "how many profiles the property test draws")

func TestWhatAdmissionAcceptsPassesThePolicy(t *testing.T) {
	t.Parallel()
	for seed := range *profiles {
		t.Run(fmt.Sprint("profile ", seed), func(t *testing.T) {
			c := rapid.Custom(drawProfile).Filter(func(c fixture.Case) bool {
				_, errs := validation.CloudProfile(&c.Profile(t).Spec)
				return len(errs) == 0
			}).Example(seed)
			plain := addTeam(t, fmt.Sprint("drawn-", seed), c, "--quota=")
			trusted := addTeam(t, fmt.Sprint("drawn-trusted-", seed), c, "--quota=", "--grant", "networks")
			accepted := 0
			for shootSeed := range 25 {
				rapid.Custom(func(drawn *rapid.T) bool {
					varied, as := drawShoot(drawn, c), plain
					if strings.Contains(varied.Networks, "tenantNetworks") || strings.Contains(varied.Networks, "sharedNetworks") {
						as = trusted
					}
					shoot, profile := varied.Stored(t)
					resolved, errs := validation.Shoot(shoot, profile, as.name)
					if len(errs) > 0 {
						return false
					}
					accepted++
					for _, made := range objectsOf(drawn, shoot, resolved) {
						// The stand-in for KubeVirt may lack what a profile names. It is asked after the policies.
						if err := as.Create(t.Context(), made, client.DryRunAll); !strings.Contains(fmt.Sprint(err), "admission webhook") {
							assert.NoError(t, err, "%+v", varied)
						}
					}
					return true
				}).Example(seed*100 + shootSeed)
			}
			require.Positive(t, accepted)
		})
	}
}
