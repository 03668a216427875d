package guests

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// Launch is an instance, with what KubeVirt, CDI and the CNIs have prepared for it.
type Launch struct {
	Instance *kubevirtv1.VirtualMachineInstance
	// VM owns the disks, which outlast the instance.
	VM types.UID
	// Volumes and Links are keyed by their names in the instance's spec.
	Volumes map[string]Volume
	Links   map[string]Link
	// WithoutAgent leaves out the port that makes a guest start its agent.
	WithoutAgent bool
}

// Volume is the content of a disk: an image, blank space, or the files of an ISO.
type Volume struct {
	// SourceURL is empty for a blank volume.
	SourceURL string
	Bytes     int64

	Label string
	Files map[string][]byte
}

// Guest is a running QEMU.
type Guest struct {
	// Console is the file that gets the serial console.
	Console string

	dir     string
	process *local.Process
	// plugged holds the size of each hot-plugged disk. One caller at a time works on an instance.
	plugged map[string]int64
	// agentMutex is held for one exchange, as the agent's socket takes one client at a time.
	agentMutex sync.Mutex
}

// Boot starts an instance's guest, unless it runs already.
func (h *Hypervisor) Boot(ctx context.Context, launch Launch) error {
	instance := launch.Instance
	if h.Guest(instance.UID) != nil {
		return nil
	}
	guest := &Guest{
		dir: h.path(string(instance.UID)), Console: filepath.Join(h.runner.LogDir(), "console-"+instance.Name+".log"), plugged: map[string]int64{},
	}
	if err := errors.Join(os.MkdirAll(guest.dir, 0o700), os.MkdirAll(h.path(string(launch.VM)), 0o700)); err != nil {
		return err
	}
	disks := map[string]string{}
	for name, volume := range launch.Volumes {
		disks[name] = h.path(string(launch.VM), name)
		if err := h.writeDisk(ctx, disks[name], volume); err != nil {
			return err
		}
	}
	qemu, err := qemuCommand(launch, disks, guest)
	if err != nil {
		return err
	}
	if guest.process, err = h.start("qemu-"+instance.Name, append(h.inHost(h.networkScript(launch), "--net"), qemu...)...); err != nil {
		return err
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.running[instance.UID] = guest
	return nil
}

// writeDisk makes an ISO anew at every boot, as KubeVirt does, and any other disk once.
func (h *Hypervisor) writeDisk(ctx context.Context, path string, volume Volume) error {
	if volume.Files != nil {
		dir := path + ".files"
		defer os.RemoveAll(dir)
		for name, content := range volume.Files {
			file := filepath.Join(dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600)); err != nil {
				return err
			}
		}
		return local.Execute(ctx, "genisoimage", "-output", path, "-volid", volume.Label, "-joliet", "-rock", dir)
	}
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	args := []string{"create", "-f", "qcow2"}
	if volume.SourceURL != "" {
		variant, err := VariantOf(volume.SourceURL)
		if err != nil {
			return err
		}
		if h.images[variant] == "" {
			return fmt.Errorf("this landscape was started without the guest image %s", variant)
		}
		args = append(args, "-b", h.images[variant], "-F", "raw")
	}
	return local.Execute(ctx, "qemu-img", append(args, path, fmt.Sprint(volume.Bytes))...)
}

// Stop presses an instance's power button, and pulls the plug once the guest is off or the grace period is over.
func (h *Hypervisor) Stop(ctx context.Context, instance types.UID, grace time.Duration) {
	guest := h.Guest(instance)
	if guest == nil {
		return
	}
	_, _ = guest.monitor("system_powerdown") // if QEMU has crashed, the wait below ends at once
	_ = local.Await(ctx, grace, func() error {
		if status, err := guest.monitor("info status"); err == nil && !strings.Contains(status, "shutdown") {
			return errors.New("the guest is running")
		}
		return nil
	})
	guest.process.Stop()
	_ = os.RemoveAll(guest.dir)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	delete(h.running, instance)
}

// monitor gives QEMU's monitor one command, and returns what it prints.
func (g *Guest) monitor(command string) (string, error) {
	connection, err := g.dial("monitor", 5*time.Second)
	if err != nil {
		return "", err
	}
	defer func() { _ = connection.Close() }()
	if _, err := fmt.Fprintln(connection, command); err != nil {
		return "", err
	}
	// It prompts when it is connected to, and again when the command is done.
	var output string
	for reader := bufio.NewReader(connection); strings.Count(output, "(qemu)") < 2; {
		more, err := reader.ReadString(')')
		if output += more; err != nil {
			return output, err
		}
	}
	return output, nil
}

func (g *Guest) dial(socket string, timeout time.Duration) (net.Conn, error) {
	connection, err := net.DialTimeout("unix", filepath.Join(g.dir, socket), timeout)
	if err != nil {
		return nil, err
	}
	return connection, connection.SetDeadline(time.Now().Add(timeout))
}
