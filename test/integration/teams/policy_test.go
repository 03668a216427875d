package teams

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

// offer has one entry in each of the policy's lists.
var offer = fixture.Case{
	ProfileSpec: `machineTypes: [{name: standard, cpu: "4", gpu: "0", memory: 8Gi}, {name: gpu, cpu: "4", gpu: "1", memory: 8Gi},
		{name: sized, cpu: "4", gpu: "0", memory: 16Gi}]`,
	ProfileConfig: fixture.OfferedNetwork + `, podNetwork: {cidr: 10.244.0.0/20},
		machineTypes: [{name: sized, instancetype: {name: u1.xlarge}}, {name: gpu, gpus: [{deviceName: nvidia.com/A10}],
			hosts: {tolerations: [{key: gpu, operator: Exists}]}, vm: {priorityClassName: nodes, annotations: {example.com/tier: gold}}}],
		loadBalancers: {annotations: {metallb.io/address-pool: teams}, allowedAnnotations: ["metallb.io/*"], allowedAddresses: [198.51.100.0/26]}`,
	Worker: "disablePreAllocatedDataVolumes: true",
}

// request is one that a team must not get through.
type request struct {
	name string
	send func(require.TestingT, team) error
	// refusal is a part of the message of the one rule that stands in its way.
	refusal string
}

func create(fields, patch string) func(require.TestingT, team) error {
	return func(t require.TestingT, as team) error {
		return as.Create(context.Background(), fixture.Patch(t, object(t, as.name, fields), patch), client.DryRunAll)
	}
}

// change patches, and with no patch deletes, what the operator has made.
func change(fields, patch string) func(require.TestingT, team) error {
	return func(t require.TestingT, as team) error {
		existing := object(t, as.name, fields)
		if patch == "" {
			existing.SetLabels(nil)
		}
		require.NoError(t, cluster.CreateMissing(context.Background(), existing.DeepCopy()))
		if patch == "" {
			return as.Delete(context.Background(), existing, client.DryRunAll)
		}
		data, err := yaml.YAMLToJSON([]byte("{" + patch + "}"))
		require.NoError(t, err)
		return as.Patch(context.Background(), existing, client.RawPatch(types.MergePatchType, data), client.DryRunAll)
	}
}

// vm patches a node's VM.
func vm(spec string) func(require.TestingT, team) error {
	return func(t require.TestingT, as team) error {
		return as.Create(context.Background(), fixture.Patch(t, machineOf(t, offer, as.name, "tried").VM(), "spec: {"+spec+"}"), client.DryRunAll)
	}
}

func instance(spec string) func(require.TestingT, team) error {
	return vm("template: {spec: {" + spec + "}}")
}

const (
	diskSpec = "spec: {source: {blank: {}}, storage: {resources: {requests: {storage: 1Gi}}}}"
	disk     = "apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, " + diskSpec
	claim    = "apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	service  = "apiVersion: v1, kind: Service, spec: {type: LoadBalancer, ports: [{port: 80}]}"
	slice    = "apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [{addresses: [10.244.30.10]}], ports: [{port: 30080}]"
	secret   = "apiVersion: v1, kind: Secret"
	policy   = "apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}, policyTypes: [Egress]}"
	network  = `apiVersion: k8s.cni.cncf.io/v1, kind: NetworkAttachmentDefinition, spec: {config: '{"type": "host-device", "device": "eth0"}'}`
)

func volume(source string) func(require.TestingT, team) error {
	return instance("volumes: [{name: root-disk, dataVolume: {name: tried-root-disk}}, {name: cloud-init, " + source + "}]")
}

func source(fields string) func(require.TestingT, team) error {
	return create(disk, "spec: {source: {blank: null, "+fields+"}}")
}

