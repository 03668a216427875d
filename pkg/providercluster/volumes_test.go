package providercluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The records are as this version stores them. None may be edited.
func TestStoredVolumeRecords(t *testing.T) {
	for record, isDisposable := range map[string]bool{
		`{"policy":"Delete","claim":{"namespace":"shop","name":"data"},"spec":{"capacity":{"storage":"1Gi"}}}`: true,
		`{"policy":"Delete","spared":true}`:   false,
		`{"policy":"Delete","released":true}`: false,
		`{"policy":"Retain"}`:                 false,
		`{"policy":"Delete","spared":"yes"}`:  false,
		`{"policy":"Delete"`:                  false,
		``:                                    false,
		`{"policy":"Delete","spec":{"capacity":{"storage":"1e999999999"}}}`: false,
	} {
		volume := &metav1.ObjectMeta{Annotations: map[string]string{"kubevirt.provider.extensions.gardener.cloud/volume": record}}
		assert.Equal(t, isDisposable, RecordOf(volume).IsDisposable(), record)
	}
}
