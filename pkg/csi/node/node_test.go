package node_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	mountutils "k8s.io/mount-utils"
	utilexec "k8s.io/utils/exec"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/node"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture/fakenode"
)

const (
	serial   = "0b6f1c2d-8a4b-4c53-9d57-5f0c1f3e7e90"
	diskSize = 16 << 20
)

// rig is a node with a root disk that has no serial, and one volume.
type rig struct {
	*testing.T
	fakenode.Node
	server                *node.Server
	disk, staging, target string
	capability            *csi.VolumeCapability
	attributes            map[string]string
	programs              *programs
}

// programs records those that are run, and calls before ahead of each.
type programs struct {
	utilexec.Interface
	names  []string
	before func()
}

func (p *programs) Command(name string, args ...string) utilexec.Cmd {
	p.names = append(p.names, name)
	p.before()
	return p.Interface.Command(name, args...)
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{
		T: t, Node: fakenode.New(t), staging: filepath.Join(t.TempDir(), "staging"), target: filepath.Join(t.TempDir(), "target"),
		attributes: map[string]string{naming.CSISerialAttribute: serial},
		capability: fixture.OneWriter(),
	}
	r.programs = &programs{Interface: r.Exec, before: func() {}}
	r.Exec = r.programs
	r.server = node.New("tenant/vm", "north-a", r.Machine)
	r.plug("sda", "", diskSize)
	r.disk = r.plug("sdb", serial, diskSize)
	return r
}

func (r *rig) plug(name, serial string, size int64) string {
	path, err := r.Plug(name, serial, size)
	require.NoError(r, err)
	return path
}

// shell runs a script with the disk as $1.
func (r *rig) shell(script string) string {
	output, err := exec.CommandContext(r.Context(), "sh", "-ec", script, "script", r.disk).CombinedOutput()
	require.NoError(r, err, "%s", output)
	return strings.TrimSpace(string(output))
}

func (r *rig) checksum() []byte {
	file, err := os.Open(r.disk)
	require.NoError(r, err)
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	require.NoError(r, cmp.Or(err, file.Close()))
	return sum.Sum(nil)
}

func (r *rig) stage(ctx context.Context) error {
	_, err := r.server.NodeStageVolume(ctx, &csi.NodeStageVolumeRequest{
		VolumeId: "pvc-a", StagingTargetPath: r.staging, VolumeCapability: r.capability, VolumeContext: r.attributes,
	})
	return err
}

func (r *rig) publish(readOnly bool) error {
	_, err := r.server.NodePublishVolume(r.Context(), &csi.NodePublishVolumeRequest{
		VolumeId: "pvc-a", StagingTargetPath: r.staging, TargetPath: r.target, VolumeCapability: r.capability, VolumeContext: r.attributes, Readonly: readOnly,
	})
	return err
}

func (r *rig) unpublish() error {
	_, err := r.server.NodeUnpublishVolume(r.Context(), &csi.NodeUnpublishVolumeRequest{VolumeId: "pvc-a", TargetPath: r.target})
	return err
}

func (r *rig) expand(size int64) error {
	_, err := r.server.NodeExpandVolume(r.Context(), &csi.NodeExpandVolumeRequest{
		VolumeId: "pvc-a", VolumePath: r.staging, CapacityRange: &csi.CapacityRange{RequiredBytes: size},
	})
	return err
}

func (r *rig) mountAt(path string) (found mountutils.MountPoint) {
	for _, mount := range r.Mounts.MountPoints {
		if mount.Path == path {
			found = mount
		}
	}
	return found
}

func (r *rig) requireCode(err error, code codes.Code, message string) {
	r.Helper()
	require.Equal(r, code.String(), status.Code(err).String(), err)
	require.ErrorContains(r, err, message)
}

