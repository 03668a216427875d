// Package manifest reads Gardener's manifests from users' files, and finds the way back from a field to its line.
package manifest

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/util/sets"
)

// MaxFileBytes is room for some 30,000 Shoots as kubectl prints them.
const MaxFileBytes = 256 << 20

var extensions = []string{".yaml", ".yml", ".json"}

// Read returns the objects in files, in the folders' files with a manifest's extension, and for "-" on standard input.
// Items of a List count as objects. A file that is named twice is read once. skipped is told of each that is no manifest.
func Read(paths []string, stdin io.Reader, skipped func(file, reason string)) ([]*Object, error) {
	var objects []*Object
	seen := sets.New[string]()
	for _, path := range paths {
		files, err := expand(path)
		if err != nil {
			return nil, err
		}
		for _, name := range files {
			if seen.Has(name) {
				continue
			}
			seen.Insert(name)
			content, err := readFile(name, stdin)
			if err != nil {
				return nil, err
			}
			found, err := content.objects()
			// A file that the user has named is meant to be a manifest. One in a folder may be anything.
			switch inFolder := name != filepath.Clean(path); {
			case err == nil && len(found) == 0 && name != "-", err != nil && inFolder && !content.mentionsAPIVersion():
				skipped(name, "it holds no Kubernetes object")
			case err != nil && inFolder && isHelmTemplate(name):
				skipped(name, "it is a template of a Helm chart; pass what `helm template` prints")
			case err != nil:
				return nil, err
			}
			objects = append(objects, found...)
		}
	}
	return objects, nil
}

// expand goes into subfolders, but not into hidden ones such as .git.
func expand(root string) ([]string, error) {
	if info, err := os.Stat(root); root == "-" || err != nil || !info.IsDir() {
		return []string{filepath.Clean(root)}, nil //nolint:nilerr // opening it gives the same error
	}
	var files []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && slices.Contains(extensions, strings.ToLower(filepath.Ext(path))):
			files = append(files, filepath.Join(root, path))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no file that ends in %s", root, strings.Join(extensions, ", "))
	}
	return files, err
}

func isHelmTemplate(name string) bool {
	path, err := filepath.Abs(name)
	for ; err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if filepath.Base(path) == "templates" {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), "Chart.yaml")); err == nil {
				return true
			}
		}
	}
	return false
}

func readFile(name string, stdin io.Reader) (*file, error) {
	reader := stdin
	if name == "-" {
		name = "(standard input)"
	} else {
		opened, err := os.Open(name) //nolint:gosec // the user's own choice
		if err != nil {
			return nil, err
		}
		defer func() { _ = opened.Close() }()
		reader = opened
	}
	// A byte-order mark selects UTF-16, which is what Windows PowerShell writes.
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(reader, textunicode.BOMOverride(transform.Nop)), MaxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB; split it", name, MaxFileBytes>>20)
	}
	return &file{name: name, data: data}, nil
}
