package actuation

import (
	"slices"
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

func TestADeletionThatKeepsFailingCanBeForced(t *testing.T) {
	unreachable := errorclass.Errorf(errorclass.Transient, "connection refused")
	for since, forcible := range map[time.Duration]bool{time.Minute: false, time.Hour: true} {
		err := WithDeletionCodes(unreachable, &metav1.ObjectMeta{DeletionTimestamp: new(metav1.NewTime(time.Now().Add(-since)))})
		errorCodes := v1beta1helper.ExtractErrorCodes(err)
		require.Equal(t, forcible, slices.Contains(errorCodes, gardencorev1beta1.ErrorCleanupClusterResources), since)
		require.False(t, v1beta1helper.HasNonRetryableErrorCode(gardencorev1beta1.LastError{Codes: errorCodes}))
	}
}