func TestAnEmptyDiskIsFormattedOnce(t *testing.T) {
	for wanted, size := range map[string]int64{"": diskSize, "xfs": 300 << 20} {
		t.Run(wanted, func(t *testing.T) {
			r := newRig(t)
			r.plug("sdb", serial, size)
			r.capability.GetMount().FsType, r.capability.GetMount().MountFlags = wanted, []string{"noatime,nodev"}
			require.NoError(t, cmp.Or(r.stage(t.Context()), r.stage(t.Context())))
			fsType := cmp.Or(wanted, "ext4")
			require.Equal(t, serial+"\n"+fsType, r.shell(`blkid -p -s UUID -o value "$1"; blkid -p -s TYPE -o value "$1"`))
			require.Equal(t, []string{"blkid", "blkid", "mkfs." + fsType}, r.programs.names)
			require.Len(t, r.Mounts.MountPoints, 1)
			require.Subset(t, r.mountAt(r.staging).Opts, []string{"noatime", "nodev"})
		})
	}
}

func TestADiskThatHoldsAnythingIsLeftAsItIs(t *testing.T) {
	const wipe = `dd if=/dev/zero of="$1" bs=4k count=1 conv=notrunc`
	for name, c := range map[string]struct {
		script, fsType, message string
		wasMadeBlank            bool
	}{
		"partitions":            {script: `echo type=83 | sfdisk "$1"`, message: "probably partitions", wasMadeBlank: true},
		"swap":                  {script: `mkswap "$1"`, message: "holds swap", wasMadeBlank: true},
		"another file system":   {script: `mkfs.ext4 "$1"`, fsType: "xfs", message: "holds ext4"},
		"raw data near the end": {script: `echo row | dd of="$1" bs=1M seek=15 conv=notrunc`, message: "holds data"},
		"a lost superblock":     {script: `mkfs.ext4 -U ` + serial + ` "$1"; ` + wipe, message: "holds data", wasMadeBlank: true},
		"another's lost one":    {script: `mkfs.ext4 "$1"; ` + wipe, message: "holds data"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.shell(c.script)
			before := r.checksum()
			if r.capability.GetMount().FsType = c.fsType; c.wasMadeBlank {
				r.attributes[naming.CSIBlankAttribute] = "true"
			}
			r.requireCode(r.stage(t.Context()), codes.FailedPrecondition, c.message)
			r.requireCode(r.publish(false), codes.FailedPrecondition, c.message)
			require.Equal(t, before, r.checksum())
			require.Empty(t, r.Mounts.MountPoints)
		})
	}
}

func TestANewDiskOfEncryptedStorageIsFormatted(t *testing.T) {
	r := newRig(t)
	noise := make([]byte, diskSize)
	_, err := rand.NewChaCha8([32]byte{}).Read(noise)
	require.NoError(t, cmp.Or(err, os.WriteFile(r.disk, noise, 0o600)))
	r.attributes[naming.CSIBlankAttribute] = "true"
	require.NoError(t, r.stage(t.Context()))
	require.Contains(t, r.programs.names, "mkfs.ext4")
}

func TestTheSearchForDataOutlastsTimeOuts(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r.requireCode(r.stage(ctx), codes.DeadlineExceeded, "1 MiB are")
	r.requireCode(r.stage(ctx), codes.DeadlineExceeded, "2 MiB are")
	require.NoError(t, r.stage(t.Context()))
}

func TestOnlyTheSerialFindsADisk(t *testing.T) {
	r := newRig(t)
	r.attributes = nil
	r.requireCode(r.stage(t.Context()), codes.InvalidArgument, "lacks the attribute serial")
	r.attributes = map[string]string{naming.CSISerialAttribute: "another"}
	r.requireCode(r.stage(t.Context()), codes.NotFound, "no disk with the serial another")
	r.attributes[naming.CSISerialAttribute] = serial
	r.plug("vda", "", diskSize)
	require.NoError(t, r.SetAttribute("vda", "serial", serial[:20]))
	r.requireCode(r.stage(t.Context()), codes.FailedPrecondition, "[sdb vda] all have the serial")
	require.Empty(t, r.programs.names)
}

func TestADiskOfMultipathdIsMountedThroughIt(t *testing.T) {
	r := newRig(t)
	holder := r.plug("dm-0", "", diskSize)
	require.NoError(t, cmp.Or(r.SetAttribute("sdb", "holders/dm-0", ""), r.SetAttribute("dm-0", "dm/uuid", "mpath-0QEMU")))
	require.NoError(t, r.stage(t.Context()))
	require.Equal(t, holder, r.mountAt(r.staging).Device)
}

