package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

var (
	faultSeeds     = flag.Uint64("fault-seeds", 1, "how many seeds TestFaults tries")
	firstFaultSeed = flag.Uint64("fault-seed", 1, "the first seed of TestFaults")
)

// The test runs alone, because it kills the extension that all shoots share. A seed fixes the order of
// the faults and the pauses between the kills; which request meets which fault depends on timing.
func TestFaults(t *testing.T) {
	isSlow(t)
	t.Cleanup(killAtRandom(rand.New(rand.NewPCG(*firstFaultSeed, 0)), 30*time.Second, land.Seed.Extension))
	for seed := *firstFaultSeed; seed < *firstFaultSeed+*faultSeeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { liveThroughFaults(t, seed) })
	}
}

func liveThroughFaults(t *testing.T, seed uint64) {
	t.Parallel()
	name := fmt.Sprint("faults", seed)
	s, proxy := newShootBehindProxy(t, name)
	run := &faultRun{testShoot: s, proxy: proxy, faults: randomFaults(rand.New(rand.NewPCG(seed, 1)))}
	proxy.Set(run.faults)
	draw := rand.New(rand.NewPCG(seed, 3))
	requireUntouched := s.addForeignObjects()

	for number := range 4 {
		s.addHost(number)
	}
	c := s.privateHosts(fixture.Case{
		Pool:   "minimum: 2, maxSurge: 4, " + quickHealthTimeout,
		Worker: "cpu: {cores: 8}, hostMaintenance: " + []string{"Auto", "Replace"}[draw.IntN(2)],
	})
	c.ProfileConfig = strings.Replace(c.ProfileConfig, "hosts:", `limits: {cpu: "8"}, hosts:`, 1)
	s.apply(c)
	eventually(t, func(t require.TestingT) { require.NotEmpty(t, s.machines()); require.NotNil(t, s.plane().Driver) })
	driver := s.plane().Driver
	stopKilling := killAtRandom(rand.New(rand.NewPCG(seed, 2)), 20*time.Second, driver)
	defer stopKilling()
	s.await()
	healthy := s.requireConverged(2)
	s.addVolume("kept", corev1.PersistentVolumeReclaimRetain)
	s.scale("main-z1", 3)
	require.Subset(t, s.requireConverged(3), healthy, "a healthy machine is gone")
	run.budget = s.watchBudget("main", 3)

	steps := []func(){run.drainAHost, run.callOffADrain, run.rotateCredentials, run.sufferEmptyLists}
	draw.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	mishap := []func(){run.sufferADeadHost, run.sufferDeletionsByHand, run.sufferAProfileEdit}[seed%3]
	for _, step := range slices.Insert(steps[:2], draw.IntN(3), mishap) {
		step()
		run.requireSound()
	}
	c.Worker += ", devices: {rng: {}}"
	s.reconcile(c)
	for name := range run.requireSound() {
		require.NotContains(t, healthy, name, "not rolled")
	}
	run.budget.stop()

	statuses, err := land.Seed.Kubectl(t.Context(), nil, "get",
		"infrastructures,controlplanes,workers,machines,machineclasses,events", "-n", s.technicalID(), "-o", "yaml")
	require.NoError(t, err)
	// Where the machine is fast, both still get their kill while the shoot lives.
	eventually(t, func(t require.TestingT) {
		require.Positive(t, driver.Kills(), "kills of the driver")
		require.Positive(t, land.Seed.Extension.Kills(), "kills of the extension")
	})
	s.deleteKeeping("pvc-kept")
	requireUntouched()
	s.requireNoSecretIn(statuses)
}

func TestAnUnreachableClusterDelaysNoOther(t *testing.T) {
	isSlow(t)
	t.Parallel()
	stuck, proxy := newShootBehindProxy(t, "stuck")
	other, otherProxy := newShootBehindProxy(t, "unstuck")
	hanging, otherHanging := hangAll(proxy), hangAll(otherProxy)
	c := fixture.Case{Pool: "minimum: 0"}
	stuck.apply(c)
	other.apply(c)
	// If one shoot had to wait for the other, their requests would never hang at the same time.
	eventually(t, func(t require.TestingT) { require.True(t, hanging.Load() > 0 && otherHanging.Load() > 0) })

	otherProxy.Set(func(*http.Request) faults.Fault { return faults.None })
	other.await()
	require.NotEqual(t, gardencorev1beta1.LastOperationStateSucceeded,
		get[gardencorev1beta1.Shoot](t, land.Garden, project, "stuck").Status.LastOperation.State)

	proxy.Set(func(*http.Request) faults.Fault { return faults.None })
	other.delete()
	stuck.delete()
}

// hangAll lets every request hang, and returns how many do.
func hangAll(proxy *faults.Proxy) *atomic.Int32 {
	var hanging atomic.Int32
	proxy.Set(func(request *http.Request) faults.Fault {
		hanging.Add(1)
		context.AfterFunc(request.Context(), func() { hanging.Add(-1) })
		return faults.Hang
	})
	return &hanging
}

