// Package version holds the version of the Gardener provider for KubeVirt.
package version

import (
	_ "embed"
	"strings"
)

// `make generate` copies the file from the root, which go:embed cannot reach.
//
//go:embed VERSION
var text string

// Get returns the version that the programs were built from.
func Get() string {
	return strings.TrimSpace(text)
}
