// Package providerkubevirt holds the version of the Gardener provider for KubeVirt.
package providerkubevirt

import (
	_ "embed"
	"strings"
)

//go:embed VERSION
var version string

// Version returns the version that the programs were built from.
func Version() string {
	return strings.TrimSpace(version)
}
