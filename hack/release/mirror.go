package main

import (
	"fmt"
	"strings"

	imagevectorutils "github.com/gardener/gardener/pkg/utils/imagevector"
	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/google/go-containerregistry/pkg/name"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/charts"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// mirrorImages copies the upstream images, with all their platforms, and returns an image vector that pins the copies.
// The sources are those of charts/images.yaml, or of the file that IMAGEVECTOR_OVERWRITE names.
func (p pusher) mirrorImages() (string, error) {
	vector, err := charts.ImageVector()
	if err != nil {
		return "", err
	}
	var pinned struct {
		Images imagevectorutils.ImageVector `json:"images"`
	}
	for _, entry := range vector {
		if entry.Name == driverProgram || entry.Name == naming.CloudControllerProgram || entry.Name == naming.CSIDriverProgram {
			continue
		}
		source := entry.ToImage(nil).String()
		// By digest, so that a tag which moves meanwhile cannot make the copy differ from the pin.
		digest, err := crane.Digest(source)
		if err != nil {
			return "", fmt.Errorf("cannot mirror %s: %w", source, err)
		}
		reference, err := name.ParseReference(source)
		if err != nil {
			return "", err
		}
		// A tag of its own keeps a registry from collecting the copy.
		target := p.registry + "/" + entry.Name + ":" + strings.Replace(digest, ":", "-", 1)[:len("sha256-")+12]
		if err := crane.Copy(reference.Context().Digest(digest).String(), target); err != nil {
			return "", fmt.Errorf("cannot mirror %s: %w", source, err)
		}
		entry.Ref, entry.Repository, entry.Tag, entry.Version = new(target+"@"+digest), nil, nil, nil
		pinned.Images = append(pinned.Images, entry)
	}
	text, err := yaml.Marshal(pinned)
	return string(text), err
}
