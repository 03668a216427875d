package errorclass_test

import (
	"errors"
	"fmt"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

func TestClassesSurviveWrappingAndMCM(t *testing.T) {
	err := fmt.Errorf("outer: %w", errorclass.Errorf(errorclass.Unauthorized, "inner"))
	require.Equal(t, []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorInfraUnauthorized}, errorclass.Of(err).GardenerCodes())
	require.Equal(t, errorclass.Unauthorized, errorclass.OfMachineCode(errorclass.Of(err).MachineCode().String()))
	require.Empty(t, errorclass.Of(errors.New("plain")).GardenerCodes())
}
