package worker

import (
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

func TestOnlyAnErrorFromBeforeTheRequestIsDropped(t *testing.T) {
	requested := time.Date(2026, 1, 2, 3, 4, 5, 6e8, time.UTC)
	for sinceRequest, stays := range map[time.Duration]bool{-time.Minute: false, 100 * time.Millisecond: true, time.Minute: true} {
		worker := &extensionsv1alpha1.Worker{ObjectMeta: metav1.ObjectMeta{
			Name: "a", Annotations: map[string]string{v1beta1constants.GardenerTimestamp: requested.Format(time.RFC3339Nano)},
		}}
		worker.Status.LastError = &gardencorev1beta1.LastError{LastUpdateTime: &metav1.Time{Time: requested.Add(sinceRequest)}}
		seed := fake.NewClientBuilder().WithScheme(gardenerkubernetes.SeedScheme).WithObjects(worker).WithStatusSubresource(worker).Build()
		key := client.ObjectKeyFromObject(worker)
		require.NoError(t, seed.Get(t.Context(), key, worker))

		require.NoError(t, (&actuator{seedClient: seed}).dropEarlierError(t.Context(), worker))
		stored := &extensionsv1alpha1.Worker{}
		require.NoError(t, seed.Get(t.Context(), key, stored))
		require.Equal(t, stays, stored.Status.LastError != nil, sinceRequest)
	}
}
