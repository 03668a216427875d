package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/simulated"
)

// awaitStall waits for the one Machine that is short of capacity,.
func (s *testShoot) awaitStall(reason string) {
	s.Helper()
	s.awaitFailedCreation("ResourceExhausted", reason)
}

// awaitFailedCreation waits until just one Machine has MCM's error code, and requires the reason of it.
func (s *testShoot) awaitFailedCreation(code, reason string) {
	s.Helper()
	eventually(s.T, func(t require.TestingT) {
		stalled := slices.DeleteFunc(s.machines(), func(machine machinev1alpha1.Machine) bool {
			return machine.Status.LastOperation.ErrorCode != code
		})
		require.Len(t, stalled, 1)
		operation := stalled[0].Status.LastOperation
		// The autoscaler looks for just this.
		require.Equal(t, "Create Failed", fmt.Sprint(operation.Type, " ", operation.State))
		require.Contains(t, operation.Description, reason)
	})
}

func TestAGPUPoolScalesFromZero(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "gpu")
	s.reconcile(fixture.Case{
		ProfileSpec: `machineTypes: [{name: standard, cpu: "4", gpu: "0", memory: 8Gi}, {name: a10, cpu: "4", gpu: "1", memory: 16Gi}]`,
		ProfileConfig: "machineTypes: [{name: a10, instancetype: {name: a10.xlarge}, hosts: {tolerations: [{key: " +
			"nvidia.com/gpu, operator: Exists}]}}]",
		MorePools: []string{"name: gpu, minimum: 0, machine: {type: a10}, systemComponents: {allow: false}"},
	})
	s.requirePolicy()
	deployment := get[machinev1alpha1.MachineDeployment](t, land.Seed, s.technicalID(), s.technicalID()+"-gpu-z1")
	template := get[machinev1alpha1.MachineClass](t, land.Seed,
		s.technicalID(), deployment.Spec.Template.Spec.Class.Name).NodeTemplate
	require.YAMLEq(t, `{cpu: "4", memory: 16Gi, gpu: "1", ephemeral-storage: 40Gi}`, fixture.YAML(t, template.Capacity))
	require.Equal(t, "amd64", *template.Architecture)

	t.Log("a slow clone is no error")
	release := land.Provider.HoldVolumes(s.name)
	s.scale("gpu-z1", 2)
	eventually(t, func(t require.TestingT) { require.Len(t, s.vms(), 3) })
	require.Never(t, func() bool {
		return slices.ContainsFunc(s.machines(), func(machine machinev1alpha1.Machine) bool {
			return machine.Status.LastOperation.State == machinev1alpha1.MachineStateFailed
		})
	}, 8*time.Second, time.Second)
	release()
	s.awaitNodes(3)
	require.Equal(t, 2, count(s.instances(), func(instance kubevirtv1.VirtualMachineInstance) bool {
		return instance.Status.NodeName == "gpu"
	}))

	t.Log("the VM that no longer fits says why, and joins once there is room")
	s.scale("gpu-z1", 3)
	s.awaitStall("Insufficient nvidia.com/A10")
	require.NoError(t, land.Provider.Status().Patch(t.Context(), get[corev1.Node](t, land.Provider, "", "gpu"),
		client.RawPatch(types.MergePatchType,
			[]byte(`{"status": {"capacity": {"nvidia.com/A10": "3"}, "allocatable": {"nvidia.com/A10": "3"}}}`))))
	s.awaitNodes(4)

	t.Log("so does the one that the quota refuses")
	limit := &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "pods"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{"pods": resource.MustParse("4")}},
	}
	require.NoError(t, land.Provider.Create(t.Context(), limit))
	eventually(t, func(t require.TestingT) {
		require.NotEmpty(t, get[corev1.ResourceQuota](t, land.Provider, s.name, "pods").Status.Used)
	})
	s.scale("main-z1", 2)
	s.awaitStall("exceeded quota: pods")
	s.delete()
}

func (s *testShoot) requirePolicy() {
	pods := get[networkingv1.NetworkPolicy](s, land.Provider, s.tenant.Namespace, s.technicalID()).Spec.PodSelector.MatchLabels
	eventually(s.T, func(t require.TestingT) {
		require.Len(t, list[corev1.PodList](t, land.Provider, client.InNamespace(s.tenant.Namespace),
			client.MatchingLabels(pods)).Items, len(s.vms()))
	})
}

func TestAFailingImportReachesTheWorker(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "import")
	source := func(source string) fixture.Case {
		return fixture.Case{
			Networks:      fixture.StaticNodeNetwork,
			ProfileSpec:   "machineImages: [{name: ubuntu, versions: [{version: 24.4.0}]}]",
			ProfileConfig: "machineImages: [{name: ubuntu, versions: [{version: 24.4.0, " + source + "}]}]",
		}
	}
	s.apply(source(`sourceURL: "https://images.example.com/` + simulated.MissingImage + `"`))
	s.awaitError(gardencorev1beta1.ErrorRetryableInfraDependencies, "got 404")
	require.Empty(t, s.machines())

	s.reconcile(source("dataSource: {namespace: infra, name: ubuntu}"))
	require.Equal(t, "10.244.20.10", s.awaitNodes(1)[0].Status.Addresses[0].Address)
	s.requireAsRendered()
	s.delete()
}

// It is not parallel, as it takes the whole machine.
func TestManyMachinesGetDistinctAddresses(t *testing.T) {
	isSlow(t)
	const machines = 200
	tenant, err := land.Provider.AddTenant(t.Context(), "many")
	require.NoError(t, err)
	s := newShootIn(t, "many", tenant)
	s.reconcile(fixture.Case{Networks: fixture.StaticNodeNetwork, Pool: "maximum: 200, machine: {type: small}"})
	claims := func() int {
		return len(list[coordinationv1.LeaseList](t, land.Provider, s.owned(), client.HasLabels{naming.LabelAddress}).Items)
	}

	s.scale("main-z1", machines)
	for _, threshold := range []int{20, 100} {
		require.Eventually(t, func() bool { return claims() >= threshold }, patience, 50*time.Millisecond)
		s.plane().Driver.Crash()
		t.Logf("killed the driver at %d claims", claims())
	}

	addresses := sets.New[string]()
	for _, node := range s.awaitNodes(machines) {
		addresses.Insert(node.Status.Addresses[0].Address)
	}
	require.Len(t, addresses, machines)
	require.Equal(t, machines, claims())

	t.Log("the driver releases them, before the Infrastructure's sweep could")
	s.scale("main-z1", 0)
	s.awaitNodes(0)
	require.Zero(t, claims())
	s.delete()
}
