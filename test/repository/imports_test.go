package repository

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProgramsOfEachShootStaySmall(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-deps",
		"./cmd/cloud-controller-manager-kubevirt", "./cmd/machine-controller-manager-provider-kubevirt", "./cmd/csi-driver-kubevirt")
	list.Dir = root
	output, err := list.Output()
	require.NoError(t, err)
	require.Contains(t, string(output), "/pkg/machinedriver\n")
	for path := range strings.FieldsSeq(string(output)) {
		// All but Gardener's API types lead to the AWS SDK, VictoriaMetrics and Alertmanager.
		if rest, isGardeners := strings.CutPrefix(path, "github.com/gardener/gardener/"); isGardeners {
			assert.True(t, strings.HasPrefix(rest, "pkg/apis/"), path)
		}
		assert.NotContains(t, path, "cel-go", "that comes with k8s.io/apiserver, and doubles a program's size")
	}
}
