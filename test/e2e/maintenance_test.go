package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// privateHosts gives a shoot hosts that no other test uses.
func (s *testShoot) privateHosts(c fixture.Case) fixture.Case {
	c.Networks = fixture.StaticNodeNetwork
	c.ProfileConfig = fmt.Sprintf(
		"machineTypes: [{name: standard, hosts: {nodeSelector: {owner: %s}, tolerations: [{key: owner, operator: Exists}]}}]",
		s.name)
	return c
}

func (s *testShoot) addHost(number int) string {
	host := kubevirtcluster.Host(fmt.Sprint(s.name, "-", number), "north", "north-a")
	host.Labels["owner"], host.Spec.Taints = s.name, []corev1.Taint{{Key: "owner", Effect: corev1.TaintEffectNoSchedule}}
	require.NoError(s, land.Provider.Create(s.Context(), host))
	return host.Name
}

// drain runs kubectl drain, and returns a function that waits until the host is empty.
func (s *testShoot) drain(host string) (await func()) {
	drained := make(chan error, 1)
	go func() {
		_, err := land.Provider.Kubectl(s.Context(), nil, "drain", host, "--timeout", patience.String())
		drained <- err
	}()
	return func() {
		require.NoError(s, <-drained)
		require.Empty(s, list[corev1.PodList](s, land.Provider, client.MatchingFields{"spec.nodeName": host}).Items)
	}
}

func (s *testShoot) awaitEvent(reason, text string) {
	s.Helper()
	eventually(s.T, func(t require.TestingT) {
		events := list[eventsv1.EventList](t, land.Seed, client.InNamespace(s.technicalID())).Items
		require.True(t, slices.ContainsFunc(events, func(e eventsv1.Event) bool {
			return e.Reason == reason && strings.Contains(e.Note, text)
		}), "no event %s with %q", reason, text)
	})
}

func (s *testShoot) awaitMetrics(lines ...string) {
	eventually(s.T, func(t require.TestingT) {
		metrics, err := local.Fetch(s.Context(), "http://"+s.plane().DriverAddress+"/metrics")
		require.NoError(t, err)
		for _, line := range lines {
			require.True(t, bytes.Contains(metrics, []byte("\n"+line)), line)
		}
	})
}

func TestDrainingAHost(t *testing.T) {
	s := newShoot(t, "drain")
	host, migrate := s.addHost(1), "providerConfig: "+string(fixture.Config(t, "WorkerConfig", "hostMaintenance: Migrate").Raw)
	s.reconcile(s.privateHosts(fixture.Case{
		Pool: "name: fixed, minimum: 2, maxSurge: 0, maxUnavailable: 1", Worker: replacingWorker,
		MorePools: []string{"name: mobile, minimum: 2, " + migrate, "name: local, volume: {type: fast}, " + migrate},
	}))
	s.awaitNodes(5)
	before := s.vms()
	guarded := slices.Sorted(maps.Keys(before))[0]
	pod, budget := s.guardedPod(guarded)

	s.addHost(2)
	awaitEmpty := s.drain(host)
	// requireInBudget is checked at every poll below.
	requireInBudget := func() (leaving []string) {
		running := 0
		for _, machine := range s.machines() {
			if strings.Contains(machine.Name, "-fixed-") && machine.DeletionTimestamp != nil {
				leaving = append(leaving, machine.Name)
			} else if strings.Contains(machine.Name, "-fixed-") &&
				machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineRunning {
				running++
			}
		}
		assert.True(t, len(leaving) <= 1 && running >= 1, "%d running, %v leaving", running, leaving)
		return leaving
	}

	t.Log("the guarded node is cordoned, but keeps its pod and VM, also over a restart of the driver")
	eventually(t, func(t require.TestingT) {
		require.True(t, get[corev1.Node](t, s.plane().Shoot, "", guarded).Spec.Unschedulable)
	})
	s.awaitEvent("EvacuationWaiting", "pool fixed")
	s.awaitEvent("EvacuationReplacing", "is not shared")
	s.awaitEvent("EvacuationMigrated", "")
	s.awaitMetrics(`gardener_kubevirt_evacuations_total{outcome="migrated"}`,
		"gardener_kubevirt_evacuations_pending", "gardener_kubevirt_machine_creation_duration_seconds_count",
		`gardener_kubevirt_address_pool_size{network="infra/storage"} 241`,
		`gardener_kubevirt_provider_requests_total{code="201",method="post"}`)
	s.plane().Driver.Crash()
	require.Never(t, func() bool {
		return !slices.Equal(requireInBudget(), []string{guarded}) ||
			s.vms()[guarded] == ""
	}, 15*time.Second, 500*time.Millisecond)
	require.Nil(t, get[corev1.Pod](t, s.plane().Shoot, pod.Namespace, pod.Name).DeletionTimestamp)

	t.Log("once the budget allows, the rest follows one at a time")
	budget.Status.DisruptionsAllowed, budget.Status.CurrentHealthy = 1, 2
	require.NoError(t, s.plane().Shoot.Status().Update(t.Context(), budget))
	eventually(t, func(t require.TestingT) {
		requireInBudget()
		require.Zero(t, count(s.instances(), func(instance kubevirtv1.VirtualMachineInstance) bool {
			return instance.Status.NodeName == host
		}))
	})
	awaitEmpty()
	s.awaitNodes(5)
	require.Empty(t, list[corev1.PodList](t, s.plane().Shoot).Items, "it was evicted")
	after := s.vms()
	for name, uid := range before {
		require.Equal(t, strings.Contains(name, "-mobile-"), after[name] == uid, name)
	}
	s.delete()
}