var refused = []request{
	{"another namespace's network", instance("networks: [{name: default, multus: {networkName: other/vlan}}]"), "the network other/vlan needs the grant `networks`"},
	{"a default network", instance("networks: [{name: default, multus: {networkName: infra/storage, default: true}}]"), "multus.default"},
	{"a binding plugin", instance("domain: {devices: {interfaces: [{name: default, binding: {name: passt}}]}}"), "the binding plugin passt needs the grant"},
	{"Multus's annotation", vm("template: {metadata: {annotations: {k8s.v1.cni.cncf.io/networks: other/vlan}}}"), "the VM annotation k8s.v1.cni"},
	{"a sidecar", vm(`template: {metadata: {annotations: {hooks.kubevirt.io/hookSidecars: "[]"}}}`), "the VM annotation hooks"},
	{"another value of the profile's annotation", vm("template: {metadata: {annotations: {example.com/tier: other}}}"), "the VM annotation example.com/tier"},
	{"a host's disk", volume("hostDisk: {path: /data/disk.img, type: Disk}"), "a node's volumes are"},
	{"a container disk", volume("containerDisk: {image: registry.example.com/any}"), "a node's volumes are"},
	{"an account's disk", volume("serviceAccount: {serviceAccountName: default}"), "a node's volumes are"},
	{"a kernel", instance("domain: {firmware: {kernelBoot: {container: {image: registry.example.com/any, kernelPath: /k}}}}"), "no node needs kernelBoot"},
	{"a file system", instance("domain: {devices: {filesystems: [{name: root-disk, virtiofs: {}}]}}"), "no node needs kernelBoot, filesystems"},
	{"a probe of another host", instance("readinessProbe: {httpGet: {host: 192.0.2.1, port: 80}}"), "no node needs the field readinessProbe"},
	{"a resource claim", instance("resourceClaims: [{name: a, resourceClaimName: a}]"), "no node needs the field resourceClaims"},
	{"a scheduler", instance("schedulerName: other"), "no node needs the field schedulerName"},
	{"any host", instance("tolerations: [{operator: Exists}]"), "the toleration :Exists:: is not allowed"},
	{"the system's priority", instance("priorityClassName: system-node-critical"), "the priority class system-node-critical is not allowed"},
	{"a GPU", instance("domain: {devices: {gpus: [{name: a, deviceName: nvidia.com/H100}]}}"), "the device nvidia.com/H100 is not allowed"},
	{"a host device", instance("domain: {devices: {hostDevices: [{name: a, deviceName: intel.com/qat}]}}"), "the device intel.com/qat"},
	{"a device as a resource", instance(`domain: {resources: {limits: {nvidia.com/H100: "1"}}}`), "a node's resources are"},
	{"a preference", vm("preference: {kind: VirtualMachineClusterPreference, name: other}"), "the instancetype or preference other"},
	{"keeping others off a host", instance(`affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
		[{topologyKey: kubernetes.io/hostname, labelSelector: {}, namespaceSelector: {}}]}}`), "cannot name other namespaces"},
	{"a migration to any address", create(`apiVersion: kubevirt.io/v1, kind: VirtualMachineInstanceMigration,
		spec: {vmiName: tried, sendTo: {migrationID: a, connectURL: "192.0.2.1:9185"}}`, ""), "a node migrates within its cluster"},

	{"an internal URL", source(`http: {url: "http://10.96.0.1/secrets"}`), "the server of the image http://10.96.0.1/secrets"},
	{"a URL that starts like an image's", source(`http: {url: "https://images.example.com.example.net/a"}`), "the server of the image"},
	{"an internal URL in a VM's template", vm(`dataVolumeTemplates: [{metadata: {name: tried-root-disk}, spec: {source: {http: {url: "http://10.96.0.1/"}},
		storage: {resources: {requests: {storage: 1Gi}}}}}]`), "the server of the image"},
	{"a VDDK image", source(`vddk: {url: "https://images.example.com/sdk", initImageURL: registry.example.com/any, backingFile: a, uuid: a, thumbprint: a, secretRef: a}`), "a disk is blank"},
	{"a pull by the host", source(`registry: {url: "https://images.example.com/any", pullMethod: node}`), "a disk is blank"},
	{"a storage class", create(disk, "spec: {storage: {storageClassName: payroll-san}}"), "the storage class payroll-san is not allowed"},
	{"a claim's spec", create(disk, "spec: {storage: null, pvc: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"), "cannot pick a volume"},
	{"a volume by name", create(disk, "spec: {storage: {volumeName: other}}"), "cannot pick a volume"},
	{"a volume by label", create(disk, "spec: {storage: {selector: {matchLabels: {a: b}}}}"), "cannot pick a volume"},
	{"an importer's priority", create(disk, "spec: {priorityClassName: system-node-critical}"), "cannot pick a volume"},
	{"a populator", create(disk, "spec: {source: null, storage: {dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeImportSource, name: a}}}"), "dataSourceRef can name only"},
	{"an importer's network", create(disk, "metadata: {annotations: {k8s.v1.cni.cncf.io/networks: other/vlan}}"), "no disk needs the annotation k8s.v1"},
	{"an import by a disk's annotation", change(disk+", metadata: {name: kept}", "metadata: {annotations: {cdi.kubevirt.io/storage.import.endpoint: a}}"), "no disk needs the annotation cdi"},
	{"an import by a claim's annotation", change(claim, "metadata: {annotations: {cdi.kubevirt.io/storage.import.endpoint: a}}"), "only the size of a claim"},

	{"another node's address", create(service, "spec: {externalIPs: [10.244.30.11]}"), "load balancers without externalIPs"},
	{"a node port", create(service, "spec: {type: NodePort}"), "load balancers without externalIPs"},
	{"a load balancer class", create(service, "spec: {loadBalancerClass: example.com/other}"), `the load balancer class "example.com/other"`},
	{"an address by annotation", create(service, "metadata: {annotations: {kube-vip.io/loadbalancerIPs: 192.0.2.1}}"), "the Service annotation kube-vip"},
	{"another address pool", create(service, "metadata: {annotations: {metallb.io/address-pool: all}}"), "the Service annotation metallb.io/address-pool"},
	{"another team's sharing key", create(service, "metadata: {annotations: {metallb.io/allow-shared-ip: other.uid.web}}"), "a sharing key must start"},
	{"an address", create(service, "spec: {loadBalancerIP: 198.51.100.64}"), "the address 198.51.100.64 is not allowed"},
	{"an endpoint elsewhere", create(slice, "endpoints: [{addresses: [10.244.30.10]}, {addresses: [192.0.2.1]}]"), "the endpoint 192.0.2.1 is outside"},
	{"an endpoint's other port", create(slice, "ports: [{port: 10250}]"), "an endpoint is one IP address with node ports"},

	{"a lasting token", create(secret, "type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: default}}"), "the type Opaque"},
	{"the operator's NetworkPolicy", change(policy+", metadata: {name: operators}", ""), "only objects with a shoot's labels"},
	{"the operator's Secret", change(secret+", metadata: {name: operators}", ""), "only objects with a shoot's labels"},
}

