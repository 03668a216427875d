package node

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/wait"
	mountutils "k8s.io/mount-utils"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
)

// volumeAt returns the device of the volume at a path, and whether the path is that device itself. A path without a mount
// lies on the root disk, which is neither measured nor grown.
func (m Machine) volumeAt(path string) (device string, isBlock bool, _ error) {
	mounted, err := m.mounts()
	if err != nil {
		return "", false, err
	}
	info, err := os.Stat(path)
	if device = mounted.deviceAt(path); err != nil || device == "" {
		return "", false, status.Errorf(codes.NotFound, "no volume is mounted at %s", path)
	}
	if !info.IsDir() {
		return path, true, nil
	}
	return device, false, nil
}

// NodeGetVolumeStats reports a file system's usage, or a disk's size.
func (s *Server) NodeGetVolumeStats(_ context.Context, request *csi.NodeGetVolumeStatsRequest) (*csi.NodeGetVolumeStatsResponse, error) {
	path := request.GetVolumePath()
	if err := cmp.Or(call.Require("a volume", request.GetVolumeId()), call.Require("a path", path)); err != nil {
		return nil, err
	}
	_, isBlock, err := s.machine.volumeAt(path)
	if err != nil {
		return nil, translate(err)
	}
	if isBlock {
		size, err := sizeOf(path)
		return &csi.NodeGetVolumeStatsResponse{Usage: []*csi.VolumeUsage{{Unit: csi.VolumeUsage_BYTES, Total: size}}}, translate(err)
	}
	var stats syscall.Statfs_t
	err = syscall.Statfs(path, &stats)
	usage := func(unit csi.VolumeUsage_Unit, each, total, free, available uint64) *csi.VolumeUsage {
		//nolint:gosec // no disk has 8 EiB
		return &csi.VolumeUsage{Unit: unit, Total: int64(each * total), Used: int64(each * (total - free)), Available: int64(each * available)}
	}
	return &csi.NodeGetVolumeStatsResponse{Usage: []*csi.VolumeUsage{
		usage(csi.VolumeUsage_BYTES, uint64(stats.Bsize), stats.Blocks, stats.Bfree, stats.Bavail), //nolint:gosec // it is positive
		usage(csi.VolumeUsage_INODES, 1, stats.Files, stats.Ffree, stats.Ffree),
	}}, translate(err)
}

// NodeExpandVolume fails until the guest sees the disk's new size, and then grows its file system.
func (s *Server) NodeExpandVolume(ctx context.Context, request *csi.NodeExpandVolumeRequest) (*csi.NodeExpandVolumeResponse, error) {
	path, wanted := request.GetVolumePath(), request.GetCapacityRange().GetRequiredBytes()
	response := &csi.NodeExpandVolumeResponse{CapacityBytes: wanted}
	return response, s.change(request.GetVolumeId(), call.Require("a path", path), func() error {
		device, isBlock, err := s.machine.volumeAt(path)
		if err != nil {
			return err
		}
		var size int64
		err = s.machine.await(ctx, func() (_ bool, err error) {
			s.machine.rescan(device)
			size, err = sizeOf(device)
			return size >= wanted, err
		})
		if wait.Interrupted(err) {
			return status.Errorf(s.countWait(request.GetVolumeId(), wanted), "the guest still sees %d of the %d bytes of %s. If that lasts, check that "+
				"KubeVirt is 1.9 or later, or has the feature gate ExpandDisks; then restart the pod, or expand the claim a little more", size, wanted, device)
		} else if err != nil || isBlock {
			return err
		}
		if staged, _, _ := s.machine.volumeAt(request.GetStagingTargetPath()); staged == device {
			path = request.GetStagingTargetPath() // the pod's mount may be read-only
		}
		return s.machine.growFileSystem(device, path)
	})
}

// expansionWaits is how often the kubelet is asked to call again, which takes some minutes.
const expansionWaits = 8

// countWait returns the code for a disk that has not grown. The kubelet starts no pod with it but for FailedPrecondition, after
// which it tries again only for the next pod.
func (s *Server) countWait(volume string, size int64) codes.Code {
	count, _ := s.waitsForSize.LoadOrStore(fmt.Sprint(volume, " ", size), new(atomic.Int32))
	if count.(*atomic.Int32).Add(1) > expansionWaits {
		return codes.FailedPrecondition
	}
	return codes.Unavailable
}

func (m Machine) growFileSystem(device, path string) error {
	_, err := mountutils.NewResizeFs(m.Exec).Resize(device, path)
	return err
}
