// Package upgrade proves that this version takes over what every release has stored.
package upgrade

import (
	"encoding/json"
	"flag"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/ipam"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

var record = flag.Bool("record", false, "write the fixtures of the version in VERSION, which must have none yet")

// stored is what a release leaves of one shoot in the garden, the seed and the provider cluster.
type stored struct {
	Shoot                *gardencorev1beta1.Shoot        `json:"shoot"`
	CloudProfile         *gardencorev1beta1.CloudProfile `json:"cloudProfile"`
	InfrastructureStatus *runtime.RawExtension           `json:"infrastructureStatus"`
	WorkerStatus         *runtime.RawExtension           `json:"workerStatus"`
	Classes              []machinev1alpha1.MachineClass  `json:"machineClasses"`
	VMs                  []*kubevirtv1.VirtualMachine    `json:"virtualMachines"`
	// Others are the provider objects that are found again by name and labels alone.
	Others []metav1.PartialObjectMetadata `json:"otherObjects"`
}

var scenes = map[string]fixture.Case{
	"pod-network": {},
	"static-addresses": {
		Networks: fixture.StaticNodeNetwork, Pool: "zones: [north-a, north-b], minimum: 2", Worker: "hostMaintenance: Migrate",
	},
	"tuned": {
		Networks:  `tenantNetworks: [{name: nodes, default: true, config: '{"type": "bridge", "bridge": "br0"}'}]`,
		Pool:      "dataVolumes: [{name: data, type: fast, size: 10Gi}]",
		Worker:    "cpu: {cores: 2, sockets: 2, dedicatedCpuPlacement: true}, memory: {hugepages: {pageSize: 2Mi}}, devices: {rng: {}}",
		MorePools: []string{"name: second, machine: {type: burstable}"},
	},
	"offered-network": {
		ProfileConfig: fixture.OfferedNetwork + `, machineImages: [{name: ubuntu, versions: [
			{version: 24.4.0, sourceURL: "https://images.example.com/a.img", userDataFormat: IgnitionQEMU},
			{version: 24.4.1, sourceURL: "https://images.example.com/b.img", userDataFormat: ConfigDrive}]}]`,
		Networks: fixture.OfferedNodeNetwork, Pool: "maximum: 2",
		MorePools: []string{"name: second, maximum: 2, machine: {image: {version: 24.4.1}}"},
	},
	"dual-stack": {Spec: fixture.DualStack, Networks: fixture.DualStackNodeNetwork},
	"pool-network": {
		ProfileConfig: fixture.OfferedNetwork, Pool: "maximum: 2", Worker: "networks: {profileNetworks: [{name: prod}]}",
		MorePools: []string{"name: second"},
	},
	"placed": {
		ProfileConfig: `podNetwork: {keepsAddresses: true},
			machineTypes: [{name: standard, vm: {labels: {tier: gold}, terminationGracePeriodSeconds: 120}}]`,
		Worker: "hostMaintenance: Migrate, placement: {spread: Required}",
	},
}

// A fixture is never edited: where this test fails, the code needs a migration.
func TestUpgradeReplacesNothing(t *testing.T) {
	if *record {
		recordFixtures(t)
	}
	paths, err := filepath.Glob("testdata/*/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			var old stored
			require.NoError(t, yaml.UnmarshalStrict(data, &old))

			infrastructure, images := openWhole[v1alpha1.InfrastructureStatus](t,
				old.InfrastructureStatus), openWhole[v1alpha1.WorkerStatus](t, old.WorkerStatus)
			shoot := resolve(t, old.Shoot, old.CloudProfile, images.MachineImages)
			fromConfig := store(t, old.Shoot, old.CloudProfile, shoot)
			shoot.Networks = infrastructure.Networks
			fromStatus := store(t, old.Shoot, old.CloudProfile, shoot)

			for i, object := range old.Others {
				if object.Kind == "Lease" { // the driver adds this label to the claims that lack it
					old.Others[i].Labels[naming.LabelProviderNamespace] = fixture.Namespace
				}
			}
			for _, now := range []stored{fromConfig, fromStatus} {
				require.Len(t, now.Classes, len(old.Classes))
				for i, class := range old.Classes {
					require.Equal(t, class.Name, now.Classes[i].Name, "a class of another name replaces the nodes")
					spec := openWhole[v1alpha1.MachineProviderSpec](t, &class.ProviderSpec)
					require.True(t, naming.Owns(spec.Owner, old.VMs[i]))
					vm := desiredmachine.Machine{Class: spec, Namespace: fixture.Namespace, Name: old.VMs[i].Name}.VM()
					require.Equal(t, fixture.YAML(t, old.VMs[i]), fixture.YAML(t, vm), "the VM of a stored class")
				}
				require.Equal(t, old.Others, now.Others)
			}
		})
	}
}