func TestATeamGetsOnlyWhatItsProfileOffers(t *testing.T) {
	t.Parallel()
	as := addTeam(t, "confined", offer)
	for name, send := range map[string]func(require.TestingT, team) error{
		"VM": vm(""), "disk": create(disk, ""), "Service": create(service, ""), "endpoints": create(slice, ""), "Secret": create(secret, ""),
		"what KubeVirt adds": vm("template: {metadata: {annotations: {kubevirt.io/pci-topology-version: v3}}}"),
		"the CSI driver's clone": create(disk, `metadata: {annotations: {cdi.kubevirt.io/storage.deleteAfterCompletion: "false"}},
			spec: {source: null, storage: {storageClassName: nvme, accessModes: [ReadWriteMany], dataSourceRef: {kind: PersistentVolumeClaim, name: a}}}`),
		"what remains: a NetworkPolicy that opens all": create(policy, "spec: {egress: [{}]}"),
	} {
		assert.NoError(t, send(t, as), name)
	}
	require.ErrorContains(t, create(network, "")(t, as), `cannot create resource "network-attachment-definitions"`)

	byRule := map[int][]request{}
	whole := &admissionregistrationv1.ValidatingAdmissionPolicy{}
	require.NoError(t, cluster.Get(t.Context(), client.ObjectKey{Name: grants.PolicyName(as.name)}, whole))
	rules := slices.Clone(whole.Spec.Validations)
	for _, r := range refused {
		err := r.send(t, as)
		assert.ErrorContains(t, err, r.refusal, r.name)
		assert.True(t, providercluster.IsPolicyRefusal(err), "%s: %v", r.name, err)
	}

	t.Log("each request breaks one rule alone, and would pass without it; and each rule has such a request")
	// As warnings, all rules that a request breaks are named, and none stops it.
	for i := range rules {
		whole.Spec.Validations[i].Message, whole.Spec.Validations[i].MessageExpression = fmt.Sprint("rule ", i), ""
	}
	binding := &admissionregistrationv1.ValidatingAdmissionPolicyBinding{ObjectMeta: metav1.ObjectMeta{Name: whole.Name}}
	require.NoError(t, cluster.Patch(t.Context(), binding, client.RawPatch(types.MergePatchType, []byte(`{"spec": {"validationActions": ["Warn"]}}`))))
	require.NoError(t, errors.Join(cluster.Update(t.Context(), whole), cluster.AwaitPolicies(t.Context())))
	var broken brokenRules
	config, err := clientcmd.RESTConfigFromKubeConfig([]byte(as.kubeconfig))
	require.NoError(t, err)
	config.QPS, config.WarningHandlerWithContext = -1, &broken
	as.Client, err = client.New(config, client.Options{Scheme: kubevirtcluster.Scheme})
	require.NoError(t, err)
	for _, r := range refused {
		broken = nil
		// KubeVirt is asked after the policies, and has no VM to migrate.
		if err := r.send(t, as); !strings.Contains(fmt.Sprint(err), "cannot migrate VMI") {
			assert.NoError(t, err, r.name)
		}
		if assert.Len(t, broken, 1, r.name) {
			byRule[broken[0]] = append(byRule[broken[0]], r)
		}
	}
	for i, rule := range rules {
		assert.NotEmpty(t, byRule[i], "no request breaks: %s", rule.Expression)
	}
}

