package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardenlet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/manual"
)

func (s *testShoot) provisioner() kubevirtcluster.Provisioner {
	shoot, err := client.New(s.plane().Shoot.Config, client.Options{Scheme: providercluster.Scheme})
	require.NoError(s, err)
	return kubevirtcluster.Provisioner{Provider: land.Provider, Shoot: shoot, Namespace: s.tenant.Namespace, Owner: naming.OwnerOf(s.shoot)}
}

func (s *testShoot) addVolume(name string, policy corev1.PersistentVolumeReclaimPolicy) {
	require.NoError(s, s.provisioner().Volume(s.Context(), name, "standard", policy, nil))
}

// awaitVolumes waits until the lines of `volumes` match these patterns.
func (s *testShoot) awaitVolumes(patterns ...string) {
	s.Helper()
	d := manual.NewDesk(s.T, land)
	eventually(s.T, func(t require.TestingT) {
		output, _ := d.Try("gardener-kubevirt volumes --garden-kubeconfig garden.kubeconfig -n " + s.tenant.Namespace)
		for _, pattern := range patterns {
			require.Regexp(t, "(?m)"+strings.ReplaceAll(pattern, " ", " +"), output)
		}
	})
}

// deleteKeeping deletes the shoot, and requires that it leaves these disks and snapshots, and nothing else.
func (s *testShoot) deleteKeeping(names ...string) {
	s.Helper()
	require.NoError(s, land.Garden.Delete(s.Context(), s.shoot))
	s.awaitGone()
	require.ElementsMatch(s, objectsOf(names...), s.inventory())
}

func objectsOf(volumes ...string) (objects []string) {
	for _, name := range volumes {
		if strings.HasPrefix(name, "snapshot-") {
			objects = append(objects, "VolumeSnapshot "+name)
		} else {
			objects = append(objects, "DataVolume "+name, "PersistentVolumeClaim "+name)
		}
	}
	return objects
}

func TestVolumesOutliveTheirShoot(t *testing.T) {
	s := newShoot(t, "keeper")
	second, d := newShootIn(t, "heir", s.tenant), manual.NewDesk(t, land)
	second.apply(fixture.Case{})
	s.reconcile(fixture.Case{})
	provisioner := s.provisioner()
	for _, name := range []string{"scratch", "orders"} {
		s.addVolume(name, corev1.PersistentVolumeReclaimDelete)
	}
	_, err := provisioner.Disk(t.Context(), "unknown")
	require.NoError(t, errors.Join(err,
		provisioner.Volume(t.Context(), "spared", "standard", corev1.PersistentVolumeReclaimDelete, map[string]string{v1beta1constants.ShootNoCleanup: "true"}),
		provisioner.Snapshot(t.Context(), "scratch", snapshotv1.VolumeSnapshotContentDelete),
		provisioner.Snapshot(t.Context(), "orders", snapshotv1.VolumeSnapshotContentRetain)))
	s.awaitVolumes("keeper yes DataVolume pvc-orders default/orders 1Gi Delete no no$")

	blocks := manual.CodeBlocks(t, land, "docs/operations/volumes.md", "Keeping a volume")
	require.NoError(t, errors.Join(os.Symlink(s.plane().Shoot.Kubeconfig, filepath.Join(d.Dir, "first.kubeconfig"))))
	inThisTest := strings.NewReplacer("team-1", s.name, "garden-dev/second", "garden-dev/heir", "DISK", "pvc-orders", "VOLUME", "pvc-orders")
	d.Run(inThisTest.Replace(strings.Join(blocks, "")))
	s.awaitVolumes("pvc-orders default/orders 1Gi Retain yes", "pvc-spared default/spared 1Gi Delete yes", "pvc-scratch default/scratch 1Gi Delete no",
		"pvc-unknown - 1Gi Unknown yes", "snapshot-scratch default/scratch 1Gi Delete no", "snapshot-orders default/orders 1Gi Retain yes")
	const flags = " -n keeper --garden-kubeconfig garden.kubeconfig"
	requireRefusal := func(command, reason string) {
		t.Helper()
		output, code := d.Try("gardener-kubevirt volumes " + command + flags)
		require.Equal(t, 2, code, output)
		require.Contains(t, output, reason)
	}
	second.await()
	requireRefusal("delete pvc-orders", "belongs to the living shoot keeper")
	requireRefusal("adopt pvc-orders --shoot garden-dev/heir", "belongs to the living shoot keeper")

	s.deleteKeeping("pvc-orders", "pvc-spared", "pvc-unknown", "snapshot-orders")
	s.awaitVolumes("keeper no DataVolume pvc-orders")
	require.NotContains(t, d.Run("gardener-kubevirt orphans"+flags), "keeper")

	t.Log("another shoot takes them over, as the manual says")
	require.NoError(t, os.Symlink(second.plane().Shoot.Kubeconfig, filepath.Join(d.Dir, "second.kubeconfig")))
	adopt := inThisTest.Replace(strings.Join(manual.CodeBlocks(t, land, "docs/operations/volumes.md", "Giving a kept volume to another shoot"), ""))
	d.Run(adopt + adopt + strings.ReplaceAll(adopt, "pvc-orders", "snapshot-orders"))
	adopted := get[corev1.PersistentVolume](t, second.plane().Shoot, "", "pvc-orders").Spec
	require.Equal(t, adopted, fixture.Patch(t, adopted, `persistentVolumeReclaimPolicy: Retain, claimRef: {namespace: default, name: orders},
		csi: {fsType: xfs, volumeAttributes: {serial: `+string(get[cdiv1beta1.DataVolume](t, land.Provider, s.name, "pvc-orders").UID)+"}}"))
	require.Equal(t, "pvc-orders", get[corev1.PersistentVolumeClaim](t, second.plane().Shoot, "default", "orders").Spec.VolumeName)
	require.Subset(t, second.inventory(), objectsOf("pvc-orders", "snapshot-orders"))
	requireRefusal("adopt pvc-unknown --shoot garden-dev/heir", "pass --volume-mode")
	requireRefusal("delete pvc-spared pvc-orders", "nothing is deleted: pvc-orders belongs to the living shoot heir")
	requireRefusal("delete pvc-spared pvc-misspelt", `no persistent disk or snapshot "pvc-misspelt"`)
	d.Run(strings.NewReplacer("team-1", s.name, "DISK", "pvc-spared pvc-unknown").Replace(
		strings.Join(manual.CodeBlocks(t, land, "docs/operations/volumes.md", "Deleting a kept volume"), "")))
	require.Empty(t, s.inventory())

	patch(t, second.plane().Shoot, &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "pvc-orders"}}, "spec: {persistentVolumeReclaimPolicy: Delete}")
	second.awaitVolumes("heir yes DataVolume pvc-orders default/orders 1Gi Delete no")
	second.deleteKeeping("snapshot-orders")
}

