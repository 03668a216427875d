// Package charts embeds the Helm charts that install the extension, and the list of images that it deploys.
package charts

import (
	"embed"
	"fmt"
	"os"

	imagevectorutils "github.com/gardener/gardener/pkg/utils/imagevector"
)

// FS holds one directory per chart.
//
//go:embed all:gardener-extension-*
var FS embed.FS

//go:embed images.yaml
var images []byte

// The charts' directories in FS.
const (
	Extension              = "gardener-extension-provider-kubevirt"
	AdmissionRuntime       = "gardener-extension-admission-kubevirt-runtime"
	AdmissionVirtualGarden = "gardener-extension-admission-kubevirt-virtual-garden"
)

// ImageVector returns the images to deploy, with the overrides in the file that IMAGEVECTOR_OVERWRITE names.
func ImageVector() (imagevectorutils.ImageVector, error) {
	vector, _, err := imagevectorutils.Read(images)
	var overwrite imagevectorutils.ImageVector
	if path := os.Getenv(imagevectorutils.OverrideEnv); err == nil && path != "" {
		overwrite, _, err = imagevectorutils.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the image vector or its overwrite: %w", err)
	}
	return imagevectorutils.MergeImageVectors(vector, overwrite), nil
}
