package main

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	goruntime "runtime"
	"strings"
	"testing"

	gardencorev1 "github.com/gardener/gardener/pkg/apis/core/v1"
	imagevectorutils "github.com/gardener/gardener/pkg/utils/imagevector"
	"github.com/gardener/gardener/pkg/utils/oci"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/registry"
	registryv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/charts"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
)

func TestMakePush(t *testing.T) {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	host, dist := server.Listener.Addr().String(), t.TempDir()
	base, err := mutate.ConfigFile(empty.Image, &registryv1.ConfigFile{OS: "linux", Architecture: goruntime.GOARCH})
	require.NoError(t, err)
	require.NoError(t, crane.Push(base, host+"/base"))

	upstream := pushUpstreamImages(t, host)
	output, err := exec.CommandContext(t.Context(), "make", "-C", "../..", "push", "MIRROR=true",
		"REGISTRY="+host+"/gardener", "BASE_IMAGE="+host+"/base", "CSI_BASE_IMAGE="+host+"/base", "CSI_PLATFORMS=linux/"+goruntime.GOARCH,
		"PLATFORMS=linux/"+goruntime.GOARCH, "DIST="+dist).CombinedOutput()
	require.NoError(t, err, string(output))
	written, err := os.ReadFile(filepath.Join(dist, "extension.yaml"))
	require.NoError(t, err)
	require.NotContains(t, string(written), exampleRegistry)

	var pulledCharts, ranImages int
	for _, reference := range regexp.MustCompile(regexp.QuoteMeta(host)+`\S+`).FindAllString(string(written), -1) {
		if strings.Contains(reference, "/charts/") {
			archive, err := oci.NewHelmRegistry(nil).Pull(t.Context(), &gardencorev1.OCIRepository{Ref: &reference})
			require.NoError(t, err)
			rendered, err := landscape.Renderer.RenderArchive(archive, "release", "namespace", map[string]any{})
			require.NoError(t, err)
			require.Contains(t, string(rendered.Manifest()), "RoleBinding")
			pulledCharts++
		} else if _, digest, _ := strings.Cut(reference, "@"); upstream.Has(digest) {
			_, err := crane.Pull(reference)
			require.NoError(t, err)
			require.True(t, strings.HasPrefix(reference, host+"/gardener/csi-"), reference)
			upstream.Delete(digest)
		} else {
			requireRuns(t, reference)
			ranImages++
		}
	}
	require.Empty(t, upstream, "not mirrored")
	programs, err := filepath.Glob("../../cmd/*-*-kubevirt") // all but the command line
	require.NoError(t, err)
	embedded, err := charts.FS.ReadDir(".")
	require.NoError(t, err)
	require.Equal(t, []int{len(embedded), len(programs)}, []int{pulledCharts, ranImages})
}

// requireRuns takes the entry point out of an image, and runs it.
func requireRuns(t *testing.T, reference string) {
	image, err := crane.Pull(reference)
	require.NoError(t, err)
	config, err := image.ConfigFile()
	require.NoError(t, err)
	require.Equal(t, "65532:65532", config.Config.User)

	files := mutate.Extract(image)
	defer files.Close()
	archive := tar.NewReader(files)
	for header := new(tar.Header); strings.TrimLeft(header.Name, "/") != strings.TrimLeft(config.Config.Entrypoint[0], "/"); {
		header, err = archive.Next()
		require.NoError(t, err)
	}
	binary, err := io.ReadAll(archive)
	require.NoError(t, err)
	program, err := elf.NewFile(bytes.NewReader(binary))
	require.NoError(t, err)
	require.Nil(t, program.Section(".interp"), "it must be static")

	path := filepath.Join(t.TempDir(), "program")
	require.NoError(t, os.WriteFile(path, binary, 0o700))
	output, err := exec.CommandContext(t.Context(), path, "--version").CombinedOutput()
	require.NoError(t, err, string(output))
	require.Contains(t, string(output), filepath.Base(config.Config.Entrypoint[0])+" version v")
}

// pushUpstreamImages has an image in the registry stand for each upstream one, and returns their digests.
func pushUpstreamImages(t *testing.T, host string) sets.Set[string] {
	vector, err := charts.ImageVector()
	require.NoError(t, err)
	digests := sets.New[string]()
	for i, entry := range vector {
		if !strings.HasPrefix(*entry.Repository, exampleRegistry) {
			image, err := random.Image(100, 1)
			require.NoError(t, err)
			entry.Repository = new(fmt.Sprint(host, "/upstream/", i))
			require.NoError(t, crane.Push(image, entry.ToImage(nil).String()))
			digest, err := image.Digest()
			require.NoError(t, err)
			digests.Insert(digest.String())
		}
	}
	overwrite, err := yaml.Marshal(map[string]imagevectorutils.ImageVector{"images": vector})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "images.yaml")
	require.NoError(t, os.WriteFile(path, overwrite, 0o600))
	t.Setenv(imagevectorutils.OverrideEnv, path)
	return digests
}