type brokenRules []int

func (b *brokenRules) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	if strings.Contains(text, "ValidatingAdmissionPolicy") {
		rule, err := strconv.Atoi(text[strings.LastIndex(text, " ")+1:])
		if err != nil { // the rule could not be evaluated
			rule = -1
		}
		*b = append(*b, rule)
	}
}

func TestTheGrantNetworksOpensNetworksAlone(t *testing.T) {
	t.Parallel()
	as := addTeam(t, "trusted", offer, "--grant", "networks,volume-expansion,migration")
	require.NoError(t, create(network, "")(t, as))
	for _, r := range refused {
		if err := r.send(t, as); strings.Contains(r.refusal, "grant") || r.name == "an endpoint elsewhere" {
			assert.NoError(t, err, r.name)
		} else {
			assert.ErrorContains(t, err, r.refusal, r.name)
		}
	}
}

func TestClaimsAreTheirTeams(t *testing.T) {
	t.Parallel()
	c := fixture.Case{ProfileConfig: strings.Replace(fixture.OfferedNetwork, "ipam", "shared-claims", 1), Networks: fixture.OfferedNodeNetwork}
	ctx, a, b := t.Context(), addTeam(t, "claims-a", c), addTeam(t, "claims-b", c)
	claimOf := func(namespace, address string) *coordinationv1.Lease {
		return machineOf(t, c, namespace, "node").AddressClaim("infra/storage", netip.MustParseAddr(address))
	}
	held, unlabelled := claimOf(a.name, "10.244.30.10"), claimOf(b.name, "10.244.30.12")
	require.NoError(t, a.Create(ctx, held))
	taken := held.DeepCopy()
	taken.Labels[naming.LabelProviderNamespace] = b.name
	delete(unlabelled.Labels, naming.LabelProviderNamespace)
	attempts := func() []error {
		return []error{
			b.Delete(ctx, held, client.DryRunAll), b.Update(ctx, taken.DeepCopy(), client.DryRunAll),
			b.Create(ctx, claimOf(a.name, "10.244.30.11"), client.DryRunAll), b.Create(ctx, unlabelled.DeepCopy(), client.DryRunAll),
		}
	}
	for i, refusal := range []string{"another team's", "another team's", "another team's", "needs the label"} {
		require.ErrorContains(t, attempts()[i], refusal)
	}

	t.Log("a claim that another team gives a shoot's labels is not that shoot's")
	require.NoError(t, b.Create(ctx, claimOf(b.name, "10.244.30.13")))
	scope, err := providercluster.NewClients("test").Scope(ctx, map[string][]byte{naming.KubeconfigKey: []byte(a.kubeconfig)}, fixture.Owner, v1alpha1.Location{})
	require.NoError(t, err)
	scope = scope.ClaimingIn("shared-claims")
	addresses, err := scope.StaticAddresses(ctx)
	require.NoError(t, err)
	require.Equal(t, "10.244.30.10", addresses.On("node", "infra/storage")[0].String())

	t.Log("deleting one team's manifests leaves the other its claims, rights and limits")
	_, err = cluster.Kubectl(ctx, []byte(b.manifests), "delete", "--wait=false", "-f", "-")
	require.ErrorContains(t, err, "claims its addresses in this namespace")
	diff, err := cluster.Kubectl(ctx, []byte(a.manifests), "get", "-f", "-", "-o", "jsonpath={.items[*].metadata.deletionTimestamp}")
	require.NoError(t, err)
	require.Empty(t, diff)
	require.NoError(t, scope.RemoveAll(ctx))

	t.Log("without the policy, each attempt would pass")
	b = addTeam(t, "claims-c", c)
	held = claimOf(a.name, "10.244.30.10")
	require.NoError(t, a.Create(ctx, held))
	taken.ResourceVersion, taken.UID = held.ResourceVersion, held.UID
	for _, name := range []string{a.name, b.name} {
		require.NoError(t, cluster.Delete(ctx, &admissionregistrationv1.ValidatingAdmissionPolicyBinding{
			ObjectMeta: metav1.ObjectMeta{Name: grants.Prefix(name) + "claims.shared-claims"},
		}))
	}
	eventually(t, func(t require.TestingT) { require.NoError(t, errors.Join(attempts()...)) })
}

