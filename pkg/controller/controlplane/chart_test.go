package controlplane

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAChartFailsWhereItCannotServe(t *testing.T) {
	chart := objectChart{name: "seed"}
	require.ErrorIs(t, chart.Apply(t.Context(), nil, "", nil, "", "", nil), errors.ErrUnsupported)
	require.ErrorIs(t, chart.Delete(t.Context(), nil, ""), errors.ErrUnsupported)
	_, _, err := chart.Render(nil, "", nil, "", "", nil)
	require.ErrorContains(t, err, "no input")
}
