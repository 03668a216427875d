package guests

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// Variants are the images that guests can boot. A CloudProfile picks one by a sourceURL that ends in debian-<variant>.img.
//
//   - netplan has cloud-init, which configures the network through netplan.
//   - networkd has cloud-init, which writes systemd-networkd's files itself.
//   - ignition has no cloud-init. Like Garden Linux's kvm flavour, it has Ignition for QEMU in its initramfs.
var Variants = []string{"netplan", "networkd", "ignition"}

//go:embed all:image
var imageFiles embed.FS

// VariantOf returns the variant that an image's URL stands for.
func VariantOf(sourceURL string) (string, error) {
	for _, variant := range Variants {
		if strings.HasSuffix(sourceURL, "/debian-"+variant+".img") {
			return variant, nil
		}
	}
	return "", fmt.Errorf("nothing is downloaded for real guests; end the URL in debian-<variant>.img, for one of %s",
		strings.Join(Variants, ", "))
}

// cachedImage returns a directory with the variant's disk.raw and a static busybox. A change of the recipe makes a new one.
func cachedImage(ctx context.Context, variant string, progress io.Writer) (string, error) {
	recipe := sha256.New()
	if err := fs.WalkDir(imageFiles, ".", func(name string, _ fs.DirEntry, err error) error {
		content, _ := imageFiles.ReadFile(name) // a directory has none
		fmt.Fprintf(recipe, "%q %q", name, content)
		return err
	}); err != nil {
		return "", err
	}
	return local.Cached(fmt.Sprintf("guest-%s-%.6x", variant, recipe.Sum(nil)), func(dir string) error {
		fmt.Fprintf(progress, "Building the guest image %s from Debian's packages; this takes a minute or two, once\n", variant)
		if err := os.CopyFS(dir, imageFiles); err != nil {
			return err
		}
		files := filepath.Join(dir, "image")
		// In a mount namespace, so that an interruption leaves nothing mounted.
		args := []string{"--mount", "sh", filepath.Join(files, "build.sh"), variant, files, dir}
		if os.Geteuid() != 0 {
			args = append([]string{"--map-auto", "--map-root-user", "--pid", "--fork"}, args...)
		}
		return local.Execute(ctx, "unshare", args...)
	})
}
