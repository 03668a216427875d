// Package call has the rules that hold for calls to the controller and to the node plugin alike.
package call

import (
	"slices"
	"sync"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/sets"
)

// The file systems that the image has the tools for.
const (
	Ext4 = "ext4"
	XFS  = "xfs"
)

// Require refuses a request that lacks a field.
func Require(field, value string) error {
	if value == "" {
		return status.Errorf(codes.InvalidArgument, "the request lacks %s", field)
	}
	return nil
}

// Check refuses the uses that a disk cannot serve.
func Check(capabilities ...*csi.VolumeCapability) error {
	if len(capabilities) == 0 {
		return Require("a volume capability", "")
	}
	for _, capability := range capabilities {
		mount := capability.GetMount()
		switch {
		case capability.GetAccessType() == nil, capability.GetAccessMode().GetMode() == csi.VolumeCapability_AccessMode_UNKNOWN:
			return Require("a volume capability's access type or mode", "")
		case mount != nil && IsShared(capability):
			return status.Error(codes.InvalidArgument,
				"a disk's file system can be on one node only; use ReadWriteOnce, volumeMode Block, or NFS for a shared file system")
		case !slices.Contains([]string{"", Ext4, XFS}, mount.GetFsType()):
			return status.Errorf(codes.InvalidArgument, "the file system %q is not supported; use %s or %s", mount.GetFsType(), Ext4, XFS)
		}
	}
	return nil
}

// IsShared reports whether several nodes may have the volume at once.
func IsShared(capability *csi.VolumeCapability) bool {
	return slices.Contains([]csi.VolumeCapability_AccessMode_Mode{
		csi.VolumeCapability_AccessMode_MULTI_NODE_READER_ONLY, csi.VolumeCapability_AccessMode_MULTI_NODE_SINGLE_WRITER,
		csi.VolumeCapability_AccessMode_MULTI_NODE_MULTI_WRITER,
	}, capability.GetAccessMode().GetMode())
}

// InFlight lets one call at a time work on a key. A caller that has timed out calls again while its first call still runs.
type InFlight struct {
	mutex sync.Mutex
	keys  sets.Set[string]
}

// Begin refuses other calls for any of the keys until end is called.
func (f *InFlight) Begin(keys ...string) (end func(), _ error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.keys.HasAny(keys...) {
		return nil, status.Errorf(codes.Aborted, "another call is still working on %s", keys[len(keys)-1])
	}
	f.keys = f.keys.Union(sets.New(keys...))
	return func() {
		f.mutex.Lock()
		defer f.mutex.Unlock()
		f.keys.Delete(keys...)
	}, nil
}