// openWhole fails if today's type loses anything of what was stored.
func openWhole[T any](t *testing.T, raw *runtime.RawExtension) *T {
	value := local.ProviderConfig[T](raw)
	require.JSONEq(t, string(raw.Raw), string(encode(t, value).Raw))
	return value
}

func encode(t *testing.T, value any) *runtime.RawExtension {
	raw, err := json.Marshal(value)
	require.NoError(t, err)
	return &runtime.RawExtension{Raw: raw}
}

func resolve(
	t *testing.T, shoot *gardencorev1beta1.Shoot, cloudProfile *gardencorev1beta1.CloudProfile, images []v1alpha1.MachineImage,
) *shootpkg.Shoot {
	profile, err := shootpkg.StoredProfile(&cloudProfile.Spec)
	require.NoError(t, err)
	profile.ImagesInUse = images
	resolved, errs := validation.Shoot(shoot, profile, fixture.Namespace)
	require.Empty(t, errs)
	for _, pool := range resolved.Pools {
		pool.NodeAgentSecretName = new("gardener-node-agent-" + pool.Name)
	}
	return resolved
}

// store builds what this version would store, with one machine per class.
func store(
	t *testing.T, shoot *gardencorev1beta1.Shoot, profile *gardencorev1beta1.CloudProfile, resolved *shootpkg.Shoot,
) stored {
	result := stored{Shoot: shoot, CloudProfile: profile}
	keep := func(object client.Object) {
		metadata := metav1.PartialObjectMetadata{
			ObjectMeta: metav1.ObjectMeta{
				Name: object.GetName(), Labels: object.GetLabels(), Annotations: object.GetAnnotations(),
			},
		}
		metadata.SetGroupVersionKind(object.GetObjectKind().GroupVersionKind())
		result.Others = append(result.Others, metadata)
	}
	for _, network := range desirednetwork.TenantNetworks(resolved.Infrastructure, resolved.Owner, resolved.Namespace) {
		keep(network)
	}
	if policy := desirednetwork.IsolationPolicy(resolved.Infrastructure, resolved.Owner, resolved.Namespace); policy != nil {
		keep(policy)
	}
	for _, image := range desiredpool.CachedImages(resolved) {
		keep(image)
	}

	zones, err := desiredpool.Zones(resolved)
	require.NoError(t, err)
	free := map[netip.Prefix]ipam.Pool{}
	for _, zone := range zones {
		machine := desiredmachine.Machine{Class: zone.Spec, Namespace: resolved.Namespace, Name: zone.Deployment.ClassName + "-abcde"}
		result.VMs = append(result.VMs, machine.VM())
		result.Classes = append(result.Classes, machinev1alpha1.MachineClass{
			ObjectMeta: metav1.ObjectMeta{Name: zone.Deployment.ClassName}, Provider: naming.Type,
			NodeTemplate: zone.NodeTemplate, ProviderSpec: *encode(t, zone.Spec),
		})
		addresses := map[string][]netip.Addr{}
		for _, pool := range ipam.Pools(zone.Spec.Networks) {
			if rest, isInUse := free[pool.Subnet]; isInUse {
				pool = rest
			}
			address, rest := pool.TakeFirst()
			addresses[pool.Network], free[pool.Subnet] = append(addresses[pool.Network], address), rest
			keep(machine.AddressClaim(pool.Network, address))
		}
		secret, err := machine.BootSecret(nil, addresses)
		require.NoError(t, err)
		keep(secret)
	}

	result.InfrastructureStatus = encode(t, v1alpha1.InfrastructureStatus{
		TypeMeta: v1alpha1.TypeMetaFor("InfrastructureStatus"), Location: resolved.Location, Networks: resolved.Networks,
	})
	result.WorkerStatus = encode(t, v1alpha1.WorkerStatus{
		TypeMeta: v1alpha1.TypeMetaFor("WorkerStatus"), MachineImages: []v1alpha1.MachineImage{resolved.Pools[0].Image},
	})
	return result
}

func recordFixtures(t *testing.T) {
	version, err := os.ReadFile("../../VERSION")
	require.NoError(t, err)
	dir := filepath.Join("testdata", strings.TrimSpace(string(version)))
	require.NoDirExists(t, dir, "a release's fixtures are written once")
	require.NoError(t, os.MkdirAll(dir, 0o750))
	for name, scene := range scenes {
		shoot, _ := scene.Stored(t)
		profile := scene.Profile(t)
		gardencorev1beta1.SetObjectDefaults_CloudProfile(profile)
		resolved := resolve(t, shoot, profile, nil)
		resolved.Location = v1alpha1.Location{
			Server:       "https://provider.example.com",
			Namespace:    fixture.Namespace,
			NamespaceUID: "9b1d2c54-6f0e-4a77-8c31-5e2a7d90b4f6",
		}
		require.NoError(t,
			os.WriteFile(filepath.Join(dir, name+".yaml"), []byte(fixture.YAML(t, store(t, shoot, profile, resolved))), 0o600))
	}
}
