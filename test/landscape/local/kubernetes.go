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
	// KubernetesVersion is that of every API server and kubelet in the landscape.
	KubernetesVersion = "1.34.3"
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
			return "", fmt.Errorf(
				"KUBEBUILDER_ASSETS is incomplete; add the program, or unset the variable to have all installed: %w", err)
		}
		return filepath.Abs(dir)
	}

	prefix, err := Cached("kubernetes-"+KubernetesVersion, func(prefix string) error {
		fmt.Fprintf(os.Stderr, "Installing Kubernetes %s and etcd %s into your cache directory\n", KubernetesVersion, etcdVersion)
		if _, err := exec.LookPath("micromamba"); err != nil {
			return officialReleases.download(ctx, prefix)
		}
		return installFromCondaForge(ctx, prefix, "kubernetes-server="+KubernetesVersion,
			"kubernetes-client="+KubernetesVersion, "etcd="+etcdVersion)
	})
	if err != nil {
		return "", fmt.Errorf("cannot install Kubernetes; point KUBEBUILDER_ASSETS at a directory with etcd, %s: %w",
			strings.Join(kubernetesPrograms, ", "), err)
	}
	dir := filepath.Join(prefix, "bin")
	if err := checkComplete(dir); err != nil {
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

// NodeProgram returns the path of the kubelet or of kube-proxy, and installs both on first use.
func NodeProgram(ctx context.Context, name string) (string, error) {
	prefix, err := Cached("kubernetes-node-"+KubernetesVersion, func(prefix string) error {
		return installFromCondaForge(ctx, prefix, "kubernetes-node="+KubernetesVersion)
	})
	return filepath.Join(prefix, "bin", name), err
}

func installFromCondaForge(ctx context.Context, prefix string, packages ...string) error {
	args := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
	if output, err := exec.CommandContext(ctx, "micromamba", append(args, packages...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("micromamba: %w\n%s", err, output)
	}
	return nil
}
