package volumepolicy

import (
	"fmt"
	"slices"
	"testing"

	snapshotv1 "github.com/kubernetes-csi/external-snapshotter/client/v8/apis/volumesnapshot/v1"
	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func labelled(t *testing.T, labels string) []metav1.PartialObjectMetadata {
	return []metav1.PartialObjectMetadata{
		fixture.Patch(t, metav1.PartialObjectMetadata{}, "metadata: {namespace: shop, name: data, labels: {"+labels+"}}"),
	}
}

func TestOnlyWhatGardenerWouldDeleteIsDisposable(t *testing.T) {
	for name, c := range map[string]struct {
		policies     []string
		labels       string
		isDisposable bool
	}{
		"Delete":                   {policies: []string{"Delete"}, isDisposable: true},
		"Retain":                   {policies: []string{"Retain"}},
		"no cleanup":               {policies: []string{"Delete"}, labels: `shoot.gardener.cloud/no-cleanup: "true"`},
		"cleanup after all":        {policies: []string{"Delete"}, labels: `shoot.gardener.cloud/no-cleanup: "false"`, isDisposable: true},
		"a system component":       {policies: []string{"Delete"}, labels: "gardener.cloud/role: system-component"},
		"named twice":              {policies: []string{"Delete", "Retain"}},
		"named twice, in reverse":  {policies: []string{"Retain", "Delete"}},
		"the shoot has no such PV": {},
	} {
		var volumes []corev1.PersistentVolume
		var contents []snapshotv1.VolumeSnapshotContent
		for i, policy := range c.policies {
			volumes = append(volumes, fixture.Patch(t, corev1.PersistentVolume{}, fmt.Sprintf(`metadata: {name: v%d}, spec: {
				persistentVolumeReclaimPolicy: %s, csi: {driver: csi.kubevirt.io, volumeHandle: it}, claimRef: {namespace: shop, name: data}}`, i, policy)))
			contents = append(contents, fixture.Patch(t, snapshotv1.VolumeSnapshotContent{}, fmt.Sprintf(`metadata: {name: v%d}, spec: {
				deletionPolicy: %s, driver: csi.kubevirt.io, volumeSnapshotRef: {namespace: shop, name: data}}, status: {snapshotHandle: it}`, i, policy)))
		}
		assert.Equal(t, c.isDisposable, diskRecords(volumes, labelled(t, c.labels))["it"].IsDisposable(), name)
		for i := range contents {
			assert.Equal(t, !slices.Contains(c.policies, "Retain"), snapshotRecords(contents, labelled(t, c.labels))["it"].IsDisposable(), name)
			contents[i].Labels = labelled(t, c.labels)[0].Labels
		}
		assert.Equal(t, c.isDisposable, snapshotRecords(contents, labelled(t, c.labels))["it"].IsDisposable(), name)
	}
}
