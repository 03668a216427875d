package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// check and probe would need a kubeconfig next, so they connect to nothing.
func TestEveryCommandGivesTheGardensVerdict(t *testing.T) {
	const huge = `{memoryAvailable: "1e999999999"}`
	namespaced := func(spec string) string {
		return manifests(t, fixture.Case{}) + `---
{apiVersion: core.gardener.cloud/v1beta1, kind: NamespacedCloudProfile, metadata: {name: own, namespace: garden-dev},
 spec: {parent: {kind: CloudProfile, name: test}, ` + spec + "}}"
	}
	before := file(t, manifests(t, fixture.Case{}))
	for finding, input := range map[string]string{
		"spec.kubernetes.kubelet.evictionHard.memoryAvailable: Invalid value: is a number that is out of range": manifests(t,
			fixture.Case{Spec: "kubernetes: {kubelet: {evictionHard: " + huge + "}}"}),
		"workers[0].kubernetes.kubelet.evictionSoft.memoryAvailable": manifests(t,
			fixture.Case{Pool: "kubernetes: {kubelet: {evictionSoft: " + huge + "}}"}),
		"workers[0].maximum": manifests(t, fixture.Case{Pool: "minimum: 3, maximum: 2"}),
		"spec.machineTypes[0].memory: Invalid value: \"16M\": must be at least 256Mi": manifests(t, fixture.Case{
			ProfileSpec: `machineTypes: [{name: standard, cpu: "4", gpu: "0", memory: "16000000"}]`, ProfileConfig: "machineTypes: []",
		}),
		"'1.34.9' does not exist in parent": namespaced(`kubernetes: {versions: [{version: 1.34.9, expirationDate: "2999-01-01T00:00:00Z"}]}`),
		"does not set expiration date":      namespaced("kubernetes: {versions: [{version: 1.34.3}]}"),
	} {
		for _, args := range [][]string{
			{"validate", "-f", "-"}, {"render", "-f", "-"}, {"check", "-f", "-"}, {"probe", "-f", "-"}, {"plan", "--from", before, "--to", "-"},
		} {
			called := run(input, args...)
			assert.Equal(t, cli.ExitFindings, called.code, "%s: %s", args[0], finding)
			assert.Contains(t, called.stdout+called.stderr, finding, args[0])
		}
	}
}

func TestEveryCommandAppliesTheDefaults(t *testing.T) {
	const podRange = "podNetwork: {cidr: 10.244.0.0/16}"
	explicit, input := manifests(t, fixture.Case{ProfileConfig: podRange}),
		manifests(t, fixture.Case{ProfileConfig: podRange, Spec: "networking: {nodes: null}"})
	for _, args := range [][]string{{"validate", "-f", "-"}, {"render", "-f", "-"}, {"plan", "--from", file(t, explicit), "--to", "-"}} {
		called := run(input, args...)
		assert.Equal(t, cli.ExitFine, called.code, called)
		assert.Equal(t, run(explicit, args...), called)
	}
}

func TestAKubeconfigWithAnotherUseIsNoCredentials(t *testing.T) {
	const secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: other, namespace: garden-dev}, stringData: {kubeconfig: a}}\n"
	binding := func(providerType, secret string) string {
		return manifests(t, fixture.Case{}) + `---
{apiVersion: security.gardener.cloud/v1alpha1, kind: CredentialsBinding, metadata: {name: a, namespace: garden-dev},
 provider: {type: ` + providerType + "}, credentialsRef: {apiVersion: v1, kind: Secret, name: " + secret + "}}\n"
	}
	for name, input := range map[string]string{
		"an authorizer's": manifests(t, fixture.Case{Spec: `kubernetes: {kubeAPIServer: {structuredAuthorization:
			{configMapName: a, kubeconfigs: [{authorizerName: a, secretName: other}]}}}`}),
		"an admission plugin's": manifests(t, fixture.Case{
			Spec: "kubernetes: {kubeAPIServer: {admissionPlugins: [{name: ImagePolicyWebhook, kubeconfigSecretName: other}]}}",
		}),
		"an extension's":       manifests(t, fixture.Case{Spec: "resources: [{name: a, resourceRef: {apiVersion: v1, kind: Secret, name: other}}]"}),
		"another provider's":   binding("ironcore", "other"),
		"beside the bound one": binding("kubevirt", "bound"),
	} {
		validated := run(input+secret, "validate", "-f", "-")
		assert.Equal(t, cli.ExitFine, validated.code, "%s: %v", name, validated)
	}
	labelled := strings.Replace(secret, "name: other", `name: other, labels: {provider.shoot.gardener.cloud/kubevirt: "true"}`, 1)
	assert.Contains(t, run(binding("kubevirt", "bound")+labelled, "validate", "-f", "-").stdout, "not a kubeconfig")
}

func TestFilesThatAreNoManifestsAreSkippedWithANote(t *testing.T) {
	skipped := map[string]string{
		"chart/Chart.yaml":           "apiVersion: v2\nname: chart\nversion: 1.0.0",
		"chart/values.yaml":          "replicas: 1",
		"chart/templates/shoot.yaml": "apiVersion: core.gardener.cloud/v1beta1\nkind: Shoot\nmetadata: {name: {{ .Values.name }}}",
		"old-chart/Chart.yaml":       "apiVersion: v1\nname: chart",
		"tsconfig.json":              "{\n\t// a comment: with a colon\n\t\"strict\": true\n}",
	}
	folder, files := t.TempDir(), fstest.MapFS{"chart/shoot.yaml": {Data: []byte(manifests(t, fixture.Case{}))}}
	for name, content := range skipped {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	require.NoError(t, os.CopyFS(folder, files))
	validated := run("", "validate", "-f", folder)
	require.Equal(t, "No findings; objects validated: 2\n", validated.stdout, validated.stderr)
	for name := range skipped {
		assert.Contains(t, validated.stderr, filepath.Join(folder, name)+": skipped, as it")
	}

	for content, message := range map[string]string{
		"apiVersion: core.gardener.cloud/v1beta1\nkind: Shoot\n\tspec: {}": "found a tab",
		"apiVersion: core.gardener.cloud/v1beta1\nKind : \nspec: {}":       "an apiVersion but no kind",
		"apiVersion: v1\nmetadata: {name: a}":                              "an apiVersion but no kind",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, "broken.yaml"), []byte(content), 0o600))
		validated := run("", "validate", "-f", folder)
		assert.Equal(t, cli.ExitUsage, validated.code, "a broken manifest is not skipped")
		assert.Contains(t, validated.stderr, message)
	}
}
