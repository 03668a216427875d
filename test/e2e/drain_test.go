package e2e

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardenlet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/manual"
)

// budget is the fewest nodes that a pool may have Ready and uncordoned.
type budget struct {
	atomic.Int32
	stop func()
}

// watchBudget fails the test at any change of a Node that leaves the pool below its budget.
func (s *testShoot) watchBudget(pool string, floor int32) *budget {
	shoot, err := client.NewWithWatch(s.plane().Shoot.Config, client.Options{})
	require.NoError(s, err)
	usable := sets.New[string]()
	note := func(node *corev1.Node, exists bool) {
		if usable.Delete(node.Name); exists && strings.Contains(node.Name, "-"+pool+"-z") && !node.Spec.Unschedulable &&
			node.Status.Conditions[0].Status == corev1.ConditionTrue {
			usable.Insert(node.Name)
		}
	}
	nodes := list[corev1.NodeList](s, shoot)
	for _, node := range nodes.Items {
		note(&node, true)
	}
	ctx, cancel := context.WithCancel(s.Context())
	changes, err := shoot.Watch(ctx, &corev1.NodeList{}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: nodes.ResourceVersion}})
	require.NoError(s, err)
	b, done := &budget{}, make(chan struct{})
	b.Store(floor)
	go func() {
		defer close(done)
		for change := range changes.ResultChan() {
			if node, isNode := change.Object.(*corev1.Node); isNode {
				note(node, change.Type != watch.Deleted)
				assert.GreaterOrEqual(s, usable.Len(), int(b.Load()), "the usable nodes of pool %s, after a change of %s", pool, node.Name)
			}
		}
		assert.Error(s, ctx.Err(), "the watch of the Nodes has ended early")
	}()
	b.stop = func() { cancel(); <-done }
	s.Cleanup(b.stop)
	return b
}

// awaitNodesBut is awaitNodes for nodes that are none of these VMs.
func (s *testShoot) awaitNodesBut(count int, old map[string]types.UID) []corev1.Node {
	s.Helper()
	eventually(s.T, func(t require.TestingT) {
		for name := range s.vms() {
			require.NotContains(t, old, name)
		}
	})
	return s.awaitNodes(count)
}

// awaitDrainSays runs the command drain until it has printed the text, and requires that VMs remain.
func (s *testShoot) awaitDrainSays(host, text string) {
	s.Helper()
	d := manual.NewDesk(s.T, land)
	eventually(s.T, func(t require.TestingT) {
		output, code := d.Try("gardener-kubevirt drain --timeout 1ms " + host)
		require.Equal(s, 1, code, output)
		require.Contains(t, output, text)
	})
}

const (
	withData        = "dataVolumes: [{name: data, type: standard, size: 1Gi}]"
	replacingWorker = "hostMaintenance: Replace"
)

func TestADrainWaitsForASuccessor(t *testing.T) {
	s := newShoot(t, "surge")
	host, d := s.addHost(1), manual.NewDesk(t, land)
	s.reconcile(s.privateHosts(fixture.Case{Pool: withData, Worker: replacingWorker}))
	name, before := s.awaitNodes(1)[0].Name, s.vms()
	budget := s.watchBudget("main", 1)
	manual := func(heading, host string) string {
		return strings.ReplaceAll(strings.Join(manual.CodeBlocks(t, land, "docs/operations/hosts.md", heading), ""), "HOST", host)
	}

	t.Log("without room, the node stays, and all say for what the drain waits")
	_, _ = land.Provider.Kubectl(t.Context(), nil, "drain", host, "--timeout", "2s")
	s.awaitEvent("EvacuationWaiting", "no host can take")
	plan, code := d.Try("gardener-kubevirt drain-plan " + host)
	require.Equal(t, 1, code)
	require.Regexp(t, name+" +Wait +data +no ", plan)
	s.awaitDrainSays(host, "is not Ready: The VM does not start: no host can take")
	s.awaitMetrics(`gardener_kubevirt_evacuations_waiting{cause="successor"} 1`)
	require.Contains(t, get[machinev1alpha1.Machine](t, land.Seed, s.technicalID(), name).Annotations[naming.AnnotationEvacuation], "no host can take")
	s.reconcile(s.applied)

	t.Log("kubectl's drain is called off, and the successor goes")
	require.Contains(t, d.Run(manual("Calling a drain off", host)), name+" Stays")
	s.awaitNodes(1)
	require.Equal(t, before, s.vms())

	t.Log("with room, the successor comes first")
	second := s.addHost(2)
	require.Contains(t, d.Run(manual("Draining a host", host)), name+" Gone")
	s.awaitNodesBut(1, before)

	t.Log("forced, a node goes without one")
	budget.stop()
	patch(t, land.Provider, get[corev1.Node](t, land.Provider, "", host), "spec: {unschedulable: true}")
	d.Run(manual("Forcing a drain", second))
	require.Empty(t, list[corev1.PodList](t, land.Provider, client.MatchingFields{"spec.nodeName": second}).Items)
	s.delete()
}

