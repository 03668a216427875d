package e2e

import (
	"context"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// heldAddresses returns the VMs of the namespaces by the address that they have on the offered network.
func heldAddresses(t require.TestingT, namespaces ...string) map[string][]string {
	held := map[string][]string{}
	for _, instance := range list[kubevirtv1.VirtualMachineInstanceList](t, land.Provider).Items { // one list is one moment
		if slices.Contains(namespaces, instance.Namespace) && instance.IsRunning() {
			held[instance.Status.Interfaces[0].IP] = append(held[instance.Status.Interfaces[0].IP], instance.Name)
		}
	}
	return held
}

func TestTeamsShareAnOfferedNetwork(t *testing.T) {
	isSlow(t)
	t.Parallel()
	teams := []string{"team-a", "team-b", "team-c"}
	c := fixture.Case{
		ProfileConfig: fixture.OfferedNetwork + ", allowShootNetworks: false, egressCIDRs: [192.0.2.0/28]",
		Networks:      fixture.OfferedNodeNetwork, Pool: "minimum: 2, maximum: 3",
	}
	var shoots []*testShoot
	for i, name := range teams {
		s, proxy := newShootBehindProxy(t, name)
		require.NoError(t, land.Provider.GrantClaims(t.Context(), name, "ipam"))
		proxy.Set(randomFaults(rand.New(rand.NewPCG(uint64(i), 1))))
		s.apply(c)
		shoots = append(shoots, s)
	}
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	watching.Go(func() {
		wait.UntilWithContext(ctx, func(context.Context) {
			for address, vms := range heldAddresses(t, teams...) {
				assert.Len(t, vms, 1, address)
			}
		}, time.Second)
	})
	requireOneClaimEach := func(vms int) {
		t.Helper()
		eventually(t, func(t require.TestingT) {
			claimed := map[string][]string{}
			for _, claim := range list[coordinationv1.LeaseList](t, land.Provider, client.InNamespace("ipam")).Items {
				claimed[claim.Annotations[naming.AnnotationAddress]] = []string{*claim.Spec.HolderIdentity}
			}
			require.Len(t, claimed, vms)
			require.Equal(t, heldAddresses(t, teams...), claimed)
		})
	}
	scaleAll := func(replicas int) {
		for _, s := range shoots {
			s.scale("main-z1", replicas)
		}
		for _, s := range shoots {
			s.awaitNodes(replicas)
		}
		requireOneClaimEach(replicas * len(shoots))
	}
	for i, s := range shoots {
		s.await()
		defer killAtRandom(rand.New(rand.NewPCG(uint64(i), 2)), 20*time.Second, s.plane().Driver)()
	}
	require.Equal(t, []string{"192.0.2.0/28"},
		get[extensionsv1alpha1.Infrastructure](t, land.Seed, shoots[0].technicalID(), shoots[0].name).Status.EgressCIDRs)
	scaleAll(3)

	t.Log("deleted claims come back")
	require.NoError(t, land.Provider.DeleteAllOf(t.Context(), &coordinationv1.Lease{}, client.InNamespace("ipam")))
	requireOneClaimEach(9)

	t.Log("two shoots roll, and take the addresses that the third's deletion frees")
	c.Worker = "devices: {rng: {}}"
	before := heldAddresses(t, teams...)
	for _, s := range shoots[:2] {
		s.apply(c)
	}
	shoots[2].delete()
	shoots = shoots[:2]
	for _, s := range shoots {
		s.await()
		s.awaitNodes(3)
	}
	requireOneClaimEach(6)
	for _, vms := range heldAddresses(t, teams...) {
		require.NotContains(t, slices.Collect(maps.Values(before)), vms, "not rolled")
	}
	for _, s := range shoots {
		require.NoError(t, land.Garden.Delete(t.Context(), s.shoot))
	}
	for _, s := range shoots {
		s.awaitGone()
		require.Empty(t, s.inventory())
	}
	require.Empty(t, list[coordinationv1.LeaseList](t, land.Provider, client.InNamespace("ipam")).Items)
}

func TestAnEditOfAnOfferedNetworkStopsNothing(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "offer")
	claims := func(t require.TestingT, namespace string) []coordinationv1.Lease {
		return list[coordinationv1.LeaseList](t, land.Provider, client.InNamespace(namespace)).Items
	}
	s.apply(claimedIn("offer-1"))
	s.awaitError(gardencorev1beta1.ErrorConfigurationProblem, "apply `gardener-kubevirt tenant` for this team and profile")
	require.NoError(t, land.Provider.GrantClaims(t.Context(), s.name, "offer-1"))
	s.reconcile(claimedIn("offer-1"))
	vms := s.vms()

	t.Log("the claims move to a namespace that the shoot may not use yet, and then may")
	s.reconcile(claimedIn("offer-2"))
	s.awaitCondition(gardencorev1beta1.ErrorRetryableConfigurationProblem, "in namespace offer-2")
	require.NoError(t, land.Provider.GrantClaims(t.Context(), s.name, "offer-2"))
	s.reconcile(claimedIn("offer-2"))
	eventually(t, func(t require.TestingT) { require.Len(t, claims(t, "offer-2"), 1) })

	t.Log("the offer is withdrawn")
	s.reconcile(fixture.Case{ProfileConfig: "networks: []", Networks: fixture.OfferedNodeNetwork, Pool: "minimum: 2"})
	s.awaitNodes(2)
	require.Subset(t, s.vms(), vms)
	s.awaitCondition(gardencorev1beta1.ErrorRetryableConfigurationProblem, "is not a network of the CloudProfile")
	s.delete()
	require.Empty(t, slices.Concat(claims(t, "offer-1"), claims(t, "offer-2")))
}

