// Package fstools makes the base of the CSI driver's image: the programs that mount, format, check and grow ext4 and XFS.
package fstools

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
	"regexp"

	registryv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	registrytypes "github.com/google/go-containerregistry/pkg/v1/types"
)

// release is not Debian's latest, whose file systems have features that older guests' kernels lack.
const release = "bookworm"

const packages = "mount,util-linux,e2fsprogs,xfsprogs,dash"

// kept leaves out the rest of what the packages depend on, Python above all. fsck.xfs and xfs_growfs need no more than a shell.
var kept = regexp.MustCompile(`^(` +
	`(usr/)?s?bin/(sh|dash|mount|umount|blkid|blockdev|fsck|fsck\.(ext4|xfs)|e2fsck|mke2fs|mkfs\.(ext4|xfs)|resize2fs|xfs_growfs|xfs_repair)` +
	`|(usr/)?lib(64|/[a-z0-9_]+-linux-gnu)?/[^/]+\.so[.0-9]*` +
	`|etc/mke2fs\.conf|usr/share/doc/[^/]+/copyright)$`)

// Image unpacks Debian's packages with mmdebstrap, which runs nothing of them, and so serves any architecture.
func Image(ctx context.Context, platform registryv1.Platform) (registryv1.Image, error) {
	var log bytes.Buffer
	command := exec.CommandContext(ctx, "mmdebstrap", "--variant=extract", "--architectures="+platform.Architecture, "--include="+packages, release, "-")
	command.Stderr = &log
	whole, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("mmdebstrap: %w\n%s", err, &log)
	}
	files, err := keep(tar.NewReader(bytes.NewReader(whole)))
	if err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files)), nil },
		tarball.WithMediaType(registrytypes.OCILayer))
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, registrytypes.OCIManifestSchema1), registrytypes.OCIConfigJSON)
	image, err := mutate.ConfigFile(base, &registryv1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, RootFS: registryv1.RootFS{Type: "layers"},
		Config: registryv1.Config{Env: []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

func keep(from *tar.Reader) ([]byte, error) {
	var files bytes.Buffer
	to := tar.NewWriter(&files)
	// mount-utils makes a directory there, to see how umount behaves.
	err := to.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777})
	for err == nil {
		var header *tar.Header
		if header, err = from.Next(); err != nil || !kept.MatchString(path.Clean(header.Name)) {
			continue
		}
		header.Mode &= 0o755 // mount is setuid
		if err = to.WriteHeader(header); err == nil {
			_, err = io.Copy(to, from)
		}
	}
	if errors.Is(err, io.EOF) {
		err = to.Close()
	}
	return files.Bytes(), err
}
