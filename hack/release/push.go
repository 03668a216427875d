package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	registryv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	registrytypes "github.com/google/go-containerregistry/pkg/v1/types"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/charts"
)

type pusher struct {
	registry, version, baseImage, platforms string
}

// pushImage builds a program's image with ko, and returns its reference by digest.
func (p pusher) pushImage(program string) (string, error) {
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

// pushChart pushes a chart as Helm would, and returns its reference by digest.
func (p pusher) pushChart(chart string) (string, error) {
	tag, err := name.NewTag(p.registry + "/charts/" + chart + ":" + p.version)
	if err != nil {
		return "", err
	}
	archive, err := packChart(chart)
	if err != nil {
		return "", err
	}
	metadata, err := charts.FS.ReadFile(chart + "/Chart.yaml")
	if err == nil {
		metadata, err = yaml.YAMLToJSON(metadata)
	}
	if err != nil {
		return "", err
	}

	login := remote.WithAuthFromKeychain(authn.DefaultKeychain)
	upload := func(content []byte, mediaType registrytypes.MediaType) registryv1.Descriptor {
		digest, size, hashErr := registryv1.SHA256(bytes.NewReader(content))
		err = errors.Join(err, hashErr, remote.WriteLayer(tag.Repository, static.NewLayer(content, mediaType), login))
		return registryv1.Descriptor{MediaType: mediaType, Digest: digest, Size: size}
	}
	content := registryv1.Manifest{
		SchemaVersion: 2,
		MediaType:     registrytypes.OCIManifestSchema1,
		Config:        upload(metadata, "application/vnd.cncf.helm.config.v1+json"),
		Layers:        []registryv1.Descriptor{upload(archive, "application/vnd.cncf.helm.chart.content.v1.tar+gzip")},
	}
	raw, marshalErr := json.Marshal(content)
	if err := errors.Join(err, marshalErr); err != nil {
		return "", fmt.Errorf("cannot push %s: %w", tag, err)
	}
	return fmt.Sprintf("%s@sha256:%x", tag, sha256.Sum256(raw)), remote.Put(tag, chartManifest(raw), login)
}

type chartManifest []byte

func (m chartManifest) RawManifest() ([]byte, error) { return m, nil }

func (chartManifest) MediaType() (registrytypes.MediaType, error) {
	return registrytypes.OCIManifestSchema1, nil
}

// packChart returns a chart's archive. Embedded files have no times, so equal charts give equal bytes.
func packChart(chart string) ([]byte, error) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	err := fs.WalkDir(charts.FS, chart, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := charts.FS.ReadFile(path)
		if err := errors.Join(err, packed.WriteHeader(&tar.Header{Name: path, Mode: 0o644, Size: int64(len(content))})); err != nil {
			return err
		}
		_, err = packed.Write(content)
		return err
	})
	err = errors.Join(err, packed.Close(), zipped.Close())
	return archive.Bytes(), err
}