func TestADrainKeepsEveryPoolsBudget(t *testing.T) {
	isSlow(t)
	t.Parallel()
	replacing := ", providerConfig: " + string(fixture.Config(t, "WorkerConfig", replacingWorker).Raw)
	pools := func(s *testShoot, image string) fixture.Case {
		return s.privateHosts(fixture.Case{Pool: "name: single" + replacing + image, MorePools: []string{
			"name: four, minimum: 4, maximum: 6, maxUnavailable: 1" + replacing + image, "name: mobile, minimum: 2",
		}})
	}
	// Each runs once the first successor has been started, and returns the size of the pool four.
	for name, meanwhile := range map[string]func(s *testShoot, four *budget) int{
		"plain": func(*testShoot, *budget) int { return 4 },
		"killed": func(s *testShoot, _ *budget) int {
			s.plane().Driver.Crash()
			s.awaitEvent("EvacuationReplacing", "")
			return 4
		},
		"rolled": func(s *testShoot, _ *budget) int {
			s.reconcile(pools(s, ", machine: {image: {version: 24.4.1}}"))
			return 4
		},
		"scaled": func(s *testShoot, four *budget) int {
			s.scale("four-z1", 6)
			eventually(s.T, func(t require.TestingT) { require.GreaterOrEqual(t, len(s.machines()), 9) })
			four.Store(2)
			s.scale("four-z1", 3)
			return 3
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShoot(t, "budget-"+name)
			host := s.addHost(1)
			s.reconcile(pools(s, ""))
			s.awaitNodes(7)
			before, four := s.vms(), s.watchBudget("four", 3)
			budgets := []*budget{four, s.watchBudget("single", 1), s.watchBudget("mobile", 2)}
			s.addHost(2)
			awaitEmpty := s.drain(host)
			eventually(t, func(t require.TestingT) { require.Greater(t, len(s.machines()), 7) })
			size := meanwhile(s, four)
			awaitEmpty()
			s.awaitNodes(3 + size)
			after := s.vms()
			for name, uid := range before {
				require.Equal(t, strings.Contains(name, "-mobile-"), after[name] == uid, name)
			}
			for _, budget := range budgets {
				budget.stop()
			}
			s.delete()
		})
	}
}

func TestAWaitingDrainOutlastsAMoveAndAHibernation(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "drain-move")
	host := s.addHost(1)
	c := s.privateHosts(fixture.Case{Pool: "minimum: 4, maxUnavailable: 1", Worker: replacingWorker})
	s.reconcile(c)
	s.awaitNodes(4)
	second, err := gardenlet.StartSeed(t.Context(), land.Runner, "drain-seed")
	require.NoError(t, err)
	require.NoError(t, land.InstallExtension(t.Context(), second))
	budget, next, before := s.watchBudget("main", 3), s.addHost(2), s.vms()

	t.Log("the new driver finds the marks while the restored Machines are Pending")
	s.plane().StopMachineController()
	awaitEmpty := s.drain(host)
	require.NoError(t, land.Gardenlet.Migrate(t.Context(), s.shoot, second))
	awaitEmpty()
	s.awaitNodesBut(4, before)

	t.Log("a successor without room goes to sleep with the others")
	s.awaitDrainSays(next, "its successor")
	budget.stop()
	c.Spec = "hibernation: {enabled: true}"
	s.reconcile(c)
	require.Empty(t, s.vms())
	require.Empty(t, s.machines())
	s.delete()
}

