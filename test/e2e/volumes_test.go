package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// provision does what csi-provisioner does for a driver without topology, once the scheduler has chosen a node.
func (s *testShoot) provision(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	volume := fixture.Patch(s, &corev1.PersistentVolume{},
		fmt.Sprintf(`metadata: {name: pvc-%[1]s}, spec: {storageClassName: %[3]s,
		accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: csi.kubevirt.io, volumeHandle: pvc-%[1]s},
		claimRef: {namespace: default, name: %[1]s, uid: %[2]s}}`, claim.Name, claim.UID, *claim.Spec.StorageClassName))
	require.NoError(s, s.plane().Shoot.Create(s.Context(), volume))
	return volume
}

func (s *testShoot) claim(name, class string) *corev1.PersistentVolumeClaim {
	claim := fixture.Patch(s, &corev1.PersistentVolumeClaim{}, fmt.Sprintf(`metadata: {namespace: default, name: %s},
		spec: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`, name, class))
	require.NoError(s, s.plane().Shoot.Create(s.Context(), claim))
	return claim
}

func (s *testShoot) attach(vm, name string) {
	_, err := s.provisioner().Disk(s.Context(), name)
	require.NoError(s, errors.Join(err, land.Provider.Attach(s.Context(), s.tenant.Namespace, vm, name)))
}

func (s *testShoot) awaitAffinity(volume *corev1.PersistentVolume, label, value string) {
	s.Helper()
	eventually(s.T, func(t require.TestingT) {
		affinity := get[corev1.PersistentVolume](t, s.plane().Shoot, "", volume.Name).Spec.NodeAffinity
		require.NotNil(t, affinity)
		require.Equal(t,
			[]corev1.NodeSelectorRequirement{{Key: label, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}},
			affinity.Required.NodeSelectorTerms[0].MatchExpressions)
	})
}

func TestAPodStaysWhereItsVolumeCanAttach(t *testing.T) {
	s := newShoot(t, "zonal")
	s.reconcile(fixture.Case{
		Pool:          "minimum: 2, zones: [north-a, north-b], volume: {type: fast}",
		ProfileConfig: "volumeTypes: [{name: fast, scope: Zone}]",
	})
	nodes, shoot := s.awaitNodes(2), s.plane().Shoot
	require.Zero(t, count(s.inventory(), func(object string) bool {
		return strings.Contains(object, "-image-")
	}), "cached images")
	s.run("kube-scheduler")
	s.run("kube-controller-manager", "--controllers=persistentvolume-binder-controller")
	podUsing := func(name string, claim *corev1.PersistentVolumeClaim) *corev1.Pod {
		pod := fixture.Patch(t, &corev1.Pod{},
			fmt.Sprintf(`metadata: {namespace: default, name: %s}, spec: {terminationGracePeriodSeconds: 0,
			containers: [{name: a, image: a}], volumes: [{name: a, persistentVolumeClaim: {claimName: %s}}]}`, name, claim.Name))
		require.NoError(t, shoot.Create(t.Context(), pod))
		return pod
	}

	shared, claim := s.provision(s.claim("shared", "standard")), s.claim("data", "fast")
	first := podUsing("first", claim)
	var selected *corev1.Node
	eventually(t, func(t require.TestingT) {
		name := get[corev1.PersistentVolumeClaim](t, shoot, claim.Namespace,
			claim.Name).Annotations["volume.kubernetes.io/selected-node"]
		require.NotEmpty(t, name)
		selected = s.node(t, name)
	})
	data := s.provision(claim)
	eventually(t, func(t require.TestingT) {
		require.Equal(t, selected.Name, get[corev1.Pod](t, shoot, first.Namespace, first.Name).Spec.NodeName)
	})

	s.attach(selected.Name, "data")
	s.awaitAffinity(data, corev1.LabelTopologyZone, selected.Labels[corev1.LabelTopologyZone])

	t.Log("the next pod waits for its zone, although the other has room")
	require.NoError(t, shoot.Delete(t.Context(), first))
	patch(t, shoot, selected, "spec: {unschedulable: true}")
	podUsing("second", claim)
	s.awaitShootEvent("second", "FailedScheduling", "PersistentVolume's node affinity")
	patch(t, shoot, selected, "spec: {unschedulable: false}")
	eventually(t, func(t require.TestingT) {
		require.Equal(t, selected.Name, get[corev1.Pod](t, shoot, first.Namespace, "second").Spec.NodeName)
	})

	t.Log("neither the node that a volume was made for nor a reported attach says where it is")
	earlier := s.claim("earlier", "fast")
	patch(t, shoot, earlier, "metadata: {annotations: {volume.kubernetes.io/selected-node: "+nodes[0].Name+"}}")
	volume := s.provision(earlier)
	attachment := fixture.Patch(t, &storagev1.VolumeAttachment{}, fmt.Sprintf(`metadata: {name: earlier},
		spec: {attacher: csi.kubevirt.io, nodeName: %s, source: {persistentVolumeName: %s}}`, nodes[0].Name, volume.Name))
	require.NoError(t, shoot.Create(t.Context(), attachment))
	attachment.Status.Attached = true
	require.NoError(t, shoot.Status().Update(t.Context(), attachment))
	s.attach(nodes[1].Name, "earlier")
	s.awaitAffinity(volume, corev1.LabelTopologyZone, nodes[1].Labels[corev1.LabelTopologyZone])
	require.Nil(t, get[corev1.PersistentVolume](t, shoot, "", shared.Name).Spec.NodeAffinity)
	require.NoError(t, shoot.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(first.Namespace)))
	require.NoError(t, shoot.Delete(t.Context(), attachment))
	s.deleteKeeping("pvc-data", "pvc-earlier")
}
