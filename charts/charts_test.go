package charts_test

import (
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

func TestNoImageIsLatest(t *testing.T) {
	vector, err := charts.ImageVector()
	require.NoError(t, err)
	for _, image := range vector {
		assert.Regexp(t, `^(v\d+\.\d+\.\d+|unpublished)$`, *image.Tag, image.Name)
	}
}

func TestOurImagesAreNamed(t *testing.T) {
	manifests, err := render(t, "images: {extension: example.com/a:v2, cloudController: example.com/b:v3, csiDriver: example.com/c:v4}")
	require.NoError(t, err)
	require.Contains(t, manifests, `name: cloud-controller-manager-kubevirt\n  ref: example.com/b:v3\n- name: csi-driver-kubevirt\n  ref: example.com/c:v4"`)
	_, err = render(t, "images: {extension: example.com/gardener-extension-provider-kubevirt:v2}")
	require.ErrorContains(t, err, "set images.cloudController")
	_, err = render(t, "images: {extension: example.com/a:v2, cloudController: example.com/b:v3}")
	require.ErrorContains(t, err, "set images.csiDriver")
}
