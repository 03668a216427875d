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

// The images that the registry serves beside Gardener's hyperkube. It goes by the last part of a name alone.
const (
	NodeAgentImage = "images.example.com/gardener-node-agent"
	// BusyboxImage sleeps unless it is given a command, so it also serves as a pod's sandbox.
	BusyboxImage = "images.example.com/busybox"
	// ImageTag is the tag of both.
	ImageTag = "v1"
)

const nodeAgent = "gardener-node-agent"

var repositoryPrefix = regexp.MustCompile(`^/v2/.*/([^/]+/(manifests|blobs)/[^/]+)$`)

func (g *Gateway) startRegistry(ctx context.Context, busybox string) error {
	kubelet, err := local.Kubelet(ctx)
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
		request.URL.Path = repositoryPrefix.ReplaceAllString(request.URL.Path, "/v2/$1")
		images.ServeHTTP(writer, request)
	}))
	g.runner.Defer(server.Close)
	address := server.Listener.Addr().String()
	return errors.Join(
		push(ctx, address+"/gardener-node-agent:"+ImageTag, g.runner.Program(nodeAgent)),
		push(ctx, address+"/hyperkube:v"+local.KubernetesVersion, kubelet),
		push(ctx, address+"/busybox:"+ImageTag, busybox, "sleep", "infinity"),
		g.expose(RegistryPort, address),
	)
}

// push makes an image of one program. It is not compressed, as unpacking is slow in software emulation.
func push(ctx context.Context, reference, program string, args ...string) error {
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
	image, err := mutate.ConfigFile(base, &registryv1.ConfigFile{
		OS: "linux", Architecture: "amd64", RootFS: registryv1.RootFS{Type: "layers"},
		Config: registryv1.Config{Entrypoint: []string{"/" + file}, Cmd: args},
	})
	if err != nil {
		return err
	}
	if image, err = mutate.AppendLayers(image, static.NewLayer(layer.Bytes(), registrytypes.OCIUncompressedLayer)); err != nil {
		return err
	}
	tag, err := name.NewTag(reference)
	if err != nil {
		return err
	}
	return remote.Write(tag, image, remote.WithContext(ctx))
}
