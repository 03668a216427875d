package cli_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestCostlyFilesAreRefused(t *testing.T) {
	profile, shoot := example(t, "cloudprofile.yaml"), example(t, "shoot.yaml")
	for message, input := range map[string]string{
		`:2: mapping key "k" already defined at line 1`: strings.Repeat("k: 1\n", 5000),
		"excessive aliasing": "a: &a " + strings.Repeat("x",
			1<<20) + "\nb: [" + strings.Repeat("*a, ", 4000) + "]",
		"nested more than 200 levels": "a: &a [*a]",
		"Lists are nested more than 10": strings.Repeat(`{"kind": "List", "items": [`,
			4000) + strings.Repeat("]}", 4000),
		"spec.machineTypes[0].memory: Invalid value: is a number that is out of range": regexp.MustCompile(`memory: \w+`).
			ReplaceAllString(profile, `memory: "1e-999999999"`),
		"volume.size: Invalid value": profile + "---\n" + strings.Replace(shoot, "size: 40Gi", `size: "1e999999999"`, 1),
	} {
		validated := run(input, "validate", "-f", "-")
		assert.NotEqual(t, cli.ExitFine, validated.code, message)
		assert.Contains(t, validated.stdout+validated.stderr, message)
	}

	hashed := strings.Replace(shoot, "metadata:\n", "metadata:\n  labels: {commit: \"1e2345678901\"}\n", 1)
	assert.Equal(t, cli.ExitFine, run(profile+"---\n"+hashed, "validate", "-f", "-").code, "text that looks like a number")
}

func TestFindingsEscapeControlCharacters(t *testing.T) {
	shoot := strings.Replace(example(t, "shoot.yaml"), "minimum: 2", `"a\nforged.yaml:1: \e[2J": 2`, 1)
	validated := run(example(t, "cloudprofile.yaml")+"---\n"+shoot, "validate", "-f", "-")
	require.Contains(t, validated.stdout, `workers[0].a\nforged.yaml:1: \x1b[2J: Forbidden`)
	require.NotContains(t, validated.stdout, "\x1b")
}

func FuzzValidateFiles(f *testing.F) {
	profile := example(f, "cloudprofile.yaml")
	for _, seed := range []string{
		profile + "---\n" + example(f, "shoot.yaml"), profile, "a: &a [*a]", "a: &a {k: 1}\nb: {<<: [*a, *a]}",
		`{"kind": "List", "items": [{"apiVersion": "v1", "kind": "Secret", "stringData": {"kubeconfig": "a: &a 1\nb: *a"}}]}`,
		strings.Replace(profile, `cpu: "`, `cpu: "1e99999999`, 1),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		defer fixture.BoundTime()()
		validated := run(input, "validate", "-f", "-")
		require.Equal(t, validated.code == cli.ExitUsage, strings.HasPrefix(validated.stderr, "error: "), validated)
		require.False(t, strings.ContainsFunc(validated.stdout+validated.stderr, func(character rune) bool {
			return character != '\n' && unicode.IsControl(character)
		}), validated)
	})
}