func TestTheCSIDriverStaysForVolumesThatExist(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "storage-off")
	s.reconcile(fixture.Case{})
	s.addVolume("data", corev1.PersistentVolumeReclaimRetain)
	hasDriver := func(t require.TestingT) bool {
		return count(list[appsv1.DaemonSetList](t, s.plane().Shoot).Items, func(set appsv1.DaemonSet) bool { return set.Name == "csi-driver-node" }) > 0
	}
	off := fixture.Case{ControlPlane: "storage: {enabled: false}"}
	s.reconcile(off)
	eventually(t, func(t require.TestingT) { require.Empty(t, list[storagev1.StorageClassList](t, s.plane().Shoot).Items) })
	s.awaitCondition(gardencorev1beta1.ErrorRetryableConfigurationProblem, "the CSI driver stays for the shoot's 1 volumes")
	require.True(t, hasDriver(t))

	s.awaitVolumes("pvc-data default/data 1Gi Retain yes no")
	volume := get[corev1.PersistentVolume](t, s.plane().Shoot, "", "pvc-data")
	require.NoError(t, s.plane().Shoot.Delete(t.Context(), volume))
	_ = s.plane().Shoot.Patch(t.Context(), volume, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`)))
	s.awaitVolumes("pvc-data default/data 1Gi Retain yes yes")
	s.reconcile(off)
	eventually(t, func(t require.TestingT) { require.False(t, hasDriver(t)) })
	s.deleteKeeping("pvc-data")
}

func TestALostSeedCostsNoVolumeAddressOrCapacity(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "lost-seed")
	c := fixture.Case{Pool: "minimum: 0", Networks: fixture.StaticNodeNetwork}
	s.reconcile(c)
	state, err := land.Gardenlet.SaveState(t.Context(), s.shoot)
	require.NoError(t, err)
	c.Pool = "minimum: 2"
	s.reconcile(c)
	s.awaitNodes(2)
	s.addVolume("data", corev1.PersistentVolumeReclaimDelete)
	web := s.loadBalancer("web", "")
	address, before := web.awaitAddress(), s.vms()
	s.awaitVolumes("pvc-data default/data")
	d, blocks := manual.NewDesk(t, land), manual.CodeBlocks(t, land, "docs/operations/shoots.md", "A lost seed")
	inThisTest := strings.NewReplacer("team-1", s.name)
	d.Run(inThisTest.Replace(blocks[0]))

	second, err := gardenlet.StartSeed(t.Context(), land.Runner, "spare-seed")
	require.NoError(t, err)
	require.NoError(t, land.InstallExtension(t.Context(), second))
	s.watchBudget("main", 2)
	release := land.Provider.HoldVolumes(s.name)
	restored := make(chan error, 1)
	go func() { restored <- land.Gardenlet.RestoreAfterLoss(t.Context(), s.shoot, state, second) }()
	eventually(t, func(t require.TestingT) {
		require.Equal(t, 2, strings.Count(d.Run(inThisTest.Replace(blocks[len(blocks)-2])), "it has lost its Machine"))
	})
	release()
	require.NoError(t, <-restored)
	nodes := s.awaitNodesBut(2, before)
	web.awaitEndpoints(nodes[0].Name, nodes[1].Name)
	require.Equal(t, address, web.awaitAddress())
	d.Run(inThisTest.Replace(blocks[len(blocks)-1]))
	require.Subset(t, s.inventory(), objectsOf("pvc-data"))
}
