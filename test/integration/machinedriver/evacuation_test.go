package machinedriver_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
)

// migrateAsKubeVirt starts a migration that is not ours.
func (r supervised) migrateAsKubeVirt(name string) *kubevirtv1.VirtualMachineInstanceMigration {
	migration := &kubevirtv1.VirtualMachineInstanceMigration{
		ObjectMeta: metav1.ObjectMeta{Namespace: r.tenant.Namespace, Name: "workload-update-" + name},
		Spec:       kubevirtv1.VirtualMachineInstanceMigrationSpec{VMIName: name},
	}
	require.NoError(r, cluster.Create(r.Context(), migration))
	return migration
}

func isNewMigration(request *http.Request) bool {
	return request.Method == http.MethodPost && strings.HasSuffix(request.URL.Path, "migrations")
}

func TestARefusedMigrationIsTriedAgain(t *testing.T) {
	r := superviseMigrating(t)
	r.addMachine("vm")
	instance := r.awaitRunning("vm")
	var tries atomic.Int32
	r.proxy.Set(func(request *http.Request) faults.Fault {
		if isNewMigration(request) && tries.Add(1) <= 4 { // more than the client repeats by itself
			return faults.Unauthorized
		}
		return faults.None
	})
	r.evict()
	r.awaitMigrated(instance)
}

func TestAnothersMigrationIsAwaited(t *testing.T) {
	r := superviseMigrating(t)
	r.addMachine("vm")
	instance := r.awaitRunning("vm")
	cluster.EndMigrationsIn(r.tenant.Namespace, kubevirtv1.MigrationScheduling)
	theirs := r.migrateAsKubeVirt("vm")
	var tries atomic.Int32
	r.proxy.Set(func(request *http.Request) faults.Fault {
		if isNewMigration(request) {
			tries.Add(1)
		}
		return faults.None
	})
	r.evict()
	r.eventually(func(t require.TestingT) { require.Greater(t, tries.Load(), int32(1)) })

	require.NoError(t, cluster.Delete(t.Context(), theirs))
	cluster.EndMigrationsIn(r.tenant.Namespace, kubevirtv1.MigrationSucceeded)
	r.awaitMigrated(instance)
}

func TestOnlyAMachineMigratedWithoutItsAddressIsReplaced(t *testing.T) {
	const network = `tenantNetworks: [{name: ipam, default: true,
		config: '{"type": "bridge", "ipam": {"type": "whereabouts", "range": "10.21.0.0/24", "range_start": "10.21.0.100"}}'}]`
	r := supervise(t, fixture.Case{Networks: network, Spec: "networking: {nodes: 10.21.0.0/24}"})
	r.addMachine("vm")
	require.Equal(t, "10.21.0.100", r.awaitRunning("vm").Status.Interfaces[0].IP)

	// Without an Infrastructure, nothing is known of a shared network, as if its definition could not be read.
	r.spec = fixture.Case{Networks: fixture.StaticNodeNetwork, Worker: "disablePreAllocatedDataVolumes: true"}.Zone(t).Spec
	class := r.class()
	class.Name = "unknown-network"
	require.NoError(t, r.seed.Create(t.Context(), class))
	r.addMachineOf(class.Name, "spared")
	before := r.awaitRunning("spared")
	r.migrateAsKubeVirt("spared")
	r.eventually(func(t require.TestingT) {
		require.NotEqual(t, before.Status.NodeName, r.awaitRunning("spared").Status.NodeName)
	})

	r.migrateAsKubeVirt("vm")
	r.awaitMachineDeleted()
	require.NoError(t, r.seed.Get(t.Context(), client.ObjectKey{Name: "spared"}, machine("spared")))
}

func TestADryRunDrainsNothing(t *testing.T) {
	r := supervise(t, fixture.Case{Pool: "maximum: 2, maxUnavailable: 2"})
	for _, name := range []string{"vm", "tried"} {
		r.addMachine(name)
		r.awaitRunning(name)
	}
	require.True(t, apierrors.IsTooManyRequests(cluster.SubResource("eviction").Create(t.Context(), r.launcher("tried"),
		&policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}})))

	t.Log("by the time that the driver has acted on a later, real eviction, it has seen the dry run")
	r.evict()
	r.awaitMachineDeleted()
	require.NoError(t, r.seed.Get(t.Context(), client.ObjectKey{Name: "tried"}, machine("tried")))
}

func TestOneForbiddenAfterAnOutageDeletesNoMachine(t *testing.T) {
	// Each try takes half a minute, and the first five meet the outage.
	var tries atomic.Int64
	r := superviseAt(t, migrating, func() time.Time { return time.Now().Add(time.Duration(tries.Load()) * 30 * time.Second) })
	r.letAddressesMove()
	r.addMachine("vm")
	instance := r.awaitRunning("vm")
	r.proxy.Set(func(request *http.Request) faults.Fault {
		if !isNewMigration(request) {
			return faults.None
		}
		if try := tries.Add(1); try <= 5 {
			return faults.ServerError
		} else if try == 6 {
			return faults.Forbidden
		}
		return faults.None
	})
	r.evict()
	r.awaitMigrated(instance)
}

func TestAPendingMachineWithANodeIsNoFreeReplacement(t *testing.T) {
	r := supervise(t, fixture.Case{})
	r.addMachine("restored")
	r.addMachine("vm")
	require.NoError(t, r.shoot.Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "restored"}}))
	for _, name := range []string{"restored", "vm"} {
		r.awaitRunning(name)
		require.True(t, apierrors.IsTooManyRequests(cluster.SubResource("eviction").Create(t.Context(), r.launcher(name), &policyv1.Eviction{})))
	}
	r.awaitMachineDeleted()
	require.NoError(t, r.seed.Get(t.Context(), client.ObjectKey{Name: "restored"}, machine("restored")))
}

func TestTheCollectorOfOrphansSparesANode(t *testing.T) {
	r := newRig(t, fixture.Case{})
	require.NoError(t, r.create("vm"))
	require.NoError(t, r.shoot.Create(t.Context(), &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "vm"}}))
	r.requireCode(r.delete("vm"), codes.Unavailable, "is still a node")
	require.Len(t, r.objects("VirtualMachine"), 1)
}
