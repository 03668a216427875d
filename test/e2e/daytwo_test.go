package e2e

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredbastion "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bastion"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardenlet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

// persistentVolume creates a disposable volume and a snapshot of it, as the CSI driver would.
func (s *testShoot) persistentVolume() {
	provisioner := s.provisioner()
	provisioner.Provider = s.asTenant()
	require.NoError(s, errors.Join(provisioner.Volume(s.Context(), s.name, "standard", corev1.PersistentVolumeReclaimDelete, nil),
		provisioner.Snapshot(s.Context(), s.name, snapshotv1.VolumeSnapshotContentDelete)))
	s.awaitVolumes("pvc-"+s.name+" default/.* Delete", "snapshot-"+s.name+" default/.* Delete")
}

func (s *testShoot) awaitReplicas(replicas int32) {
	eventually(s.T, func(t require.TestingT) {
		for _, name := range []string{
			"cloud-controller-manager", "csi-driver-controller", "csi-snapshot-controller", "machine-controller-manager",
		} {
			require.Equal(t, replicas, *get[appsv1.Deployment](t, s.plane().Seed, s.technicalID(), name).Spec.Replicas, name)
		}
	})
}

func TestHibernationAndMigration(t *testing.T) {
	s := newShoot(t, "moving")
	c := fixture.Case{
		Networks: fixture.StaticNodeNetwork, Pool: "minimum: 2, machine: {type: burstable}", Worker: "cpu: {cores: 4}",
	}
	s.reconcile(c)

	t.Log("the profile lowers a limit under the running pool, which stops none of what follows")
	running := s.vms()
	c.ProfileConfig = `machineTypes: [{name: burstable, limits: {cpu: "2"}}]`
	s.reconcile(c)
	require.Equal(t, running, s.vms())
	s.awaitCondition(gardencorev1beta1.ErrorRetryableConfigurationProblem, "workers[0].providerConfig.cpu")
	s.persistentVolume()

	c.Spec = "hibernation: {enabled: true}"
	s.reconcile(c)
	s.awaitReplicas(0)
	eventually(t, func(t require.TestingT) {
		kept := slices.DeleteFunc(s.inventory(), func(object string) bool {
			return strings.Contains(object, "-image-") || strings.Contains(object, "-migrates-")
		})
		require.ElementsMatch(t, objectsOf("pvc-moving", "snapshot-moving"), kept)
	})

	c.Spec = "hibernation: {enabled: false}"
	s.reconcile(c)
	s.awaitReplicas(1)
	s.awaitNodes(2)

	second, err := gardenlet.StartSeed(t.Context(), land.Runner, "second-seed")
	require.NoError(t, err)
	require.NoError(t, land.InstallExtension(t.Context(), second))
	vms, before := s.vms(), len(s.requests())
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	require.NoError(t, land.Gardenlet.Migrate(ctx, s.shoot, second))
	s.awaitNodes(2)
	require.Equal(t, vms, s.vms())
	require.Zero(t, count(s.requests()[before:], kubevirtcluster.Request.IsWrite), "nothing in the provider cluster is touched")
	require.Empty(t, list[machinev1alpha1.MachineList](t, land.Seed, client.InNamespace(s.technicalID())).Items)
	s.delete()
}

func TestDeletionBesideANeighbour(t *testing.T) {
	a := newShoot(t, "a")
	neighbour := newShootIn(t, "a-b", a.tenant)
	for _, s := range []*testShoot{a, neighbour} {
		s.apply(fixture.Case{
			Networks: fixture.StaticNodeNetwork + `, tenantNetworks: [{name: own, config: '{"type": "bridge"}'}]`,
		})
	}
	for _, s := range []*testShoot{a, neighbour} {
		s.await()
		s.awaitNodes(1)
		s.persistentVolume()
		web := s.loadBalancer("web", "")
		eventually(t, func(t require.TestingT) {
			require.Subset(t, s.inventory(),
				[]string{"EndpointSlice " + web.providerName() + "-ipv4-0", "PersistentVolumeClaim pvc-" + s.name})
		})
	}
	theirs, theirVMs := neighbour.inventory(), neighbour.vms()

	t.Log("with its API server down, only the Infrastructure's sweep can remove what a has")
	a.plane().Shoot.Stop()
	defer a.plane().CloudController.Pause()() // it would lose its lease
	infra := get[extensionsv1alpha1.Infrastructure](t, land.Seed, a.technicalID(), a.name)
	require.NoError(t, land.Seed.Delete(t.Context(), infra))
	eventually(t, func(t require.TestingT) {
		require.Empty(t, list[extensionsv1alpha1.InfrastructureList](t, land.Seed, client.InNamespace(infra.Namespace)).Items)
	})
	require.Empty(t, a.inventory())
	require.Equal(t, theirs, neighbour.inventory())
	require.Equal(t, theirVMs, neighbour.vms())
	neighbour.delete()
}

