package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

func TestScalingOnThePodNetwork(t *testing.T) {
	s := newShoot(t, "scaling")
	c := fixture.Case{
		MorePools: []string{
			"name: spare, minimum: 0, zones: [north-b], machine: {type: burstable}, systemComponents: {allow: false}",
		},
	}
	s.reconcile(c)
	node := s.awaitNodes(1)[0]
	require.Equal(t, "kubevirt://"+node.Name, s.machines()[0].Spec.ProviderID)
	require.Equal(t, "north-a",
		get[corev1.Node](t, land.Provider, "", s.instances()[0].Status.NodeName).Labels[corev1.LabelTopologyZone])

	require.Equal(t, &extensionsv1alpha1.InfrastructureStatusNetworking{
		Nodes: []string{"10.244.0.0/16"}, Pods: []string{"100.96.0.0/11"}, Services: []string{"100.64.0.0/13"},
	}, get[extensionsv1alpha1.Infrastructure](t, land.Seed, s.technicalID(), s.name).Status.Networking)

	t.Log("a reconcile that changes nothing writes nothing")
	before := len(s.requests())
	s.reconcile(c)
	made := s.requests()[before:]
	require.NotEmpty(t, made)
	require.Zero(t, count(made, kubevirtcluster.Request.IsWrite), made)

	t.Log("from zero, with what the autoscaler needs to know")
	deployment := get[machinev1alpha1.MachineDeployment](t, land.Seed, s.technicalID(), s.technicalID()+"-spare-z1")
	template := get[machinev1alpha1.MachineClass](t, land.Seed,
		s.technicalID(), deployment.Spec.Template.Spec.Class.Name).NodeTemplate
	require.Equal(t, "2 4Gi north-b", fmt.Sprint(template.Capacity.Cpu(), template.Capacity.Memory(), " ", template.Zone))
	before = len(s.requests())
	s.scale("spare-z1", 1)
	s.awaitNodes(2)
	// The extension's health check runs by the clock, whatever machines do.
	made = slices.DeleteFunc(s.requests()[before:], func(r kubevirtcluster.Request) bool {
		return r.Program == "gardener-extension-provider-kubevirt"
	})
	untilVM := 1 + slices.IndexFunc(made, func(r kubevirtcluster.Request) bool {
		return r.Verb == "create" && r.Resource == "virtualmachines"
	})
	t.Logf("%d requests from a new Machine to its VM", untilVM)
	require.True(t, untilVM >= 1 && untilVM <= 4, made)

	t.Log("Gardener's own reasons to roll")
	c.Spec = "kubernetes: {version: 1.34.4}"
	s.change(c)
	c.Pool = "volume: {size: 50Gi}"
	s.change(c)

	t.Log("up and down")
	c.Pool = "volume: {size: 50Gi}, minimum: 3"
	s.reconcile(c)
	s.awaitNodes(4)
	s.scale("spare-z1", 0)
	c.Pool = "volume: {size: 50Gi}, minimum: 1, maximum: 1"
	s.reconcile(c)
	s.awaitNodes(1)
	eventually(t, func(t require.TestingT) {
		require.Len(t, list[cdiv1beta1.DataVolumeList](t, land.Provider, s.owned()).Items,
			3, "each pool's image, and one root disk")
	})
	s.delete()
}