func TestAVMMigratesOnAPodNetworkThatKeepsAddresses(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "keeps")
	first := s.addHost(1)
	c := s.privateHosts(fixture.Case{})
	c.Networks = ""
	s.reconcile(c)
	old := s.awaitNodes(1)[0].Name
	require.ErrorContains(t,
		land.Provider.Create(t.Context(), desiredmachine.Migration(&s.instances()[0], naming.OwnerOf(s.shoot), time.Now())),
		"cannot migrate", "without KubeVirt's annotation")

	c.ProfileConfig += ", podNetwork: {keepsAddresses: true, blockedCIDRs: [10.96.0.0/12]}"
	c.Pool, c.Worker = "minimum: 2, maxUnavailable: 1", "hostMaintenance: Migrate"
	s.reconcile(c)
	nodes, before := s.awaitNodes(2), s.vms()
	require.Contains(t, before, old)
	require.Equal(t, 2, count(s.inventory(), func(object string) bool { return strings.HasPrefix(object, "NetworkPolicy") }))
	s.addHost(2)
	s.drain(first)()
	s.awaitEvent("EvacuationMigrated", "")
	s.awaitEvent("EvacuationReplacing", "its binding to the pod network does not migrate")
	s.awaitNodes(2)
	for _, node := range nodes {
		if node.Name != old {
			require.Equal(t, before[node.Name], s.vms()[node.Name])
			require.Equal(t, node.Status.Addresses, s.node(t, node.Name).Status.Addresses)
		}
	}
	s.delete()
}

func TestAWarningReachesKubectl(t *testing.T) {
	s := newShoot(t, "warned")
	profile, shoot := s.manifests(fixture.Case{Networks: `tenantNetworks: [{name: nodes, default: true,
		config: '{"type": "bridge", "isDefaultGateway": true, "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}}'}]`})
	require.NoError(t, kubectlApply(t, profile))
	manifest, err := json.Marshal(shoot)
	require.NoError(t, err)
	eventually(t, func(t require.TestingT) {
		output, err := land.Garden.Kubectl(s.Context(), manifest, "apply",
			"--validate=false", "--dry-run=server", "--warnings-as-errors", "-f", "-")
		require.Contains(t, output, "created")
		require.ErrorContains(t, err,
			"Warning: spec.provider.infrastructureConfig.networks.tenantNetworks[0].config: host-local keeps a list")
	})
}

func TestAnAddressThatIsHeldTwiceIsReported(t *testing.T) {
	s := newShoot(t, "twins")
	s.reconcile(fixture.Case{Networks: fixture.StaticNodeNetwork})
	claim := &list[coordinationv1.LeaseList](t, land.Provider, s.owned(), client.HasLabels{naming.LabelAddress}).Items[0]
	claim.Labels[naming.LabelCluster], claim.Labels[naming.LabelShootUID] = "shoot--dev--twin", "another"
	require.NoError(t, land.Provider.Update(t.Context(), claim))
	s.awaitEvent("AddressHeldTwice", "10.244.20.10 is claimed for the machine")
	s.delete()
}

func TestAPoolJoinsANetworkOfItsOwn(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "pool-network")
	require.NoError(t, land.Provider.GrantClaims(t.Context(), s.name, "pool-claims"))
	c := fixture.Case{
		ProfileConfig: strings.Replace(fixture.OfferedNetwork, "ipam", "pool-claims", 1) + ", podNetwork: {keepsAddresses: true}",
		MorePools:     []string{"name: other, maximum: 50"},
	}
	s.reconcile(c)
	s.awaitNodes(2)
	claims := func() []coordinationv1.Lease {
		return list[coordinationv1.LeaseList](t, land.Provider, client.InNamespace("pool-claims")).Items
	}

	c.Worker = "networks: {profileNetworks: [{name: prod}]}"
	before := s.vms()
	s.change(c)
	s.awaitNodes(2)
	for _, instance := range s.instances() {
		if _, isOld := before[instance.Name]; instance.Labels[naming.LabelPool] == "other" {
			require.True(t, isOld)
			require.Len(t, instance.Spec.Networks, 1)
			continue
		}
		require.Equal(t, "10.244.30.10", instance.Status.Interfaces[1].IP)
		require.Equal(t, "true", instance.Annotations[naming.AnnotationAddressesMove])
		require.Equal(t, instance.Name, *claims()[0].Spec.HolderIdentity)
	}

	t.Log("the profile withdraws the network, and the pool goes on")
	before, c.ProfileConfig = s.vms(), ""
	s.reconcile(c)
	require.Equal(t, before, s.vms())
	s.delete()
	require.Empty(t, claims())
}
