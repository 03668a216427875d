package node

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"

	"github.com/container-storage-interface/spec/lib/go/csi"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
)

// NodePublishVolume binds the staged file system, or the disk itself, into a pod.
func (s *Server) NodePublishVolume(ctx context.Context, request *csi.NodePublishVolumeRequest) (*csi.NodePublishVolumeResponse, error) {
	invalid := cmp.Or(call.Require("a target path", request.GetTargetPath()), call.Require("a staging path", request.GetStagingTargetPath()),
		call.Check(request.GetVolumeCapability()))
	return &csi.NodePublishVolumeResponse{}, s.change(request.GetVolumeId(), invalid, func() error { return s.publish(ctx, request) })
}

func (s *Server) publish(ctx context.Context, request *csi.NodePublishVolumeRequest) error {
	// The kubelet takes a volume for staged that KubeVirt's own driver has not mounted. Its path would lie on the root disk.
	found, err := s.stage(ctx, request)
	if err != nil {
		return err
	}
	mounted, err := s.machine.mounts()
	if err != nil {
		return err
	}
	source, target, isBlock := request.GetStagingTargetPath(), request.GetTargetPath(), request.GetVolumeCapability().GetBlock() != nil
	switch isMounted := mounted.deviceAt(target) != ""; {
	case isMounted && isBlock:
		return nil
	case isMounted:
		return checkMounted(mounted, target, found)
	case isBlock:
		source, err = found.path, createFile(target)
	default:
		err = os.MkdirAll(target, 0o750)
	}
	if err != nil {
		return err
	}
	options := []string{"bind"}
	if request.GetReadonly() || slices.Contains(mountOptions(request.GetVolumeCapability(), ""), "ro") {
		options = append(options, "ro")
	}
	// A bind mount takes two steps, and after the first alone it could be written.
	if err := s.machine.Mounter.Mount(source, target, "", options); err != nil {
		return errors.Join(err, s.machine.unmount(target))
	}
	return nil
}

func createFile(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE, 0o600) //nolint:gosec // the path is the kubelet's
	if err != nil {
		return err
	}
	return file.Close()
}

// NodeUnpublishVolume unmounts a pod's path.
func (s *Server) NodeUnpublishVolume(_ context.Context, request *csi.NodeUnpublishVolumeRequest) (*csi.NodeUnpublishVolumeResponse, error) {
	path := request.GetTargetPath()
	return &csi.NodeUnpublishVolumeResponse{}, s.change(request.GetVolumeId(), call.Require("a target path", path), func() error {
		return s.machine.unmount(path)
	})
}