func TestAFileSystemIsCheckedAndFillsItsDisk(t *testing.T) {
	r := newRig(t)
	r.shell(`mkfs.ext4 -b 4096 "$1"`)
	r.plug("sdb", serial, 2*diskSize)
	require.NoError(t, r.stage(t.Context()))
	require.Contains(t, r.programs.names, "fsck")
	require.Regexp(t, `Block count: +8192\n`, r.shell(`dumpe2fs -h "$1"`))
}

func TestReadOnlyIsHonoured(t *testing.T) {
	r := newRig(t)
	require.NoError(t, cmp.Or(r.stage(t.Context()), r.publish(true)))
	require.Equal(t, []string{"bind", "ro"}, r.mountAt(r.target).Opts)
	require.NotContains(t, r.mountAt(r.staging).Opts, "ro")
}

func TestABlockVolumeIsNeverLookedInto(t *testing.T) {
	r := newRig(t)
	r.capability.AccessType = &csi.VolumeCapability_Block{Block: &csi.VolumeCapability_BlockVolume{}}
	require.NoError(t, cmp.Or(r.stage(t.Context()), r.publish(false), r.publish(false)))
	require.Len(t, r.Mounts.MountPoints, 1)
	require.Equal(t, r.disk, r.mountAt(r.target).Device)
	require.Empty(t, r.programs.names)
}

func TestAVolumeOfKubeVirtsDriverIsStagedAtItsNextPod(t *testing.T) {
	r := newRig(t)
	r.shell(`mkfs.ext4 "$1"`)
	before := r.checksum()
	require.NoError(t, r.Mounts.Mount(r.disk, t.TempDir(), "ext4", nil))
	require.NoError(t, r.publish(false))
	require.Equal(t, []string{r.disk, r.disk}, []string{r.mountAt(r.staging).Device, r.mountAt(r.target).Device})
	require.Equal(t, []string{"blkid"}, r.programs.names, "a file system in use is not checked")
	require.Equal(t, before, r.checksum())
}

func TestUnpublishRemovesNoFile(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.publish(false))
	// As under a second mount, or where a pod has written beside its volume.
	file := filepath.Join(r.target, "orders")
	require.NoError(t, os.WriteFile(file, bytes.Repeat([]byte("row"), 3), 0o600))
	r.requireCode(r.unpublish(), codes.Internal, "not empty")
	require.NoError(t, os.Remove(file))
	require.NoError(t, cmp.Or(r.unpublish(), r.unpublish()))
	require.NoDirExists(t, r.target)
}

func TestOneCallAtATimeWorksOnAVolume(t *testing.T) {
	r := newRig(t)
	var meanwhile error
	r.programs.before = func() { meanwhile = r.unpublish() }
	require.NoError(t, r.stage(t.Context()))
	r.requireCode(meanwhile, codes.Aborted, "still working on pvc-a")
}

func TestExpansionWaitsUntilTheGuestSeesTheSize(t *testing.T) {
	r := newRig(t)
	r.requireCode(r.expand(2*diskSize), codes.NotFound, "no volume is mounted")
	require.NoError(t, r.stage(t.Context()))
	r.requireCode(r.expand(2*diskSize), codes.Unavailable, "still sees 16777216 of the 33554432 bytes")
	require.NotContains(t, r.programs.names, "resize2fs")
	r.plug("sdb", serial, 2*diskSize)
	require.NoError(t, r.expand(2*diskSize))
	require.Contains(t, r.programs.names, "resize2fs")
}

func TestADiskThatNeverGrowsIsStillMounted(t *testing.T) {
	r := newRig(t)
	r.Patience = time.Millisecond
	r.server = node.New("tenant/vm", "north-a", r.Machine)
	require.NoError(t, r.stage(t.Context()))
	for range 8 {
		r.requireCode(r.expand(2*diskSize), codes.Unavailable, "still sees")
	}
	r.requireCode(r.expand(2*diskSize), codes.FailedPrecondition, "still sees")
	r.requireCode(r.expand(3*diskSize), codes.Unavailable, "still sees")
}
