// Package guests boots VirtualMachineInstances in QEMU's software emulation. Each runs in a network namespace of its
// own. There is no route out: a guest reaches the others, the hosts' namespace, and what has been exposed to it.
package guests

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// Hypervisor runs the guests of one landscape.
type Hypervisor struct {
	*Gateway
	// images maps a variant to its disk.
	images map[string]string
	// hostPID is a process in the hosts' namespace, and links counts the links to that.
	hostPID int
	links   atomic.Int32

	mutex sync.Mutex
	// running is keyed by the instance's UID.
	running map[types.UID]*Guest
}

// Prepare builds and installs what guests of these variants need. It is the only step that downloads anything.
func Prepare(ctx context.Context, runner *local.Runner, variants []string, progress io.Writer) error {
	for _, variant := range variants {
		if _, err := cachedImage(ctx, variant, progress); err != nil {
			return err
		}
	}
	_, err := local.NodeProgram(ctx, "kubelet")
	return errors.Join(err, runner.BuildGardener(ctx, nodeAgent))
}

// Start starts the registry from which guests of the prepared variants pull.
func Start(ctx context.Context, runner *local.Runner, variants []string, progress io.Writer) (*Hypervisor, error) {
	h := &Hypervisor{images: map[string]string{}, running: map[types.UID]*Guest{}}
	h.Gateway = &Gateway{runner: runner, address: netip.MustParseAddr(exposedAddress), listen: func(port int) string {
		return "UNIX-LISTEN:" + h.socketOf(port) + ",fork,unlink-early"
	}}
	var dir string
	for _, variant := range variants {
		var err error
		if dir, err = cachedImage(ctx, variant, progress); err != nil {
			return nil, err
		}
		h.images[variant] = filepath.Join(dir, "disk.raw")
	}
	if err := os.MkdirAll(h.path(), 0o700); err != nil {
		return nil, err
	}
	return h, errors.Join(h.startHost(ctx), h.startRegistry(ctx, filepath.Join(dir, "busybox")))
}

// Tools are the programs that real guests need.
var Tools = local.Tools{
	"qemu-system-x86_64": "qemu-system-x86", "qemu-img": "qemu-utils", "genisoimage": "genisoimage",
	"mmdebstrap": "mmdebstrap", "sfdisk": "fdisk", "mke2fs": "e2fsprogs",
	"unshare": "util-linux", "nsenter": "util-linux", "ip": "iproute2", "dnsmasq": "dnsmasq-base", "socat": "socat",
	"nft": "nftables", "curl": "curl", "micromamba": "",
}

// Guest returns the guest of an instance, or nil if it has not been booted.
func (h *Hypervisor) Guest(instance types.UID) *Guest {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.running[instance]
}

// RemoveDisks deletes the disks of a VM whose guest has stopped, or that of a claim.
func (h *Hypervisor) RemoveDisks(owner types.UID) error {
	return os.RemoveAll(h.path(string(owner)))
}

func (h *Hypervisor) path(elements ...string) string {
	return filepath.Join(append([]string{h.runner.Dir, "guests"}, elements...)...)
}

func (h *Hypervisor) socketOf(port int) string {
	return h.path(fmt.Sprint("port-", port))
}
