package local

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Cached returns a directory under the user's cache, and has fill make its content on first use.
// It is filled beside its place and then renamed, so that neither an interruption nor a second run sees half of it.
func Cached(name string, fill func(dir string) error) (string, error) {
	cacheDir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cacheDir, "gardener-kubevirt", name)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o750); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), "installing-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	if err := fill(filepath.Join(staging, name)); err != nil {
		return "", err
	}
	if err := os.Rename(filepath.Join(staging, name), dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return dir, nil
}
