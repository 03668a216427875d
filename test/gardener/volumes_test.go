package gardener

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

// withOneNode is the example, cut down to a node.
func withOneNode(t *testing.T, name string) *testShoot {
	s := fromExample(t, "", name)
	pool := s.shoot.Spec.Provider.Workers[0]
	pool.Minimum, pool.Maximum, pool.Zones = 1, 1, pool.Zones[:1]
	s.shoot.Spec.Provider.Workers = []gardencorev1beta1.Worker{pool}
	return s
}

// commandLine runs gardener-kubevirt as the operator of both clusters.
func commandLine(t require.TestingT, args ...string) []byte {
	var stderr bytes.Buffer
	command := exec.Command(land.Program("gardener-kubevirt"),
		append(args, "--kubeconfig", land.Provider.Kubeconfig, "--garden-kubeconfig", land.Garden.Kubeconfig)...)
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(t, err, stderr.String())
	return output
}

// The first shoot is deleted awake. The second adopts its disk, and is deleted in hibernation. The third adopts that one's.
func TestKeptVolumesGoFromShootToShoot(t *testing.T) {
	isSlow(t)
	needsSimulatedGuests(t)
	const namespace = "awake"
	awake, asleep, heir := withOneNode(t, namespace), withOneNode(t, "asleep"), withOneNode(t, "heir")
	awake.create(t)
	createBeside := func(s *testShoot) {
		s.shoot.Spec.CloudProfile, s.shoot.Spec.CredentialsBindingName = awake.shoot.Spec.CloudProfile, awake.shoot.Spec.CredentialsBindingName
		require.NoError(t, land.Garden.Create(t.Context(), s.shoot))
	}
	addVolumes := func(s *testShoot) {
		provisioner := kubevirtcluster.Provisioner{Provider: land.Provider, Shoot: s.cluster(t), Namespace: namespace, Owner: naming.OwnerOf(s.shoot)}
		require.NoError(t, errors.Join(
			provisioner.Volume(t.Context(), s.shoot.Name+"-kept", "standard", corev1.PersistentVolumeReclaimRetain, nil),
			provisioner.Volume(t.Context(), s.shoot.Name+"-scratch", "standard", corev1.PersistentVolumeReclaimDelete, nil)))
		eventually(t, func(t require.TestingT) {
			require.NotContains(t, string(commandLine(t, "volumes", "-n", namespace)), "Unknown")
		})
	}
	deleteKeeping := func(s *testShoot, disks ...string) {
		s.requestDeletion(t)
		s.awaitGone(t)
		var expected []string
		for _, disk := range disks {
			expected = append(expected, "DataVolume "+disk, "PersistentVolumeClaim "+disk)
		}
		left, err := land.Provider.Inventory(t.Context(), "", s.ownerLabels())
		require.NoError(t, err)
		require.ElementsMatch(t, expected, left)
	}
	adopt := func(s *testShoot, claim string) {
		cluster := s.cluster(t)
		_, err := cluster.Kubectl(t.Context(), commandLine(t, "volumes", "adopt", "pvc-"+claim, "-n", namespace, "--shoot", project+"/"+s.shoot.Name),
			"create", "--validate=false", "-f", "-")
		require.NoError(t, err)
		eventually(t, func(t require.TestingT) {
			adopted := &corev1.PersistentVolumeClaim{}
			require.NoError(t, cluster.Get(context.Background(), client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: claim}, adopted))
			require.Equal(t, corev1.ClaimBound, adopted.Status.Phase)
		})
	}

	createBeside(asleep)
	addVolumes(awake)
	deleteKeeping(awake, "pvc-awake-kept")

	asleep.await(t)
	adopt(asleep, "awake-kept")
	addVolumes(asleep)
	asleep.change(t, "spec: {hibernation: {enabled: true}}")
	createBeside(heir)
	deleteKeeping(asleep, "pvc-awake-kept", "pvc-asleep-kept")

	heir.await(t)
	adopt(heir, "asleep-kept")
}
