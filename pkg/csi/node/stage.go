package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	mountutils "k8s.io/mount-utils"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// NodeStageVolume mounts a volume's file system, and makes one on a disk that holds nothing.
func (s *Server) NodeStageVolume(ctx context.Context, request *csi.NodeStageVolumeRequest) (*csi.NodeStageVolumeResponse, error) {
	invalid := cmp.Or(call.Require("a staging path", request.GetStagingTargetPath()), call.Check(request.GetVolumeCapability()))
	return &csi.NodeStageVolumeResponse{}, s.change(request.GetVolumeId(), invalid, func() error {
		_, err := s.stage(ctx, request)
		return err
	})
}

// stage returns the volume's disk, once its file system, if it is to have one, is mounted at the staging path.
func (s *Server) stage(ctx context.Context, request volumeRequest) (disk, error) {
	found, err := s.machine.awaitDisk(ctx, request)
	wanted, path := request.GetVolumeCapability().GetMount(), request.GetStagingTargetPath()
	if err != nil || wanted == nil {
		return found, err
	}
	mounted, err := s.machine.mounts()
	if err != nil || mounted.deviceAt(path) != "" {
		return found, cmp.Or(err, checkMounted(mounted, path, found))
	}

	mounter := mountutils.NewSafeFormatAndMount(s.machine.Mounter, s.machine.Exec)
	format, err := mounter.GetDiskFormat(found.path)
	if err != nil {
		return found, fmt.Errorf("cannot tell what %s holds: %w", found.path, err)
	}
	fsType := cmp.Or(wanted.GetFsType(), format, call.Ext4)
	if format == "" {
		err = s.checkEmpty(ctx, found, request.GetVolumeContext()[naming.CSIBlankAttribute] == "true")
	} else if format != fsType || format != call.Ext4 && format != call.XFS {
		err = status.Errorf(codes.FailedPrecondition, "the disk of %s holds %s, and is left as it is; give its PersistentVolume that fsType, "+
			"if it is %s or %s, or else volumeMode Block", request.GetVolumeId(), format, call.Ext4, call.XFS)
	}
	if err := cmp.Or(err, os.MkdirAll(path, 0o750)); err != nil {
		return found, err
	}

	options := mountOptions(request.GetVolumeCapability(), fsType)
	// KubeVirt's own driver mounts a disk in each pod, and nothing here. A file system in use must not be checked.
	if mounted.holds(found.path) {
		return found, mounter.MountSensitive(found.path, path, fsType, nil, options)
	}
	if err := mounter.FormatAndMountSensitiveWithFormatOptions(found.path, path, fsType, nil, options, formatOptions(found, fsType)); err != nil ||
		format == "" || slices.Contains(options, "ro") {
		return found, err
	}
	// A copy may be larger than its source. A failure must not leave the mount, or the next call would take it for done.
	if err := s.machine.growFileSystem(found.path, path); err != nil {
		return found, errors.Join(err, mounter.Unmount(path))
	}
	return found, nil
}

func checkMounted(mounted mounts, path string, wanted disk) error {
	if device := mounted.deviceAt(path); device != wanted.path {
		return status.Errorf(codes.FailedPrecondition, "%s is a mount of %s, but the volume's disk is %s; delete the pods that use it on this node",
			path, device, wanted.path)
	}
	return nil
}

func mountOptions(capability *csi.VolumeCapability, fsType string) (options []string) {
	for _, flags := range capability.GetMount().GetMountFlags() {
		options = append(options, strings.Split(flags, ",")...)
	}
	if capability.GetAccessMode().GetMode() == csi.VolumeCapability_AccessMode_SINGLE_NODE_READER_ONLY {
		options = append(options, "ro")
	}
	if fsType == call.XFS { // a copy has its source's UUID
		options = append(options, "nouuid")
	}
	return options
}

// NodeUnstageVolume unmounts the staging path.
func (s *Server) NodeUnstageVolume(_ context.Context, request *csi.NodeUnstageVolumeRequest) (*csi.NodeUnstageVolumeResponse, error) {
	path := request.GetStagingTargetPath()
	return &csi.NodeUnstageVolumeResponse{}, s.change(request.GetVolumeId(), call.Require("a staging path", path), func() error {
		return s.machine.unmount(path)
	})
}

// unmount takes off one mount, and removes the path only if it is then no mount point, and empty.
func (m Machine) unmount(path string) error {
	return mountutils.CleanupMountPoint(path, m.Mounter, true)
}
