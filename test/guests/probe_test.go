package guests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
)

func TestProbe(t *testing.T) {
	t.Parallel()
	shoot := shootOf(t, "probed", fixture.Case{Pool: image("ignition"), Networks: fixture.StaticNodeNetwork})
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(kubeconfig, tenant.Kubeconfig, 0o600))
	url := fmt.Sprintf("http://registry.%s:%d/v2/", guests.Domain, guests.RegistryPort)

	command := exec.CommandContext(t.Context(), land.Program("gardener-kubevirt"), "probe", "-f", example("cloudprofile.yaml"),
		"-f", "-", "--kubeconfig", kubeconfig, "--url", url, "--guest-timeout", patience.String())
	command.Stdin = strings.NewReader(fixture.YAML(t, shoot))
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Regexp(t, `address +passed +\S+ +10\.244\.20\.\d+ on network infra/storage`, string(output))
	require.Regexp(t, `DNS +passed +\S+ +registry\.landscape\.test is 198\.18\.0\.1`, string(output))
	require.Regexp(t, `URL +passed +\S+ +\S+ answers with \d{3}`, string(output))
}
