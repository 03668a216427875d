package guests

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	registryv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	registrytypes "github.com/google/go-containerregistry/pkg/v1/types"
	componentversion "k8s.io/component-base/version"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// The images that the registry serves beside Gardener's hyperkube. It goes by the last part of a name alone, and has one version of each.
const (
	NodeAgentImage = "images.example.com/gardener-node-agent"
	// BusyboxImage sleeps unless it is given a command, so it also serves as a pod's sandbox.
	BusyboxImage = "images.example.com/busybox"
	// ImageTag is the tag of both.
	ImageTag = "v1"
)

const nodeAgent = "gardener-node-agent"

// KubeProxyURL is where a guest finds that program.
var KubeProxyURL = fmt.Sprintf("http://%s:%d/kube-proxy", registryName, RegistryPort)

var (
	repositoryPrefix = regexp.MustCompile(`^/v2/.*/([^/]+/(manifests|blobs)/[^/]+)$`)
	manifestTag      = regexp.MustCompile(`/manifests/[^/:]+$`)
)

func (g *Gateway) startRegistry(ctx context.Context, busybox string) error {
	kubelet, err := local.NodeProgram(ctx, "kubelet")
	if err != nil {
		return err
	}
	// The agent's config file is named for the version of the gardenlet that writes it, which may be this process. The
	// default version has a $ in it, which would not survive the user data.
	if err := componentversion.SetDynamicVersion(local.GardenerVersion); err != nil {
		return err
	}

	images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/kube-proxy" {
			http.ServeFile(writer, request, filepath.Join(filepath.Dir(kubelet), "kube-proxy"))
			return
		}
		request.URL.Path = manifestTag.ReplaceAllString(repositoryPrefix.ReplaceAllString(request.URL.Path, "/v2/$1"), "/manifests/"+ImageTag)
		images.ServeHTTP(writer, request)
	}))
	g.runner.Defer(server.Close)
	g.registry = server.Listener.Addr().String()
	return errors.Join(
		g.push(ctx, image{name: nodeAgent, program: g.runner.Program(nodeAgent)}),
		g.push(ctx, image{name: "hyperkube", program: kubelet}),
		g.push(ctx, image{name: "busybox", program: busybox, args: []string{"sleep", "infinity"}}),
		g.expose(RegistryPort, g.registry),
	)
}

// image is one program, alone or on the files of a tar archive.
type image struct {
	name, program string
	args          []string
	base          []byte
}

// push compresses nothing, as unpacking is slow in software emulation.
func (g *Gateway) push(ctx context.Context, wanted image) error {
	program := wanted.program
	content, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	var layer bytes.Buffer
	archive, file := tar.NewWriter(&layer), filepath.Base(program)
	if err := archive.WriteHeader(&tar.Header{Name: file, Mode: 0o755, Size: int64(len(content))}); err != nil {
		return err
	}
	if _, err := archive.Write(content); errors.Join(err, archive.Close()) != nil {
		return fmt.Errorf("cannot pack %s: %w", program, err)
	}

	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, registrytypes.OCIManifestSchema1), registrytypes.OCIConfigJSON)
	built, err := mutate.ConfigFile(base, &registryv1.ConfigFile{
		OS: "linux", Architecture: "amd64", RootFS: registryv1.RootFS{Type: "layers"},
		Config: registryv1.Config{Entrypoint: []string{"/" + file}, Cmd: wanted.args},
	})
	if err != nil {
		return err
	}
	for _, files := range [][]byte{wanted.base, layer.Bytes()} {
		if files == nil {
			continue
		}
		if built, err = mutate.AppendLayers(built, static.NewLayer(files, registrytypes.OCIUncompressedLayer)); err != nil {
			return err
		}
	}
	tag, err := name.NewTag(g.registry + "/" + wanted.name + ":" + ImageTag)
	if err != nil {
		return err
	}
	return remote.Write(tag, built, remote.WithContext(ctx))
}
