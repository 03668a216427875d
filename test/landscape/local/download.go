package local

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
)

// releases are the places that Kubernetes and etcd publish their programs at.
type releases struct {
	kubernetes, etcd string
}

var officialReleases = releases{
	kubernetes: "https://dl.k8s.io/release/v" + KubernetesVersion + "/bin/linux/" + goruntime.GOARCH,
	etcd:       "https://github.com/etcd-io/etcd/releases/download/v" + etcdVersion,
}

const etcdArchiveName = "etcd-v" + etcdVersion + "-linux-" + goruntime.GOARCH

// download puts the programs into prefix/bin, each verified against its published checksum.
func (r releases) download(ctx context.Context, prefix string) error {
	if goruntime.GOOS != "linux" {
		return errors.New("the Kubernetes servers are released for Linux only")
	}
	dir := filepath.Join(prefix, "bin")
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	for _, name := range kubernetesPrograms {
		program, err := fetchVerified(ctx, r.kubernetes+"/"+name, r.kubernetes+"/"+name+".sha256")
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), program, 0o755); err != nil {
			return err
		}
	}
	archive, err := fetchVerified(ctx, r.etcd+"/"+etcdArchiveName+".tar.gz", r.etcd+"/SHA256SUMS")
	if err != nil {
		return err
	}
	unpack := exec.CommandContext(ctx, "tar", "-xzf", "-", "-C", dir, "--strip-components=1", etcdArchiveName+"/etcd")
	unpack.Stdin, unpack.Stderr = bytes.NewReader(archive), os.Stderr
	return unpack.Run()
}

func fetchVerified(ctx context.Context, fileURL, checksumsURL string) ([]byte, error) {
	checksums, err := Fetch(ctx, checksumsURL)
	if err != nil {
		return nil, err
	}
	file, err := Fetch(ctx, fileURL)
	if err != nil {
		return nil, err
	}
	if sum := fmt.Sprintf("%x", sha256.Sum256(file)); !slices.Contains(strings.Fields(string(checksums)), sum) {
		return nil, fmt.Errorf("%s has the checksum %s, which %s does not list", fileURL, sum, checksumsURL)
	}
	return file, nil
}

// Fetch returns the body of a successful GET.
func Fetch(ctx context.Context, location string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", location, response.Status)
	}
	return io.ReadAll(response.Body)
}
