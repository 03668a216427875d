package guests

import (
	"context"
	"errors"
	"io"

	registryv1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/hack/fstools"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// OfferCSIImages builds the images of the node plugin's pod, once. The driver's has the base that is released.
func (g *Gateway) OfferCSIImages(ctx context.Context) error {
	g.csiImages.Lock()
	defer g.csiImages.Unlock()
	if g.csiImages.areOffered {
		return nil
	}
	tools, err := fileSystemTools(ctx)
	if err := errors.Join(err, g.runner.BuildCSISidecars(ctx)); err != nil {
		return err
	}
	err = errors.Join(
		g.push(ctx, image{name: naming.CSIDriverProgram, program: g.runner.Program(naming.CSIDriverProgram), base: tools}),
		g.push(ctx, image{name: "csi-node-driver-registrar", program: g.runner.Program("csi-node-driver-registrar")}),
		g.push(ctx, image{name: "livenessprobe", program: g.runner.Program("livenessprobe")}))
	g.csiImages.areOffered = err == nil
	return err
}

func fileSystemTools(ctx context.Context) ([]byte, error) {
	base, err := fstools.Image(ctx, registryv1.Platform{OS: "linux", Architecture: "amd64"})
	if err != nil {
		return nil, err
	}
	layers, err := base.Layers()
	if err != nil {
		return nil, err
	}
	files, err := layers[0].Uncompressed()
	if err != nil {
		return nil, err
	}
	defer func() { _ = files.Close() }()
	return io.ReadAll(files)
}
