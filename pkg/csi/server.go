package csi

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"path"

	csispec "github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/version"
)

// NewServer returns a server with the identity service alone.
func NewServer() *grpc.Server {
	server := grpc.NewServer(grpc.UnaryInterceptor(logFailure))
	csispec.RegisterIdentityServer(server, identity{})
	return server
}

// Serve serves on a Unix socket until ctx ends, and then lets the calls finish: a format must not be cut off.
func Serve(ctx context.Context, server *grpc.Server, socket string) error {
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, server.GracefulStop)()
	return server.Serve(listener)
}

// logFailure leaves the request out, as mount options and secrets may be in it.
func logFailure(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	response, err := handle(ctx, request)
	if err != nil {
		logf.FromContext(ctx).Error(err, "A call has failed", "method", path.Base(info.FullMethod))
	}
	return response, err
}

type identity struct {
	csispec.UnimplementedIdentityServer
}

func (identity) GetPluginInfo(context.Context, *csispec.GetPluginInfoRequest) (*csispec.GetPluginInfoResponse, error) {
	return &csispec.GetPluginInfoResponse{Name: naming.CSIDriverName, VendorVersion: version.Get()}, nil
}

func (identity) GetPluginCapabilities(context.Context, *csispec.GetPluginCapabilitiesRequest) (*csispec.GetPluginCapabilitiesResponse, error) {
	service := func(kind csispec.PluginCapability_Service_Type) *csispec.PluginCapability {
		return &csispec.PluginCapability{Type: &csispec.PluginCapability_Service_{Service: &csispec.PluginCapability_Service{Type: kind}}}
	}
	return &csispec.GetPluginCapabilitiesResponse{Capabilities: []*csispec.PluginCapability{
		service(csispec.PluginCapability_Service_CONTROLLER_SERVICE),
		service(csispec.PluginCapability_Service_VOLUME_ACCESSIBILITY_CONSTRAINTS),
		{Type: &csispec.PluginCapability_VolumeExpansion_{
			VolumeExpansion: &csispec.PluginCapability_VolumeExpansion{Type: csispec.PluginCapability_VolumeExpansion_ONLINE},
		}},
	}}, nil
}

// Probe asks no API server: a restart would not bring one back.
func (identity) Probe(context.Context, *csispec.ProbeRequest) (*csispec.ProbeResponse, error) {
	return &csispec.ProbeResponse{}, nil
}
