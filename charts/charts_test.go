package charts_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gardener/gardener/pkg/chartrenderer"
	imagevectorutils "github.com/gardener/gardener/pkg/utils/imagevector"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/charts"
	desiredcontrolplane "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/controlplane"
)

func render(t *testing.T, valuesYAML string) (string, error) {
	var values map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(valuesYAML), &values))
	rendered, err := chartrenderer.NewWithServerVersion(&version.Info{}).RenderEmbeddedFS(charts.FS,
		charts.Extension, "release", "namespace", values)
	if err != nil {
		return "", err
	}
	return string(rendered.Manifest()), nil
}

func TestValues(t *testing.T) {
	manifests, err := render(t,
		"gardener: {version: v1.155.2, clusterTypes: {selfHostedShootCluster: true}, shoot: {name: root}}\nusablePorts: [1, 2]")
	require.NoError(t, err)
	require.Contains(t, manifests, "--self-hosted-shoot-cluster=true")

	for values, problem := range map[string]string{
		"replicas: 2":                          "replicas",
		"config: {etcd: {storage: {size: 1}}}": "size",
		"imageVectorOverwrite: '- name: a'":    "imageVectorOverwrite must be YAML with a list named images",
	} {
		_, err := render(t, values)
		assert.ErrorContains(t, err, problem)
	}
}

func TestEveryShootVersionHasItsImages(t *testing.T) {
	vector, err := charts.ImageVector()
	require.NoError(t, err)
	for shootVersion, provisioner := range map[string]string{"1.33.5": "v5.3.0", "1.34.0": "v6.3.0", "1.37.1": "v6.3.0"} {
		images, err := imagevectorutils.FindImages(vector,
			desiredcontrolplane.AllImages(), imagevectorutils.TargetVersion(shootVersion))
		require.NoError(t, err)
		require.Equal(t, provisioner, *images["csi-provisioner"].Tag)
	}
}

func TestAnOverwriteOfTheCSIDriverWins(t *testing.T) {
	for architectures, expected := range map[string][2]string{
		"null":           {"example.com/csi:own", "example.com/csi:own"},
		"[amd64, arm64]": {"example.com/csi:own", "example.com/csi:own"},
		"[amd64]":        {"example.com/csi:own", ""},
		"[arm64]":        {"quay.io/kubevirt/kubevirt-csi-driver:latest", "example.com/csi:own"},
	} {
		path := filepath.Join(t.TempDir(), "images.yaml")
		require.NoError(t, os.WriteFile(path,
			[]byte("images: [{name: csi-driver, repository: example.com/csi, tag: own, architectures: "+architectures+"}]"),
			0o600))
		t.Setenv(imagevectorutils.OverrideEnv, path)
		vector, err := charts.ImageVector()
		require.NoError(t, err)
		var found [2]string
		for i, architecture := range []string{"amd64", "arm64"} {
			if image, err := vector.FindImage("csi-driver", imagevectorutils.Architecture(architecture)); err == nil {
				found[i] = image.String()
			}
		}
		assert.Equal(t, expected, found, architectures)
	}
}

func TestTheCloudControllersImageIsNamed(t *testing.T) {
	manifests, err := render(t, "images: {extension: example.com/a:v2, cloudController: example.com/b:v3}")
	require.NoError(t, err)
	require.Contains(t, manifests, `name: cloud-controller-manager-kubevirt\n  ref: example.com/b:v3"`)
	_, err = render(t, "images: {extension: example.com/gardener-extension-provider-kubevirt:v2}")
	require.ErrorContains(t, err, "set images.cloudController")
}
