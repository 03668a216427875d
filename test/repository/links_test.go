// Package repository tests the tree itself: the links of its docs, and what its programs import.
package repository

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../.."

var (
	fencedCode   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	link         = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)
	// pageInText is how messages and comments name a page.
	pageInText = regexp.MustCompile(`\bdocs/[\w/-]+\.md\b`)
)

func read(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// anchorsOf returns those that GitHub gives a page's headings.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(fencedCode.ReplaceAllString(read(t, page), ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchors.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

func filesEndingIn(t *testing.T, extensions ...string) (paths []string) {
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "bin", "dist"}, entry.Name()) {
			return filepath.SkipDir
		}
		if slices.Contains(extensions, filepath.Ext(path)) {
			paths = append(paths, path)
		}
		return err
	}))
	require.NotEmpty(t, paths)
	return paths
}

func TestEveryLinkResolves(t *testing.T) {
	for _, page := range filesEndingIn(t, ".md") {
		for _, match := range link.FindAllStringSubmatch(fencedCode.ReplaceAllString(read(t, page), ""), -1) {
			target, err := url.Parse(match[1])
			require.NoError(t, err, page)
			if target.IsAbs() { // tests reach no other host
				continue
			}
			file := page
			if target.Path != "" {
				file = filepath.Join(filepath.Dir(page), target.Path)
			}
			if _, err := os.Stat(file); assert.NoError(t, err, page) && target.Fragment != "" {
				assert.True(t, slices.Contains(anchorsOf(t, file), target.Fragment), "%s: %s has no such heading", page, match[1])
			}
		}
	}
}

func TestEveryPageThatTheCodeNamesExists(t *testing.T) {
	for _, file := range filesEndingIn(t, ".go", ".yaml", ".sh") {
		for _, page := range pageInText.FindAllString(read(t, file), -1) {
			assert.FileExists(t, filepath.Join(root, page), file)
		}
	}
}
