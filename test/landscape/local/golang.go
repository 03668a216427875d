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

// BuildPrograms builds our programs, and the tools that go.mod pins. Program then finds them.
// Without debug information, they link faster.
func (r *Runner) BuildPrograms(ctx context.Context) error {
	_, err := r.Go(ctx, "build", "-ldflags=-w", "-o", filepath.Join(r.Root, "bin")+"/", "./cmd/...",
		"github.com/gardener/machine-controller-manager/cmd/machine-controller-manager",
		"github.com/gardener/gardener/cmd/gardener-resource-manager",
		"github.com/gardener/gardener/cmd/gardener-apiserver")
	return err
}

// Program returns the path of a program that BuildPrograms made.
func (r *Runner) Program(name string) string {
	return filepath.Join(r.Root, "bin", name)
}
