package node

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// disk is a block device of the node.
type disk struct {
	// path is that of its device file.
	path   string
	serial string
}

// volumeRequest is a request to stage or to publish.
type volumeRequest interface {
	GetVolumeId() string
	GetVolumeContext() map[string]string
	GetPublishContext() map[string]string
	GetVolumeCapability() *csi.VolumeCapability
	GetStagingTargetPath() string
}

// awaitDisk finds the volume's disk by its serial. An attach by KubeVirt's own driver has left no publish context.
func (m Machine) awaitDisk(ctx context.Context, request volumeRequest) (found disk, _ error) {
	serial := cmp.Or(request.GetPublishContext()[naming.CSISerialAttribute], request.GetVolumeContext()[naming.CSISerialAttribute])
	if serial == "" {
		return found, status.Errorf(codes.InvalidArgument, "the PersistentVolume of %s lacks the attribute %s, so its disk cannot be told from others",
			request.GetVolumeId(), naming.CSISerialAttribute)
	}
	err := m.await(ctx, func() (bool, error) {
		name, err := m.deviceWith(serial)
		found = disk{path: filepath.Join(m.Dev, name), serial: serial}
		_, missing := os.Stat(found.path)
		return name != "" && missing == nil, err
	})
	if wait.Interrupted(err) {
		return found, status.Errorf(codes.NotFound, "this node has no disk with the serial %s; check that its VM has the volume %s", serial, request.GetVolumeId())
	}
	return found, err
}

func (m Machine) await(ctx context.Context, done func() (bool, error)) error {
	return wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, m.Patience, true, func(context.Context) (bool, error) { return done() })
}

// deviceWith returns the kernel's name for the disk with this serial, or nothing. It asks sysfs, as udev may lag or be missing.
func (m Machine) deviceWith(serial string) (string, error) {
	const pageHeader, virtioLength = 4, 20
	devices, err := os.ReadDir(filepath.Join(m.Sys, "block"))
	var names []string
	for _, device := range devices {
		page := m.attribute(device.Name(), "device/vpd_pg80")
		if len(page) > pageHeader && strings.Trim(page[pageHeader:], " \x00") == serial ||
			strings.TrimSpace(m.attribute(device.Name(), "serial")) == serial[:min(len(serial), virtioLength)] {
			names = append(names, device.Name())
		}
	}
	switch len(names) {
	case 0:
		return "", err
	case 1:
		return m.multipathOf(names[0]), nil
	}
	return "", status.Errorf(codes.FailedPrecondition, "the disks %s all have the serial %s; give each PersistentVolume its own", names, serial)
}

// multipathOf returns the device by which multipathd holds a disk, and through which alone it can be mounted; else the disk.
func (m Machine) multipathOf(name string) string {
	holders, _ := os.ReadDir(filepath.Join(m.Sys, "block", name, "holders"))
	for _, holder := range holders {
		if strings.HasPrefix(m.attribute(holder.Name(), "dm/uuid"), "mpath-") {
			return holder.Name()
		}
	}
	return name
}

// attribute is empty for a device that has no such attribute.
func (m Machine) attribute(device, name string) string {
	content, _ := os.ReadFile(filepath.Join(m.Sys, "block", device, name)) //nolint:gosec // the names are the kernel's
	return string(content)
}

// rescan has the kernel ask a SCSI disk for its size. Other disks tell it by themselves.
func (m Machine) rescan(path string) {
	if file, err := os.OpenFile(filepath.Join(m.Sys, "block", filepath.Base(path), "device", "rescan"), os.O_WRONLY, 0); err == nil {
		_, _ = file.WriteString("1")
		_ = file.Close()
	}
}

func sizeOf(device string) (int64, error) {
	file, err := os.Open(device) //nolint:gosec // the path is the kernel's or the kubelet's
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	return file.Seek(0, io.SeekEnd)
}

// mounts maps each mount point to the device of its topmost mount.
type mounts map[string]string

func (m Machine) mounts() (mounts, error) {
	list, err := m.Mounter.List()
	found := mounts{}
	for _, mount := range list {
		found[mount.Path] = mount.Device
	}
	return found, err
}

// deviceAt returns what is mounted at a path, or nothing.
func (m mounts) deviceAt(path string) string {
	return resolve(m[resolve(path)])
}

// holds reports whether a device's file system is mounted anywhere.
func (m mounts) holds(device string) bool {
	for _, mounted := range m {
		if resolve(mounted) == device {
			return true
		}
	}
	return false
}

func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) {
		return target
	}
	return path
}