func TestTheQuotaBoundsWhatTeamsShare(t *testing.T) {
	t.Parallel()
	as := addTeam(t, "bounded", offer, "--quota", "requests.memory=2Ti")
	greedy := fixture.Patch(t, &corev1.Service{}, "metadata: {name: greedy}, spec: {type: LoadBalancer}")
	greedy.Namespace, greedy.Labels = as.name, naming.OwnerLabels(fixture.Owner)
	for port := range int32(101) {
		greedy.Spec.Ports = append(greedy.Spec.Ports, corev1.ServicePort{Name: fmt.Sprint("p", port), Port: port + 1})
	}
	require.ErrorContains(t, as.Create(t.Context(), greedy), "exceeded quota: gardener, requested: services.nodeports=101")

	huge := machineOf(t, fixture.Case{
		ProfileSpec: `machineTypes: [{name: standard, cpu: "400", gpu: "0", memory: 8Gi}]`, ProfileConfig: "machineTypes: null", Worker: offer.Worker,
	}, as.name, "huge").VM()
	require.NoError(t, as.Create(t.Context(), huge))
	eventually(t, func(t require.TestingT) {
		require.NoError(t, as.Get(context.Background(), client.ObjectKeyFromObject(huge), huge))
		require.Contains(t, fmt.Sprint(huge.Status.Conditions), "exceeded quota: gardener, requested: requests.cpu=400")
	})
}

func TestOneProfileDoesNotFixWhatAnotherAllows(t *testing.T) {
	t.Parallel()
	open := fixture.Case{ProfileConfig: "loadBalancers: {allowedAnnotations: [metallb.io/address-pool]}"}.Profile(t)
	open.Name = "open"
	as := addTeam(t, "two-profiles", offer)
	sync(t, as.name, fixture.YAML(t, offer.Profile(t), open))
	require.NoError(t, create(service, "metadata: {annotations: {metallb.io/address-pool: all}}")(t, as))
}
