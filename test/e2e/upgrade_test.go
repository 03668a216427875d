package e2e

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/manual"
)

var release = flag.String("release", "", "the commit whose programs make the shoots of TestUpgrade, which must then run alone")

// releasedShoot is one that the programs of a release have made, with two volumes and a load balancer.
type releasedShoot struct {
	*testShoot
	awake    fixture.Case
	sleeps   bool
	web      balancer
	holdings map[string]string
}

func TestUpgrade(t *testing.T) {
	if *release == "" {
		t.Skip("it needs -release")
	}
	d, earlier := manual.NewDesk(t, land), land.Release()
	cases := map[string]fixture.Case{
		"pods":   {Pool: "minimum: 2, dataVolumes: [{name: data, type: fast, size: 10Gi}]"},
		"static": {Pool: "minimum: 2, zones: [north-a, north-b]", Networks: fixture.StaticNodeNetwork, Worker: "hostMaintenance: Migrate"},
		"asleep": {Pool: "minimum: 2"},
	}
	if earlier.Has(naming.CloudControllerProgram) { // both came with v0.2.0-dev
		cases["offered"] = fixture.Case{Pool: "minimum: 2", ProfileConfig: fixture.OfferedNetwork, Networks: fixture.OfferedNodeNetwork}
	}
	var shoots []*releasedShoot
	for name, c := range cases {
		s := &releasedShoot{testShoot: newShootIn(t, name, addReleasedTeam(d, earlier, name)), awake: c, sleeps: name == "asleep"}
		s.isSetUpByHand = true
		s.apply(c)
		shoots = append(shoots, s)
	}
	for _, s := range shoots {
		s.fill(earlier)
	}
	// Each step is begun for all shoots at once.
	reconcileAll := func() {
		for _, s := range shoots {
			s.apply(s.applied)
		}
		for _, s := range shoots {
			s.await()
			s.requireSameHoldings()
		}
	}

	t.Log("the upgrade, with the teams' earlier rights")
	require.NoError(t, land.Upgrade(t.Context()))
	for _, s := range shoots {
		s.plane().StopMachineController() // its Deployment gets another image
	}
	reconcileAll()

	t.Log("tenant sync")
	for _, s := range shoots {
		profile, _ := s.manifests(s.awake)
		d.Write("cloudprofile.yaml", profile)
		d.Run("gardener-kubevirt tenant sync " + s.name + " -f cloudprofile.yaml | kubectl apply -f -")
	}
	require.NoError(t, land.Provider.AwaitPolicies(t.Context()))
	reconcileAll()

	t.Log("the shoots grow, serve and go")
	for _, s := range shoots {
		grown := s.awake
		grown.Pool += ", maximum: 4"
		grown.MorePools = []string{"name: more, minimum: 1, zones: [north-a]"}
		s.apply(grown)
	}
	for _, s := range shoots {
		s.await()
		var names []string
		for _, node := range s.awaitNodes(3) {
			names = append(names, node.Name)
		}
		s.web.awaitEndpoints(names...)
		require.Subset(t, s.holds(t), s.holdings, s.name)
		s.awaitVolumes("pvc-orders default/orders 1Gi Retain yes", "pvc-scratch default/scratch 1Gi Delete no")
		require.NoError(t, land.Garden.Delete(t.Context(), s.shoot))
	}
	for _, s := range shoots {
		s.awaitGone()
		require.ElementsMatch(t, objectsOf("pvc-orders"), s.inventory(), s.name)
		require.Empty(t, s.leases(t), s.name)
	}
}

// addReleasedTeam applies the files that the release ships.
func addReleasedTeam(d manual.Desk, earlier *local.Release, name string) kubevirtcluster.Tenant {
	files := local.ShellQuote(filepath.Join(earlier.Root, "example", "provider-cluster"))
	d.Run(fmt.Sprintf(`kubectl create namespace %[1]s
		kubectl apply -n %[1]s -f %[2]s/role.yaml
		sed s/NAMESPACE/%[1]s/g %[2]s/optional-grants.yaml | kubectl apply -f -`, name, files))
	if name == "offered" {
		d.Run(fmt.Sprintf(`kubectl create namespace ipam
			sed 's/NAMESPACE/%s/g; s/CLAIMS/ipam/g' %s/claims-grant.yaml | kubectl apply -f -`, name, files))
	}
	return kubevirtcluster.Tenant{Namespace: name, Kubeconfig: []byte(d.Run(files + "/kubeconfig.sh " + name))}
}

// fill adds the volumes and the load balancer, and notes what the shoot then holds.
func (s *releasedShoot) fill(earlier *local.Release) {
	s.await()
	s.addVolume("orders", corev1.PersistentVolumeReclaimRetain)
	s.addVolume("scratch", corev1.PersistentVolumeReclaimDelete)
	if s.web = s.loadBalancer("web", ""); earlier.Has(naming.CloudControllerProgram) {
		s.awaitNodes(2)
	} else {
		s.web.serveAsUpstream("")
	}
	s.web.awaitAddress()
	require.Len(s, s.instances(), 2)
	if s.sleeps {
		asleep := s.awake
		asleep.Spec = "hibernation: {enabled: true}"
		s.reconcile(asleep)
	}
	s.holdings = s.holds(s)
	s.Log(s.name, "holds", slices.Sorted(maps.Keys(s.holdings)))
}

func (s *releasedShoot) requireSameHoldings() {
	if !s.sleeps {
		nodes := s.awaitNodes(2)
		s.web.awaitEndpoints(nodes[0].Name, nodes[1].Name)
		s.web.awaitAddress()
	}
	require.Equal(s, s.holdings, s.holds(s), s.name)
}

// holds maps what an upgrade must keep to its identity and its addresses.
func (s *releasedShoot) holds(t require.TestingT) map[string]string {
	held := map[string]string{}
	for _, machine := range s.machines() {
		held["Machine "+machine.Name] = string(machine.UID)
	}
	for _, instance := range s.instances() {
		held["VMI "+instance.Name] = fmt.Sprint(instance.UID, " ", instance.Status.Interfaces[0].IP)
	}
	for _, disk := range list[cdiv1beta1.DataVolumeList](t, land.Provider, s.owned()).Items {
		if disk.Name == "pvc-orders" || disk.Name == "pvc-scratch" || len(disk.OwnerReferences) > 0 {
			held["DataVolume "+disk.Name] = string(disk.UID)
		}
	}
	for _, lease := range s.leases(t) {
		if strings.HasPrefix(lease.Name, "address-") {
			held["Lease "+lease.Name] = string(lease.UID)
		}
	}
	service := s.web.inProvider(t)
	held["Service"] = fmt.Sprint(service.UID, " ", service.Status.LoadBalancer.Ingress[0].IP)
	return held
}

func (s *releasedShoot) leases(t require.TestingT) []coordinationv1.Lease {
	return list[coordinationv1.LeaseList](t, land.Provider, client.MatchingLabels(s.ownerLabels())).Items
}
