// Command release writes the manifests that register the extension in Gardener and, given a registry, first pushes
// the images and charts that they refer to.
package main

import (
	"flag"
	"fmt"
	"log"
	"strings"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/version"
)

// exampleRegistry stands in the example manifests, as no images are published.
const exampleRegistry = "registry.example.com"

func main() {
	var target pusher
	flag.StringVar(&target.registry, "registry", "", "registry and path to push to; without one, write example manifests")
	flag.StringVar(&target.baseImage, "base-image", "gcr.io/distroless/static-debian12:nonroot", "base of the images")
	flag.StringVar(&target.platforms, "platforms", "linux/amd64", "comma-separated platforms of the images")
	flag.StringVar(&target.csiBaseImage, "csi-base-image", "", "base of the CSI driver's image; without one, it is made from Debian's packages")
	flag.StringVar(&target.csiPlatforms, "csi-platforms", "linux/amd64,linux/arm64", "comma-separated platforms of the CSI driver's image")
	flag.BoolVar(&target.mirror, "mirror", false, "also copy the upstream images to the registry, and pin them by digest")
	output := flag.String("output", "dist", "directory for the manifests")
	flag.Parse()
	target.registry, target.version = strings.TrimRight(target.registry, "/"), version.Get()

	if err := run(target, *output); err != nil {
		log.Fatal(err)
	}
}

func run(target pusher, output string) error {
	if target.registry == "" {
		unpublished := func(name string) (string, error) { return exampleRegistry + "/" + name + ":unpublished", nil }
		return writeRegistrations(output, "", unpublished, func(chart string) (string, error) {
			return unpublished("charts/" + chart)
		})
	}
	var overwrite string
	if target.mirror {
		var err error
		if overwrite, err = target.mirrorImages(); err != nil {
			return err
		}
	}
	if err := writeRegistrations(output, overwrite, target.pushImage, target.pushChart); err != nil {
		return err
	}
	fmt.Printf("Apply %[1]s/extension.yaml with gardener-operator, or else %[1]s/controller-registration.yaml\n", output)
	return nil
}
