package cli_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

type result struct {
	code           int
	stdout, stderr string
}

func run(stdin string, args ...string) result {
	var stdout, stderr strings.Builder
	code := cli.Run(context.Background(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

func manifests(t require.TestingT, c fixture.Case) string {
	return fixture.YAML(t, c.Profile(t), c.Shoot(t))
}

func file(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "manifests.yaml")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func example(t require.TestingT, name string) string {
	content, err := os.ReadFile(filepath.Join("..", "..", "example", name))
	require.NoError(t, err)
	return string(content)
}

func TestExamplesAreValid(t *testing.T) {
	validated := run("", "validate", "-f", filepath.Join("..", "..", "example"))
	require.Equal(t, cli.ExitFine, validated.code, validated)
	require.Contains(t, validated.stdout, "No findings")
}

func TestWrongCalls(t *testing.T) {
	for message, args := range map[string][]string{
		`required flag(s) "filename"`:   {"validate"},
		"no such file":                  {"validate", "-f", "absent.yaml"},
		"must be text or json":          {"validate", "-f", "-", "-o", "xml"},
		"hold no Shoot":                 {"render", "-f", "-"},
		"RFC 1123":                      {"render", "-f", "-", "--provider-namespace", "a/b"},
		"only one of --from and --to":   {"plan", "--from", "-", "--to", "-"},
		"unknown command":               {"apply"},
		`--fail-on "rol" must be`:       {"plan", "--from", "a", "--to", "b", "--fail-on", "rol"},
		`"A" cannot be the name`:        {"tenant", "A"},
		`--grant "root" must be`:        {"tenant", "a", "--grant", "root"},
		`--quota "cpu" must be`:         {"tenant", "a", "--quota", "cpu"},
		"--delete and UIDs go together": {"orphans", "--garden-kubeconfig", "absent", "--delete"},
		"cannot read the kubeconfig":    {"machines", "--kubeconfig", "absent"},
		"no kubeconfig names a cluster": {"discover", "--kubeconfig", os.DevNull},
	} {
		called := run("", args...)
		assert.Equal(t, cli.ExitUsage, called.code, message)
		assert.Contains(t, called.stderr, message)
	}
	assert.Contains(t, run("", "version").stdout, "gardener-kubevirt v")
	assert.Contains(t, run("", "completion", "bash").stdout, "complete")
}

func TestFindingsNameFileLineObjectAndField(t *testing.T) {
	shoot := strings.Replace(example(t, "shoot.yaml"), "pageSize: 1Gi", "pageSize: 3Gi", 1)
	above, _, _ := strings.Cut(shoot, "pageSize")
	line := strings.Count(above, "\n") + 1
	path := file(t, shoot)
	const at = "spec.provider.workers[1].providerConfig.memory.hugepages.pageSize"

	text := run(example(t, "cloudprofile.yaml"), "validate", "-f", "-", "-f", path)
	require.Equal(t, cli.ExitFindings, text.code)
	require.Contains(t, text.stdout, fmt.Sprintf("%s:%d: Shoot garden-dev/demo: %s: Invalid value", path, line, at))

	require.JSONEq(t, fmt.Sprintf(`{"findings": [{"file": %q, "line": %d, "object": "Shoot garden-dev/demo", "field": %q,
		"message": "Invalid value: \"3Gi\": must divide the 8Gi that machine type \"standard-4\" reserves"}]}`, path, line, at),
		run(example(t, "cloudprofile.yaml"), "validate", "-f", "-", "-f", path, "-o", "json").stdout)
}

func TestSecretsAreCredentialsByKeyOrBinding(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: kubevirt, namespace: garden-dev}\n"
	require.Equal(t, cli.ExitFine, run(secret+"stringData: {password: a}", "validate", "-f", "-").code)
	require.Contains(t, run(secret+"stringData: {kubeconfig: a}", "validate", "-f", "-").stdout,
		"stringData.kubeconfig: Invalid value: not a kubeconfig")
	require.Contains(t, run(secret+"---\n"+example(t, "credentials.yaml"), "validate", "-f", "-").stdout,
		"data.kubeconfig: Required")
}

func TestRenderGivesEachZoneAVM(t *testing.T) {
	rendered := run(manifests(t, fixture.Case{
		Pool: "minimum: 3, zones: [north-a, north-b]", MorePools: []string{"name: spare, minimum: 0"},
	}), "render", "-f", "-")
	require.Equal(t, 4, strings.Count(rendered.stdout, "kind: VirtualMachine\n"), rendered.stderr)
	require.NotContains(t, rendered.stdout, bootdata.UserDataKey)
}
