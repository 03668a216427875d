package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	textunicode "golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
)

func TestFilesAsUsersSaveThem(t *testing.T) {
	profile, shoot := example(t, "cloudprofile.yaml"), example(t, "shoot.yaml")
	clean := profile + "---\n" + shoot
	asJSON := func(document string) string {
		data, err := yaml.YAMLToJSON([]byte(document))
		require.NoError(t, err)
		var indented bytes.Buffer
		require.NoError(t, json.Indent(&indented, data, "", "\t"))
		return strings.ReplaceAll(indented.String(), "/", `\/`)
	}
	utf16, err := textunicode.UTF16(textunicode.LittleEndian, textunicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	anchored := strings.Replace(shoot, "volume: {type: standard, size: 40Gi}", "volume: &root {type: fast, size: 40Gi}", 1)
	anchored = strings.Replace(anchored, "volume: {type: standard, size: 40Gi}", "volume: {<<: *root, type: standard}", 1)
	fromServer := strings.Replace(shoot, "metadata:\n",
		"metadata:\n  creationTimestamp: 2026-01-02T03:04:05Z\n  resourceVersion: \"7\"\n  managedFields: []\n", 1) +
		"status: {gardener: {id: a, name: b, version: c}, hibernated: false, technicalID: shoot--dev--demo, " +
		"fromANewerGardener: 1}\n"

	expected := run(clean, "render", "-f", "-")
	require.Equal(t, cli.ExitFine, expected.code, expected.stderr)
	for name, variant := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          utf16,
		"empty documents": "---\n# nothing\n---\n" + shoot + "--- # next\n\n---\n" + profile + "---\n...\n",
		"other kinds": clean +
			"---\n{apiVersion: v1, kind: ConfigMap, data: {1: 2026-01-01}}\n---\n[a, list]\n---\nvalues: only\n",
		"the same twice":    clean + "---\n" + profile,
		"yes for true":      strings.Replace(clean, "default: true", "default: yes", 1),
		"anchors":           profile + "---\n" + strings.Replace(anchored, "&root {type: fast,", "&root {type: standard,", 1),
		"JSON":              asJSON(profile) + "\n" + asJSON(shoot),
		"a List":            `{"apiVersion": "v1", "kind": "List", "items": [` + asJSON(shoot) + "," + asJSON(profile) + "]}",
		"as kubectl prints": profile + "---\n" + fromServer,
	} {
		assert.Equal(t, expected, run(variant, "render", "-f", "-"), name)
	}
}

func TestAmbiguousFilesAreNamed(t *testing.T) {
	profile, shoot := example(t, "cloudprofile.yaml"), example(t, "shoot.yaml")
	edited := func(old, replacement string) string {
		return strings.Replace(shoot, old, replacement, 1) + "---\n" + profile
	}
	bomb := "a0: &a0 [x]\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct {
		input, message string
		code           int
	}{
		{
			edited("  region: north\n", "  region: north\n  region: south\n"),
			`:10: mapping key "region" already defined at line 9`, cli.ExitUsage,
		},
		{edited("  region: north\n", "\tregion: north\n"), "(standard input):8: found a tab", cli.ExitUsage},
		{edited("region: north", "region: {{ region }}"), ":9: a key must be text", cli.ExitUsage},
		{bomb, "excessive aliasing", cli.ExitUsage},
		{
			edited("version: 1.34.3", "version: 1.34"),
			":10: Shoot garden-dev/demo: spec.kubernetes.version: Invalid value: must be text, but is an unquoted number",
			cli.ExitFindings,
		},
		{
			strings.Replace(profile, "- version: 24.4.1", "- version: 24.4", 1),
			"providerConfig.machineImages[0].versions[0].version: Invalid value: must be text, but is an unquoted number",
			cli.ExitFindings,
		},
		{edited("minimum: 2", "minimun: 2"), "spec.provider.workers[0].minimun: Forbidden: unknown field", cli.ExitFindings},
		{edited("name: demo", "name: Démo"), `metadata.name: Invalid value: "Démo"`, cli.ExitFindings},
		{edited("name: demo", `name: ""`), `metadata.name: Invalid value: ""`, cli.ExitFindings},
		{edited("kind: Shoot", "kind: shoot"), `kind: Unsupported value: "shoot"`, cli.ExitFindings},
		{edited("kind: Shoot", "kind: Shot"), `kind: Invalid value: "Shot": is no kind of core.gardener.cloud/v1beta1`, cli.ExitFindings},
		{shoot, `"kubevirt": this profile is not among the manifests`, cli.ExitFindings},
		{edited("maximum: 4", "maximum: 5") + "---\n" + shoot, "is defined differently at (standard input):1", cli.ExitFindings},
	} {
		validated := run(c.input, "validate", "-f", "-")
		assert.Equal(t, c.code, validated.code, c.message)
		assert.Contains(t, validated.stdout+validated.stderr, c.message)
	}
}

// BenchmarkValidate runs in one process, whose peak memory it reports.
func BenchmarkValidate(b *testing.B) {
	for _, shoots := range []int{1000, 10000} {
		var input strings.Builder
		input.WriteString(example(b, "cloudprofile.yaml"))
		shoot := example(b, "shoot.yaml")
		for i := range shoots {
			input.WriteString("---\n" + strings.Replace(shoot, "name: demo", fmt.Sprint("name: s", i), 1))
		}
		b.Run(fmt.Sprint(shoots, " shoots"), func(b *testing.B) {
			for b.Loop() {
				require.Contains(b, run(input.String(), "validate", "-f", "-").stdout, fmt.Sprint("validated: ", shoots+1))
			}
			var usage syscall.Rusage
			require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
			b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MiB")
		})
	}
}
