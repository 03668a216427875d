package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// Release is the tree of an earlier commit of this repository, with the programs that it runs in a seed.
type Release struct {
	// Root is the tree's top directory.
	Root string
}

// releasedPrograms are those that a Release brings. Before v0.2.0-dev, the cloud controller was KubeVirt's.
var releasedPrograms = []string{
	"gardener-extension-provider-kubevirt", "machine-controller-manager-provider-kubevirt", naming.CloudControllerProgram,
}

// BuildRelease exports a commit into the scratch directory, and builds its programs.
func (r *Runner) BuildRelease(ctx context.Context, commit string) (*Release, error) {
	release, archive := &Release{Root: filepath.Join(r.Dir, "release")}, filepath.Join(r.Dir, "release.tar")
	if err := Execute(ctx, "git", "-C", r.Root, "archive", "--prefix=release/", "--output="+archive, "--end-of-options", commit); err != nil {
		return nil, fmt.Errorf("cannot export the commit %s, which needs a clone with its history: %w", commit, err)
	}
	if err := Execute(ctx, "tar", "--extract", "--file="+archive, "--directory="+r.Dir); err != nil {
		return nil, err
	}
	args := []string{"build", "-ldflags=-w", "-o", "bin/"}
	for _, program := range releasedPrograms {
		if release.Has(program) {
			args = append(args, "./cmd/"+program)
		}
	}
	_, err := goCommand(ctx, release.Root, args...)
	return release, err
}

// Has reports whether the release has that program.
func (r *Release) Has(program string) bool {
	_, err := os.Stat(filepath.Join(r.Root, "cmd", program))
	return !errors.Is(err, os.ErrNotExist)
}

// UseRelease has containers that start from now on run the release's programs or, with nil, the repository's again.
func (r *Runner) UseRelease(release *Release) {
	r.release.Store(release)
}

// Release returns the release in use, if any.
func (r *Runner) Release() *Release {
	return r.release.Load()
}

// containerProgram returns the path of the program that stands for an image.
func (r *Runner) containerProgram(name string) (string, error) {
	release := r.Release()
	switch {
	case release == nil || !slices.Contains(releasedPrograms, name):
		return r.Program(name), nil
	case release.Has(name):
		return filepath.Join(release.Root, "bin", name), nil
	}
	return "", fmt.Errorf("the release has no program %s", name)
}