// guardedPod puts a pod on a node, under a PodDisruptionBudget that allows nothing. The shoot has no controllers, so
// the statuses are ours to write.
func (s *testShoot) guardedPod(node string) (*corev1.Pod, *policyv1.PodDisruptionBudget) {
	named := metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "database", Labels: map[string]string{"app": "database"}}
	pod := &corev1.Pod{
		ObjectMeta: named,
		Spec: corev1.PodSpec{
			NodeName: node, TerminationGracePeriodSeconds: new(int64(0)), Containers: []corev1.Container{{Name: "a", Image: "a"}},
		},
	}
	budget := &policyv1.PodDisruptionBudget{
		ObjectMeta: named,
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: named.Labels}, MinAvailable: new(intstr.FromInt32(1)),
		},
	}
	shoot := s.plane().Shoot
	require.NoError(s, shoot.CreateMissing(s.Context(), pod, budget))
	pod.Status = corev1.PodStatus{
		Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
	}
	budget.Status = policyv1.PodDisruptionBudgetStatus{
		ObservedGeneration: 1, ExpectedPods: 2, CurrentHealthy: 1, DesiredHealthy: 1,
	}
	require.NoError(s, errors.Join(shoot.Status().Update(s.Context(), pod), shoot.Status().Update(s.Context(), budget)))
	return pod, budget
}

func TestAMigrationThatDoesNotSucceedFallsBack(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "fallback")
	first := s.addHost(1)
	s.reconcile(s.privateHosts(fixture.Case{Worker: "hostMaintenance: Migrate"}))
	original := s.awaitNodes(1)[0].Name

	land.Provider.EndMigrationsIn(s.name, kubevirtv1.MigrationFailed)
	second := s.addHost(2)

	t.Log("a migration that has ended unseen is cleared after a restart")
	require.NoError(t,
		land.Provider.Create(t.Context(), desiredmachine.Migration(&s.instances()[0], naming.OwnerOf(s.shoot), time.Now())))
	s.plane().Driver.Crash()
	eventually(t, func(t require.TestingT) {
		require.Empty(t, list[kubevirtv1.VirtualMachineInstanceMigrationList](t, land.Provider, s.owned()).Items)
	})

	s.drain(first)()
	s.awaitEvent("EvacuationStartingSuccessor", "has failed")
	successor := s.awaitNodes(1)[0].Name
	require.NotEqual(t, original, successor)

	land.Provider.EndMigrationsIn(s.name, kubevirtv1.MigrationRunning)
	s.addHost(3)
	awaitEmpty := s.drain(second)
	eventually(t, func(t require.TestingT) {
		migration := get[kubevirtv1.VirtualMachineInstanceMigration](t, land.Provider, s.name, desiredmachine.MigrationName(successor))
		patch(t, land.Provider, migration, "metadata: {annotations: {"+naming.AnnotationDeadline+`: "2000-01-01T00:00:00Z"}}`)
	})
	awaitEmpty()
	s.awaitEvent("EvacuationStartingSuccessor", "overrun its deadline")
	s.delete()
}
