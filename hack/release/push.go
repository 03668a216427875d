package main

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	registryv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	helmregistry "helm.sh/helm/v4/pkg/registry"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/charts"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/hack/fstools"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

type pusher struct {
	registry, version, baseImage, platforms string
	// csiBaseImage and csiPlatforms are those of the CSI driver, which runs on the nodes too.
	csiBaseImage, csiPlatforms string
	mirror                     bool
}

// pushImage builds a program's image with ko, and returns its reference by digest.
func (p pusher) pushImage(program string) (string, error) {
	if program == naming.CSIDriverProgram {
		var err error
		if p.baseImage, p.platforms = p.csiBaseImage, p.csiPlatforms; p.baseImage == "" {
			if p.baseImage, err = p.pushFileSystemTools(); err != nil {
				return "", fmt.Errorf("cannot push the base of %s; mend that, or name another with CSI_BASE_IMAGE: %w", program, err)
			}
		}
	}
	command := exec.Command("go", "tool", "-modfile=hack/tools/go.mod", "ko", "build", "./cmd/"+program,
		"--bare", "--sbom=none", "--image-user=65532:65532", "--ldflags=-s -w", "--tags="+p.version, "--platform="+p.platforms)
	command.Env = append(os.Environ(), "KO_DOCKER_REPO="+p.registry+"/"+program, "KO_DEFAULTBASEIMAGE="+p.baseImage)
	command.Stderr = os.Stderr
	reference, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("cannot push %s: %w", program, err)
	}
	return strings.TrimSpace(string(reference)), nil
}

// pushFileSystemTools makes the CSI driver's base for each platform, and returns its reference by digest.
func (p pusher) pushFileSystemTools() (string, error) {
	var index registryv1.ImageIndex = empty.Index
	for text := range strings.SplitSeq(p.csiPlatforms, ",") {
		platform, err := registryv1.ParsePlatform(text)
		if err != nil {
			return "", err
		}
		image, err := fstools.Image(context.Background(), *platform)
		if err != nil {
			return "", err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: registryv1.Descriptor{Platform: platform}})
	}
	tag, err := name.NewTag(p.registry + "/" + naming.CSIDriverProgram + "-base:" + p.version)
	if err != nil {
		return "", err
	}
	digest, err := index.Digest()
	return tag.String() + "@" + digest.String(), cmp.Or(err, remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)))
}

// pushChart returns the chart's reference by digest.
func (p pusher) pushChart(chart string) (string, error) {
	tag, err := name.NewTag(p.registry + "/charts/" + chart + ":" + p.version)
	if err != nil {
		return "", err
	}
	archive, err := charts.Pack(charts.FS, chart)
	if err != nil {
		return "", err
	}
	var options []helmregistry.ClientOption
	if host := (&url.URL{Host: tag.RegistryStr()}).Hostname(); host == "localhost" || net.ParseIP(host).IsLoopback() {
		options = append(options, helmregistry.ClientOptPlainHTTP())
	}
	helm, err := helmregistry.NewClient(options...)
	if err != nil {
		return "", err
	}
	// The tag is the release's, not the chart's version. With a fixed time, an equal chart has an equal digest.
	pushed, err := helm.Push(archive, tag.String(), helmregistry.PushOptStrictMode(false),
		helmregistry.PushOptCreationTime("1970-01-01T00:00:00Z"))
	if err != nil {
		return "", fmt.Errorf("cannot push %s: %w", tag, err)
	}
	return tag.String() + "@" + pushed.Manifest.Digest, nil
}
