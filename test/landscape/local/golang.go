package local

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir, command.Stderr = dir, &stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(output)), nil
}

// Go runs the go command in the repository, and returns what it prints.
func (r *Runner) Go(ctx context.Context, args ...string) (string, error) {
	return goCommand(ctx, r.Root, args...)
}

// ModuleDir returns where a dependency's files are.
func (r *Runner) ModuleDir(ctx context.Context, module string) (string, error) {
	if _, err := r.Go(ctx, "mod", "download", module); err != nil {
		return "", err
	}
	return r.Go(ctx, "list", "-m", "-f", "{{.Dir}}", module)
}

// GardenerVersion is what Gardener's programs report. They need a semantic version, which their default is not.
const GardenerVersion = "v0.0.0-landscape"

// BuildPrograms builds our programs, and the tools that go.mod pins. Program then finds them.
func (r *Runner) BuildPrograms(ctx context.Context) error {
	return r.build(ctx, "-w", "./cmd/...",
		"github.com/gardener/machine-controller-manager/cmd/machine-controller-manager",
		"github.com/gardener/gardener/cmd/gardener-resource-manager",
		"github.com/gardener/gardener/cmd/gardener-apiserver")
}

// BuildGardener builds programs that hack/gardener/go.mod pins. They are stripped, as a guest copies its agent twice.
func (r *Runner) BuildGardener(ctx context.Context, programs ...string) error {
	args := []string{"-modfile=hack/gardener/go.mod"}
	for _, program := range programs {
		args = append(args, "github.com/gardener/gardener/cmd/"+program)
	}
	return r.build(ctx, "-s -w", args...)
}

// BuildCSISidecars builds the programs that hack/csi/go.mod pins, once.
func (r *Runner) BuildCSISidecars(ctx context.Context) error {
	r.sidecars.Do(func() {
		r.sidecarsErr = r.build(context.WithoutCancel(ctx), "-s -w", "-modfile=hack/csi/go.mod", "tool")
	})
	return r.sidecarsErr
}

// build takes linker flags that leave out debug information, without which programs link faster.
func (r *Runner) build(ctx context.Context, strip string, args ...string) error {
	flags := "-ldflags=" + strip + " -X k8s.io/component-base/version.gitVersion=" + GardenerVersion
	_, err := r.Go(ctx, append([]string{"build", flags, "-o", filepath.Join(r.Root, "bin") + "/"}, args...)...)
	return err
}

// Program returns the path of a program that has been built.
func (r *Runner) Program(name string) string {
	return filepath.Join(r.Root, "bin", name)
}