// addForeignObjects leaves what an earlier shoot of the same name might have: one object that a list by too few labels
// would find, and one under a name that this shoot asks for.
func (s *testShoot) addForeignObjects() (requireUntouched func()) {
	earlier := v1alpha1.Owner{TechnicalID: s.technicalID(), ShootUID: "an-earlier-shoot"}
	objects := []client.Object{
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "foreign",
			Labels: naming.OwnerLabels(earlier,
				map[string]string{naming.LabelPool: "main", naming.LabelMachine: "foreign"})}},
		desirednetwork.IsolationPolicy(&v1alpha1.InfrastructureConfig{}, earlier, s.name),
	}
	for _, object := range objects {
		require.NoError(s, land.Provider.Create(s.Context(), object))
	}
	return func() {
		for _, object := range objects {
			version := object.GetResourceVersion()
			require.NoError(s, land.Provider.Get(s.Context(), client.ObjectKeyFromObject(object), object),
				"a foreign object is gone")
			require.Equal(s, version, object.GetResourceVersion(), "a foreign object has changed")
		}
	}
}

func newShootBehindProxy(t *testing.T, name string) (*testShoot, *faults.Proxy) {
	proxy, err := faults.Start(land.Provider.Config)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	tenant, err := land.Provider.AddTenant(t.Context(), name)
	require.NoError(t, err)
	tenant.Kubeconfig, err = proxy.Reroute(tenant.Kubeconfig)
	require.NoError(t, err)
	return newShootIn(t, name, tenant), proxy
}

// randomFaults spoils one write in five, and one read in fifty: deletion takes dozens of reads in a row.
func randomFaults(random *rand.Rand) func(*http.Request) faults.Fault {
	var mutex sync.Mutex
	kinds := []faults.Fault{
		faults.LostAnswer, faults.LostAnswer, faults.LostAnswer, faults.TooManyRequests,
		faults.ServerError, faults.Conflict, faults.Timeout, faults.NotInstalled, faults.Unauthorized,
	}
	return func(request *http.Request) faults.Fault {
		mutex.Lock()
		defer mutex.Unlock()
		oneIn := 5
		if request.Method == http.MethodGet {
			oneIn = 50
		}
		if random.IntN(oneIn) > 0 {
			return faults.None
		}
		return kinds[random.IntN(len(kinds))]
	}
}

// killAtRandom kills the process within the first period, and again and again with time between to regain its leadership.
func killAtRandom(random *rand.Rand, period time.Duration, process *local.Process) (stop func()) {
	const recovery = 40 * time.Second
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for pause := time.Duration(0); ; pause = recovery {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause + time.Duration(random.Int64N(int64(period)))):
				process.Crash()
			}
		}
	}()
	return stop
}

// requireConverged waits for so many nodes, each with one of every part and an address of its own, and returns their VMs.
func (s *testShoot) requireConverged(machines int) map[string]types.UID {
	s.Helper()
	addresses := sets.New[string]()
	for _, node := range s.awaitNodes(machines) {
		addresses.Insert(node.Status.Addresses[0].Address)
	}
	require.Len(s, addresses, machines)
	// Lost claims are restored, and the parts of a VM on a dead host are removed, a little after the nodes are right.
	eventually(s.T, func(t require.TestingT) {
		objects := s.inventory()
		for kind, wanted := range map[string]int{
			"VirtualMachine ": machines, "Secret ": machines, "Lease address-": machines, "DataVolume shoot-": machines + 1,
		} {
			require.Equal(t, wanted, count(objects, func(object string) bool { return strings.HasPrefix(object, kind) }),
				"%s among %v", kind, objects)
		}
	})
	return s.vms()
}

// requireNoSecretIn looks for the shoot's token and user data in a text, and in the logs of the extension and the
// shoot's control plane.
func (s *testShoot) requireNoSecretIn(text string) {
	credentials, err := clientcmd.RESTConfigFromKubeConfig(s.tenant.Kubeconfig)
	require.NoError(s, err)
	require.NotEmpty(s, credentials.BearerToken)
	search := func(place, text string) {
		require.False(s, strings.Contains(text, credentials.BearerToken), "the token is in %s", place)
		require.False(s, strings.Contains(text, simulated.JoinProgram), "user data is in %s", place)
	}
	search("a status", text)
	for _, pattern := range []string{"*-extension*", s.technicalID() + "-machine-*"} {
		logs, err := filepath.Glob(filepath.Join(land.LogDir(), pattern))
		require.NoError(s, err)
		require.NotEmpty(s, logs)
		for _, path := range logs {
			log, err := os.ReadFile(path)
			require.NoError(s, err)
			search(path, string(log))
		}
	}
}
