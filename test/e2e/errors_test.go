package e2e

import (
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestFailuresSayWhatToDo(t *testing.T) {
	s := newShoot(t, "failures")
	const networks = `tenantNetworks: [{name: a, config: '{"type":"bridge"}'}, {name: b, config: '{"type":"bridge"}'}]`

	s.apply(fixture.Case{Networks: networks + ", sharedNetworks: [{name: absent}]"})
	s.awaitError(gardencorev1beta1.ErrorConfigurationProblem,
		"networks.sharedNetworks[0]: Invalid value: the provider cluster has no NetworkAttachmentDefinition failures/absent")
	require.Empty(t, s.inventory())

	require.NoError(t, land.Provider.AddSharedNetwork(t.Context(), s.name, s.technicalID()+"-b"))
	s.apply(fixture.Case{Networks: networks})
	s.awaitError(gardencorev1beta1.ErrorInfraDependencies,
		"failures/shoot--dev--failures-b in the provider cluster has no owner labels")
	require.Empty(t, s.inventory())

	t.Log("a shoot that has never had a provider status can be deleted, but not while that is forbidden")
	binding := get[rbacv1.RoleBinding](t, land.Provider, s.name, "gardener")
	patch(t, land.Provider, binding, "subjects: []")
	require.NoError(t, land.Garden.Delete(t.Context(), s.shoot))
	s.awaitError(gardencorev1beta1.ErrorInfraUnauthorized, "let the shoot's credentials")
	patch(t, land.Provider, binding, "subjects: [{kind: ServiceAccount, name: gardener}]")
	s.retry()
	s.awaitGone()
	get[multusv1.NetworkAttachmentDefinition](t, land.Provider, s.name, s.technicalID()+"-b")
}

// The Worker is edited in the seed, where no admission stands before it.
func TestAWorkerWithBadInput(t *testing.T) {
	s := newShoot(t, "bad-worker")
	s.reconcile(fixture.Case{})
	vms := s.vms()
	edit := func(change func(*extensionsv1alpha1.Worker)) {
		worker := get[extensionsv1alpha1.Worker](t, land.Seed, s.technicalID(), s.name)
		before := client.MergeFrom(worker.DeepCopy())
		change(worker)
		worker.Annotations[v1beta1constants.GardenerOperation] = v1beta1constants.GardenerOperationReconcile
		require.NoError(t, land.Seed.Patch(t.Context(), worker, before))
	}
	awaitStatus := func(check func(require.TestingT, extensionsv1alpha1.WorkerStatus)) {
		eventually(t, func(t require.TestingT) {
			worker := get[extensionsv1alpha1.Worker](t, land.Seed, s.technicalID(), s.name)
			require.Equal(t, worker.Generation, worker.Status.ObservedGeneration)
			check(t, worker.Status)
		})
	}

	t.Log("an image that the profile has dropped stays usable")
	cluster := get[extensionsv1alpha1.Cluster](t, land.Seed, "", s.technicalID())
	patch(t, land.Seed, cluster, "spec: {cloudProfile: {spec: {providerConfig: {machineImages: null}}}}")
	edit(func(worker *extensionsv1alpha1.Worker) { worker.Spec.Pools[0].Maximum++ })
	awaitStatus(func(t require.TestingT, status extensionsv1alpha1.WorkerStatus) {
		require.Equal(t, gardencorev1beta1.LastOperationStateSucceeded,
			status.LastOperation.State, status.LastOperation.Description)
		require.Contains(t, string(status.ProviderStatus.Raw), `"sourceUrl":"https://images.example.com/24.4.0.img"`)
	})

	t.Log("so does a machine type")
	withTypes := cluster.DeepCopy()
	patch(t, land.Seed, cluster, "spec: {cloudProfile: {spec: {machineTypes: null}}}")
	edit(func(worker *extensionsv1alpha1.Worker) { worker.Spec.Pools[0].Maximum++ })
	awaitStatus(func(t require.TestingT, status extensionsv1alpha1.WorkerStatus) {
		require.Equal(t, gardencorev1beta1.LastOperationStateSucceeded,
			status.LastOperation.State, status.LastOperation.Description)
	})
	withTypes.ResourceVersion = cluster.ResourceVersion
	require.NoError(t, land.Seed.Update(t.Context(), withTypes))

	edit(func(worker *extensionsv1alpha1.Worker) {
		worker.Spec.Pools[0].ProviderConfig = fixture.Config(t, "WorkerConfig", "cpu: {cores: 64}")
	})
	awaitStatus(func(t require.TestingT, status extensionsv1alpha1.WorkerStatus) {
		require.NotNil(t, status.LastError)
		require.Contains(t, status.LastError.Description, "spec.provider.workers[0].providerConfig.cpu: Invalid value: 64")
		require.Equal(t, []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorConfigurationProblem}, status.LastError.Codes)
	})
	require.Equal(t, vms, s.vms())

	t.Log("deletion needs neither a valid config nor a provider status")
	edit(func(worker *extensionsv1alpha1.Worker) { worker.Spec.InfrastructureProviderStatus = nil })
	s.delete()
}

func TestForceDeletionWithoutPermissions(t *testing.T) {
	s := newShoot(t, "forced")
	s.reconcile(fixture.Case{Pool: "minimum: 0"})
	left := s.inventory()
	patch(t, land.Provider, get[rbacv1.RoleBinding](t, land.Provider, s.name, "gardener"), "subjects: []")
	s.forceDelete(gardencorev1beta1.ErrorInfraUnauthorized, "let the shoot's credentials")
	require.Equal(t, left, s.inventory())
}

func TestAShootWaitsForASeedThatItsProfileSelects(t *testing.T) {
	s := newShoot(t, "pending")
	c := fixture.Case{Spec: "region: default", Pool: "zones: [default]", ProfileSpec: "seedSelector: null"}
	s.apply(c)
	require.ErrorContains(t, land.AwaitShoot(t.Context(), s.shoot, func(gardencorev1beta1.LastOperation) error { return nil }), "seedSelector")
	s.delete()
}
