// Package guests boots VirtualMachineInstances in QEMU's software emulation. Each runs in a network namespace of its
// own, which has no route out: all that a guest reaches is what has been exposed to it.
package guests

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// Hypervisor runs the guests of one landscape.
type Hypervisor struct {
	*Gateway
	// images maps a variant to its disk.
	images map[string]string

	mutex sync.Mutex
	// running is keyed by the instance's UID.
	running map[types.UID]*Guest
}

// Start builds the images that are not cached yet, and starts the registry from which guests pull.
func Start(ctx context.Context, runner *local.Runner, progress io.Writer) (*Hypervisor, error) {
	h := &Hypervisor{images: map[string]string{}, running: map[types.UID]*Guest{}}
	h.Gateway = &Gateway{runner: runner, address: netip.MustParseAddr(exposedAddress), listen: func(port int) string {
		return "UNIX-LISTEN:" + h.socketOf(port) + ",fork,unlink-early"
	}}
	var dir string
	for _, variant := range Variants {
		var err error
		if dir, err = cachedImage(ctx, variant, progress); err != nil {
			return nil, err
		}
		h.images[variant] = filepath.Join(dir, "disk.raw")
	}
	if err := os.MkdirAll(h.path(), 0o700); err != nil {
		return nil, err
	}
	return h, h.startRegistry(ctx, filepath.Join(dir, "busybox"))
}

// CheckTools names, in one error, all the programs that real guests need and that are missing.
func CheckTools() error {
	missing := sets.New[string]()
	for program, debianPackage := range map[string]string{
		"qemu-system-x86_64": "qemu-system-x86", "qemu-img": "qemu-utils", "genisoimage": "genisoimage",
		"mmdebstrap": "mmdebstrap", "sfdisk": "fdisk", "mke2fs": "e2fsprogs",
		"unshare": "util-linux", "ip": "iproute2", "dnsmasq": "dnsmasq-base", "socat": "socat",
	} {
		if _, err := exec.LookPath(program); err != nil {
			missing.Insert(debianPackage)
		}
	}
	var remedies []string
	if len(missing) > 0 {
		remedies = append(remedies, "on Debian or Ubuntu, run: sudo apt-get install "+strings.Join(sets.List(missing), " ")+
			" (and put /usr/sbin on the PATH)")
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		remedies = append(remedies, "install micromamba, which gets the kubelet from conda-forge")
	}
	if len(remedies) > 0 {
		return errors.New("real guests need programs that are missing:\n  " + strings.Join(remedies, "\n  "))
	}
	return nil
}

// Guest returns the guest of an instance, or nil if it has not been booted.
func (h *Hypervisor) Guest(instance types.UID) *Guest {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.running[instance]
}

// RemoveDisks deletes the disks of a VM whose guest has stopped.
func (h *Hypervisor) RemoveDisks(vm types.UID) error {
	return os.RemoveAll(h.path(string(vm)))
}

func (h *Hypervisor) path(elements ...string) string {
	return filepath.Join(append([]string{h.runner.Dir, "guests"}, elements...)...)
}

func (h *Hypervisor) socketOf(port int) string {
	return h.path(fmt.Sprint("port-", port))
}

func run(ctx context.Context, program string, args ...string) error {
	if output, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		const tail = 2000
		return fmt.Errorf("%s: %w\n%s", program, err, output[max(len(output)-tail, 0):])
	}
	return nil
}
