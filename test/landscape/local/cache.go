package local

import (
	"os"
	"path/filepath"
	"syscall"
)

// Cached returns a directory under the user's cache, and has fill make its content on first use.
// It is filled beside its place and then renamed, so that an interruption leaves no half of it. A second caller waits.
func Cached(name string, fill func(dir string) error) (string, error) {
	cacheDir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cacheDir, "gardener-kubevirt", name)
	if err := os.MkdirAll(filepath.Dir(dir), 0o750); err != nil {
		return "", err
	}
	lock, err := os.Create(dir + ".lock")
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), "installing-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	if err := fill(filepath.Join(staging, name)); err != nil {
		return "", err
	}
	return dir, os.Rename(filepath.Join(staging, name), dir)
}