func TestAVMIsJudgedByTheNetworksThatItWasMadeWith(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "judged")
	first := s.addHost(1)
	require.NoError(t, errors.Join(land.Provider.AddSharedNetwork(t.Context(), s.name, "plain"),
		land.Provider.Create(t.Context(), &multusv1.NetworkAttachmentDefinition{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "leased"},
			Spec: multusv1.NetworkAttachmentDefinitionSpec{Config: `{"cniVersion": "1.0.0", "type": "bridge", "isDefaultGateway": true,
				"ipam": {"type": "whereabouts", "range": "10.244.40.0/24", "range_start": "10.244.40.10", "gateway": "10.244.40.1"}}`},
		})))
	offer := func(network string, nodes int) {
		c := s.privateHosts(fixture.Case{Worker: "hostMaintenance: Migrate", Pool: fmt.Sprint("minimum: ", nodes)})
		c.Networks, c.ProfileConfig = fixture.OfferedNodeNetwork, c.ProfileConfig+", networks: [{name: prod, "+network+"}]"
		s.reconcile(c)
		s.awaitNodes(nodes)
	}
	const leased, static = "definition: {name: leased}", `definition: {name: plain}, addressing: {type: Static, subnet: 10.244.41.0/24,
		ranges: [{start: 10.244.41.10, end: 10.244.41.50}], gateway: 10.244.41.1, nameservers: [10.244.41.2]}`
	offer(leased, 1)
	onLeased := s.vms()
	offer(static, 2)
	second := s.addHost(2)
	s.drain(first)()
	for name := range onLeased {
		require.NotContains(t, s.vms(), name, "it was migrated without its address")
	}
	s.awaitNodes(2)

	onStatic := s.vms()
	offer(leased, 2)
	s.addHost(3)
	require.Equal(t, 2, strings.Count(manual.NewDesk(t, land).Run("gardener-kubevirt drain-plan "+second), " Migrate "))
	s.drain(second)()
	s.awaitNodes(2)
	require.Equal(t, onStatic, s.vms())
	s.delete()
}

func TestADrainPlanKnowsTheVMsOwnRack(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "rack")
	inRack := func(host string) string {
		patch(t, land.Provider, get[corev1.Node](t, land.Provider, "", host), "metadata: {labels: {example.com/rack: r1}}")
		return host
	}
	first := inRack(s.addHost(1))
	s.reconcile(s.privateHosts(fixture.Case{
		Pool:   "maximum: 1, maxSurge: 0, maxUnavailable: 1, " + withData,
		Worker: "hostMaintenance: Migrate, placement: {spread: Required, topologyKey: example.com/rack}",
	}))
	name, before := s.awaitNodes(1)[0].Name, s.vms()
	inRack(s.addHost(2))
	require.Regexp(t, name+" +Replace +data +yes +its migration finds no host", manual.NewDesk(t, land).Run("gardener-kubevirt drain-plan "+first))

	s.awaitDrainSays(first, "its live migration waits")
	migration := get[kubevirtv1.VirtualMachineInstanceMigration](t, land.Provider, s.name, desiredmachine.MigrationName(name))
	patch(t, land.Provider, migration, "metadata: {annotations: {"+naming.AnnotationDeadline+`: "2000-01-01T00:00:00Z"}}`)
	s.drain(first)()
	s.awaitNodesBut(1, before)
	s.delete()
}
