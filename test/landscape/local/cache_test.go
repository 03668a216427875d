package local

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACacheIsFilledOnceForAllCallers(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	_, err := Cached("tool", func(dir string) error {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, "half"), 0o750))
		return assert.AnError
	})
	require.ErrorIs(t, err, assert.AnError)

	var fills atomic.Int32
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			dir, err := Cached("tool", func(dir string) error {
				fills.Add(1)
				return os.MkdirAll(filepath.Join(dir, "whole"), 0o750)
			})
			assert.NoError(t, err)
			assert.DirExists(t, filepath.Join(dir, "whole"))
			assert.NoDirExists(t, filepath.Join(dir, "half"))
		})
	}
	callers.Wait()
	require.EqualValues(t, 1, fills.Load())
}
