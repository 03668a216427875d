package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

// quickHealthTimeout is a Case's Pool, with which MCM soon replaces a node that has fallen silent.
const quickHealthTimeout = "machineControllerManager: {machineHealthTimeout: 10s}"

// awaitCondition waits until the health check of the nodes fails with the code and the text.
func (s *testShoot) awaitCondition(code gardencorev1beta1.ErrorCode, text string) {
	s.Helper()
	eventually(s.T, func(t require.TestingT) {
		worker := get[extensionsv1alpha1.Worker](t, s.plane().Seed, s.technicalID(), s.name)
		condition := v1beta1helper.GetCondition(worker.Status.Conditions, gardencorev1beta1.ShootEveryNodeReady)
		require.NotNil(t, condition)
		require.Contains(t, condition.Message, text)
		require.Equal(t, gardencorev1beta1.ConditionFalse, condition.Status)
		require.Contains(t, condition.Codes, code)
	})
}

// loseHost kills a host, and returns once so many others have taken the place of its machines. It requires that the dead
// VMs still have all their parts by then.
func (s *testShoot) loseHost(host string, machines int) {
	s.Helper()
	dead := sets.New[string]()
	for _, instance := range s.instances() {
		if instance.Status.NodeName == host {
			dead.Insert(instance.Name)
		}
	}
	partsOfTheDead := func() (parts []string) {
		for _, name := range sets.List(dead) {
			objects, err := land.Provider.Inventory(s.Context(),
				s.tenant.Namespace, map[string]string{naming.LabelMachine: name})
			require.NoError(s, err)
			parts = append(parts, objects...)
		}
		return parts
	}
	before := partsOfTheDead()
	require.NoError(s, land.Provider.KillHost(s.Context(), host))

	eventually(s.T, func(t require.TestingT) {
		present := s.machines()
		require.Len(t, present, machines)
		for _, machine := range present {
			require.False(t, dead.Has(machine.Name), "%s: %+v", machine.Name, machine.Status.LastOperation)
			require.Equal(t, machinev1alpha1.MachineRunning, machine.Status.CurrentStatus.Phase)
		}
	})
	require.Equal(s, before, partsOfTheDead(), "a guest that may still run keeps its address, disks and Secret")
}

func (s *testShoot) fence(host string) {
	require.NoError(s, land.Provider.Delete(s.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: host}}))
}

func TestADeadHostCostsOnlyItsOwnNodes(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "dead-host")
	host := s.addHost(1)
	s.reconcile(s.privateHosts(fixture.Case{Pool: "minimum: 2, " + quickHealthTimeout}))
	s.awaitNodes(2)
	s.addHost(2)
	s.loseHost(host, 2)
	s.awaitCondition(gardencorev1beta1.ErrorRetryableInfraDependencies, "its host dead-host-1 seems to be dead")
	s.awaitMetrics(`gardener_kubevirt_lost_vms{host="dead-host-1"} 2`)

	t.Log("the shoot's deletion waits for the host to be fenced, and could be forced")
	require.NoError(t, land.Garden.Delete(t.Context(), s.shoot))
	s.awaitError(gardencorev1beta1.ErrorCleanupClusterResources, "fence the host")
	require.Len(t, list[coordinationv1.LeaseList](t, land.Provider, s.owned(), client.HasLabels{naming.LabelAddress}).Items, 2)
	s.fence(host)
	s.awaitGone()
	require.Empty(t, s.inventory())
}

func TestADeadHostIsNamedWithoutTheDriver(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "watchdog")
	host := s.addHost(1)
	s.reconcile(s.privateHosts(fixture.Case{Pool: "minimum: 2"}))
	vms := s.vms()
	s.addHost(2)

	t.Log("dependency-watchdog stops MCM and the driver, as all nodes are lost")
	s.plane().StopMachineController()
	require.NoError(t, land.Provider.KillHost(t.Context(), host))
	s.awaitCondition(gardencorev1beta1.ErrorRetryableInfraDependencies, "host watchdog-1 seems to be dead")

	t.Log("once it is fenced, KubeVirt starts the same VMs elsewhere")
	s.fence(host)
	eventually(t, func(t require.TestingT) {
		require.Equal(t, 2, count(s.instances(), func(instance kubevirtv1.VirtualMachineInstance) bool {
			return instance.IsRunning() && instance.Status.NodeName == "watchdog-2"
		}))
	})
	s.reconcile(s.applied)
	s.awaitNodes(2)
	require.Equal(t, vms, s.vms())
	s.delete()
}

func TestAShootWithoutAccessCanBeForced(t *testing.T) {
	isSlow(t)
	t.Parallel()
	for name, deleted := range map[string]client.Object{
		"revoked":      &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "revoked", Name: "gardener"}},
		"no-namespace": &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "no-namespace"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShoot(t, name)
			s.reconcile(fixture.Case{})
			s.awaitNodes(1)
			require.NoError(t, land.Provider.Delete(t.Context(), deleted))
			s.awaitCondition(gardencorev1beta1.ErrorInfraUnauthenticated, "renew the shoot's credentials")
			s.forceDelete(gardencorev1beta1.ErrorInfraUnauthenticated, "renew the shoot's credentials")
		})
	}
}

