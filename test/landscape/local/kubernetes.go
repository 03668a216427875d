package local

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	kubernetesVersion = "1.34.3"
	etcdVersion       = "3.4.16"
)

var kubernetesPrograms = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"}

// Kubernetes returns the path of etcd or one of Kubernetes' programs.
func (r *Runner) Kubernetes(name string) string {
	return filepath.Join(r.kubernetesDir, name)
}

// kubernetesBinaries returns a directory with etcd and Kubernetes' programs, and installs them on first use.
func kubernetesBinaries(ctx context.Context) (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if err := checkComplete(dir); err != nil {
			return "", fmt.Errorf("KUBEBUILDER_ASSETS is incomplete; add the program, or unset the variable to have all installed: %w", err)
		}
		return filepath.Abs(dir)
	}

	cacheDir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cacheDir, "gardener-kubevirt", "kubernetes-"+kubernetesVersion)
	dir := filepath.Join(prefix, "bin")
	if checkComplete(dir) == nil {
		return dir, nil
	}

	// Install beside the cache and rename, so that neither an interruption nor a second run sees half of it.
	fmt.Fprintf(os.Stderr, "Installing Kubernetes %s and etcd %s into %s\n", kubernetesVersion, etcdVersion, prefix)
	if err := os.MkdirAll(filepath.Dir(prefix), 0o750); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(filepath.Dir(prefix), "installing-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	install := officialReleases.download
	if _, err := exec.LookPath("micromamba"); err == nil {
		install = installFromCondaForge
	}
	if err := install(ctx, filepath.Join(staging, "prefix")); err != nil {
		return "", fmt.Errorf("cannot install Kubernetes; point KUBEBUILDER_ASSETS at a directory with etcd, %s: %w", strings.Join(kubernetesPrograms, ", "), err)
	}
	if err := os.Rename(filepath.Join(staging, "prefix"), prefix); err != nil && checkComplete(dir) != nil {
		return "", fmt.Errorf("remove the incomplete %s: %w", prefix, err)
	}
	return dir, nil
}

func checkComplete(dir string) error {
	for _, name := range append([]string{"etcd"}, kubernetesPrograms...) {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func installFromCondaForge(ctx context.Context, prefix string) error {
	output, err := exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge",
		"kubernetes-server="+kubernetesVersion, "kubernetes-client="+kubernetesVersion, "etcd="+etcdVersion).CombinedOutput()
	if err != nil {
		return fmt.Errorf("micromamba: %w\n%s", err, output)
	}
	return nil
}