func TestRolloutOnATenantNetwork(t *testing.T) {
	s := newShoot(t, "rollout")
	const pool = "minimum: 2, zones: [north-a, north-b], maxSurge: 2"
	c := fixture.Case{
		Spec:      "networking: {nodes: 10.20.0.0/24}",
		Networks:  `sharedNetworks: [{name: storage, namespace: infra}], tenantNetworks: [{name: nodes, default: true, config: '{"type":"bridge","ipam":{"range":"10.20.0.0/24"}}'}]`,
		Pool:      pool,
		MorePools: []string{"name: b, " + pool, "name: c, " + pool},
		Worker:    "cpu: {sockets: 2, cores: 2}, memory: {guest: 4Gi}",
	}
	s.reconcile(c)
	for _, node := range s.awaitNodes(6) {
		require.Contains(t, node.Status.Addresses[0].Address, "10.20.0.")
	}
	original := s.vms()
	s.requireAsRendered()

	t.Log("reformatted, nothing rolls")
	c.Worker = "memory: {guest: 4096Mi}, cpu: {threads: 1, cores: 2, sockets: 2}, devices: {}, dnsPolicy: Default"
	c.Networks = strings.Replace(c.Networks, `"type":"bridge",`, `  "type" : "bridge" ,  `, 1)
	s.change(c)
	require.Equal(t, original, s.vms())
	require.Contains(t, get[multusv1.NetworkAttachmentDefinition](t, land.Provider, s.name, s.technicalID()+"-nodes").Spec.Config,
		`"type" : "bridge"`)

	t.Log("changed, that pool alone rolls")
	c.Worker = "cpu: {cores: 2}"
	s.change(c)
	for _, node := range s.awaitNodes(6) {
		_, kept := original[node.Name]
		rolled := strings.Contains(node.Name, "-main-")
		require.Equal(t, !rolled, kept, node.Name)
		require.Equal(t, rolled, node.Status.Capacity.Cpu().Value() == 2, node.Name)
	}

	imports := count(s.requests(), func(r kubevirtcluster.Request) bool {
		return r.Verb == "create" && r.Resource == "datavolumes"
	})
	require.Equal(t, 1, imports)
	volumes := list[cdiv1beta1.DataVolumeList](t, land.Provider, s.owned()).Items
	require.Equal(t, 1, count(volumes, func(volume cdiv1beta1.DataVolume) bool { return volume.Spec.Source.PVC == nil }),
		"all but the image are clones")
	s.delete()
}

func TestPausedRolloutOnLocalStorage(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "paused")
	c := fixture.Case{Pool: "volume: {type: fast}", Networks: `tenantNetworks: [{name: old, config: '{"type":"bridge"}'}]`}

	t.Log("machines wait for the import")
	release := land.Provider.HoldVolumes(s.name)
	s.apply(c)
	var image string
	eventually(t, func(t require.TestingT) {
		volumes := list[cdiv1beta1.DataVolumeList](t, land.Provider, s.owned()).Items
		require.Len(t, volumes, 1)
		require.Equal(t, cdiv1beta1.ImportInProgress, volumes[0].Status.Phase)
		image = "DataVolume " + volumes[0].Name
	})
	require.Never(t, func() bool { return len(s.machines()) > 0 }, 3*time.Second, time.Second)
	release()
	s.await()
	s.awaitNodes(1)

	t.Log("the root disk is bound where the VM has landed")
	old := s.instances()[0]
	claim := get[corev1.PersistentVolumeClaim](t, land.Provider, s.name, old.Name+"-root-disk")
	require.Equal(t, old.Status.NodeName, claim.Annotations["volume.kubernetes.io/selected-node"])

	t.Log("a rollout to another image and no network stalls, as no host has that CPU, and the old VM restarts")
	c = fixture.Case{Pool: "volume: {type: fast}, machine: {image: {version: 24.4.1}}", Worker: "cpu: {model: Future}"}
	s.apply(c)
	eventually(t, func(t require.TestingT) { require.Len(t, s.vms(), 2) })
	require.NoError(t, land.Provider.Delete(t.Context(), &old))
	eventually(t, func(t require.TestingT) {
		restarted := get[kubevirtv1.VirtualMachineInstance](t, land.Provider, s.name, old.Name)
		require.True(t, restarted.UID != old.UID && restarted.IsRunning())
		require.NotEqual(t, old.Status.Interfaces[0].IP, restarted.Status.Interfaces[0].IP)
		require.Equal(t, restarted.Status.Interfaces[0].IP,
			get[corev1.Node](t, s.plane().Shoot, "", old.Name).Status.Addresses[0].Address)
	})
	needed := []string{image, "NetworkAttachmentDefinition " + s.technicalID() + "-old", "Secret " + old.Name + "-cloud-init"}
	require.Subset(t, s.inventory(), needed)

	t.Log("once it finishes, all that only the old VM needed goes")
	host := kubevirtcluster.Host("future", "north", "north-a")
	host.Labels[kubevirtv1.CPUModelLabel+"Future"] = "true"
	require.NoError(t, land.Provider.Create(t.Context(), host))
	s.await()
	s.awaitNodes(1)
	eventually(t, func(t require.TestingT) {
		require.Empty(t, sets.New(s.inventory()...).Intersection(sets.New(needed...)))
	})
	s.delete()
}