func TestAdmissionTakesBackTheNamespaceThatTheSeedWants(t *testing.T) {
	s := newShoot(t, "corrected")
	setCredentials := func(tenant kubevirtcluster.Tenant) {
		secret := get[corev1.Secret](t, land.Garden, project, s.name)
		secret.Data = tenant.SecretData()
		require.NoError(t, land.Garden.Update(t.Context(), secret))
	}
	require.NoError(t, land.Provider.AddSharedNetwork(t.Context(), s.name, s.technicalID()+"-a"))
	s.apply(fixture.Case{Networks: `tenantNetworks: [{name: a, config: '{"type":"bridge"}'}]`})
	s.awaitError(gardencorev1beta1.ErrorInfraDependencies, "has no owner labels")

	other, err := land.Provider.AddTenant(t.Context(), "corrected-other")
	require.NoError(t, err)
	setCredentials(other)
	require.NoError(t, land.Garden.Delete(t.Context(), s.shoot))
	s.awaitError(gardencorev1beta1.ErrorConfigurationProblem, "its VMs are in namespace corrected at")
	setCredentials(s.tenant)
	s.retry()
	s.awaitGone()
}

func TestADeletedLoginStopsNothing(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "login")
	login := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "login"}}
	require.NoError(t, land.Provider.Create(t.Context(), login))
	c := fixture.Case{
		ProfileSpec:   "machineImages: [{name: ubuntu, versions: [{version: 24.4.0}]}]",
		ProfileConfig: `machineImages: [{name: ubuntu, versions: [{version: 24.4.0, sourceURL: "https://images.example.com/a", secretName: login}]}]`,
	}
	s.reconcile(c)
	require.NoError(t, land.Provider.Delete(t.Context(), login))
	c.Pool = "minimum: 2"
	s.reconcile(c)
	s.awaitNodes(2)
	s.awaitCondition(gardencorev1beta1.ErrorRetryableConfigurationProblem, "has no Secret login/login")

	t.Log("the isolation policy goes with the last VM on the pod network")
	release := land.Provider.HoldVolumes(s.name)
	c.Networks = fixture.StaticNodeNetwork
	s.apply(c)
	eventually(t, func(t require.TestingT) { require.Len(t, s.vms(), 3) })
	require.Contains(t, s.inventory(), "NetworkPolicy "+s.technicalID())
	release()
	s.await()
	require.NotContains(t, s.inventory(), "NetworkPolicy "+s.technicalID())
	s.delete()
}

func TestMachinesMoveOnceTheCauseIsGone(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "causes")
	s.addHost(1)
	c := s.privateHosts(fixture.Case{})
	c.Networks = strings.Replace(c.Networks, "10.244.20.250", "10.244.20.14", 1)

	t.Log("the profile gains a toleration that was missing")
	intolerant := c
	intolerant.ProfileConfig = strings.Replace(c.ProfileConfig, "key: owner", "key: other", 1)
	s.apply(intolerant)
	s.awaitError(gardencorev1beta1.ErrorInfraResourcesDepleted, "no host can take")
	s.awaitCondition(gardencorev1beta1.ErrorInfraResourcesDepleted, "no host can take")
	s.reconcile(c)
	s.awaitNodes(1)

	t.Log("an address is freed, and the cached image has been deleted meanwhile")
	others := client.MatchingLabels{naming.LabelCluster: "other"}
	for last := 10; last <= 14; last++ {
		require.NoError(t, land.Provider.CreateMissing(t.Context(), &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: fmt.Sprint("address-10-244-20-", last), Labels: others},
		}))
	}
	s.deleteCachedImages()
	s.scale("main-z1", 2)
	s.awaitStall("static addresses")
	time.Sleep(earlyRetries)
	require.NoError(t, land.Provider.DeleteAllOf(t.Context(), &coordinationv1.Lease{}, client.InNamespace(s.name), others))
	s.awaitRetry(2)
	s.delete()
}

// earlyRetries is how long MCM by itself keeps trying to create a new Machine that fails.
const earlyRetries = 15 * time.Second

// awaitRetry waits for that many nodes, and requires that their VMs are there before MCM's own retry could be the reason.
func (s *testShoot) awaitRetry(nodes int) {
	s.Helper()
	require.EventuallyWithT(s, func(t *assert.CollectT) {
		require.Len(t, list[kubevirtv1.VirtualMachineList](t, land.Provider, s.owned()).Items, nodes)
	}, 5*time.Minute, time.Second, "by itself, MCM would try again only after ten minutes")
	s.awaitNodes(nodes)
}

func (s *testShoot) deleteCachedImages() {
	require.NoError(s, land.Provider.DeleteAllOf(s.Context(), &cdiv1beta1.DataVolume{}, client.InNamespace(s.name),
		client.MatchingLabels{naming.LabelImage: "true"}))
}