func (s *testShoot) bastion(cidr string) *extensionsv1alpha1.Bastion {
	bastion := &extensionsv1alpha1.Bastion{ObjectMeta: metav1.ObjectMeta{
		Namespace: s.technicalID(), GenerateName: "cli-",
		Annotations: map[string]string{v1beta1constants.GardenerOperation: v1beta1constants.GardenerOperationReconcile},
	}}
	bastion.Spec = fixture.Patch(s, bastion.Spec,
		"type: kubevirt, userData: IyEvYmluL2Jhc2g=, ingress: [{ipBlock: {cidr: "+cidr+"}}]")
	require.NoError(s, land.Seed.Create(s.Context(), bastion))
	eventually(s.T, func(t require.TestingT) {
		bastion = get[extensionsv1alpha1.Bastion](t, land.Seed, bastion.Namespace, bastion.Name)
		require.True(t, bastion.Status.Ingress != nil || bastion.Status.LastError != nil)
	})
	return bastion
}

func TestBastions(t *testing.T) {
	s := newShoot(t, "bastion")
	remove := func(bastion *extensionsv1alpha1.Bastion, inventory []string) {
		require.NoError(t, land.Seed.Delete(t.Context(), bastion))
		eventually(t, func(t require.TestingT) {
			require.Empty(t, list[extensionsv1alpha1.BastionList](t, land.Seed, client.InNamespace(bastion.Namespace)).Items)
			require.Equal(t, inventory, s.inventory())
		})
	}

	s.reconcile(fixture.Case{})
	s.awaitNodes(1)
	inventory := s.inventory()
	bastion := s.bastion("198.51.100.0/24")
	require.Nil(t, bastion.Status.LastError)
	name := desiredbastion.Name(naming.OwnerOf(s.shoot), bastion.Name)
	service, policy := get[corev1.Service](t, land.Provider, s.name, name),
		get[networkingv1.NetworkPolicy](t, land.Provider, s.name, name)
	require.Equal(t, service.Status.LoadBalancer.Ingress[0].IP, bastion.Status.Ingress.IP)
	require.Equal(t, []string{"198.51.100.0/24", "198.51.100.0/24"},
		append(service.Spec.LoadBalancerSourceRanges, policy.Spec.Ingress[0].From[0].IPBlock.CIDR))
	pods := list[corev1.PodList](t, land.Provider, client.InNamespace(s.name),
		client.MatchingLabels(policy.Spec.PodSelector.MatchLabels)).Items
	require.Len(t, pods, 1)
	require.Equal(t, "1", pods[0].Spec.Containers[0].Resources.Requests.Cpu().String())
	require.NoError(t, land.Provider.SubResource("eviction").Create(t.Context(), &pods[0], &policyv1.Eviction{}),
		"it holds up no drain")
	remove(bastion, inventory)

	t.Log("off the pod network, only a bastion without limits is possible")
	s.change(fixture.Case{Networks: fixture.StaticNodeNetwork})
	s.awaitNodes(1)
	eventually(t, func(t require.TestingT) {
		require.Len(t, list[corev1.PersistentVolumeClaimList](t, land.Provider, s.owned()).Items, 2)
	})
	inventory = s.inventory()
	bastion = s.bastion("198.51.100.0/24")
	require.Contains(t, bastion.Status.LastError.Description, "cannot be enforced")
	remove(bastion, inventory)
	bastion = s.bastion("0.0.0.0/0")
	require.Equal(t, "10.244.20.11", bastion.Status.Ingress.IP)

	t.Log("forcing a Bastion's deletion leaves no open VM beside a living shoot")
	patch(t, land.Seed, bastion, "metadata: {annotations: {"+v1beta1constants.AnnotationConfirmationForceDeletion+`: "true"}}`)
	remove(bastion, inventory)
	s.delete()
}
