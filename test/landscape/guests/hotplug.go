package guests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// Plug gives a running guest the sparse file of a claim as a SCSI disk of this size, or grows the disk that it has.
func (h *Hypervisor) Plug(instance types.UID, disk kubevirtv1.Disk, claim types.UID, size int64) error {
	guest, path := h.Guest(instance), h.path(string(claim))
	if disk.Disk == nil || disk.Disk.Bus != kubevirtv1.DiskBusSCSI {
		return fmt.Errorf("disk %s: the landscape's real guests hot-plug only on the scsi bus", disk.Name)
	}
	var err error
	switch present, isPlugged := guest.plugged[disk.Name]; {
	case !isPlugged:
		// QEMU cuts a longer serial only in the device's ID, which libvirt sets apart.
		err = errors.Join(growFile(path, size),
			guest.order("OK", "drive_add 0 if=none,id=%s,format=raw,cache=unsafe,werror=%s,file=%s", disk.Name, errorPolicy(disk), path),
			guest.order("", "device_add scsi-hd,bus=scsi.0,id=%[1]s,drive=%[1]s,serial=%[2]s,device_id=%.20[2]s", disk.Name, disk.Serial))
	case size > present:
		err = guest.order("", "block_resize %s %dB", disk.Name, size)
	}
	if err == nil {
		guest.plugged[disk.Name] = size
	}
	return err
}

func errorPolicy(disk kubevirtv1.Disk) kubevirtv1.DiskErrorPolicy {
	return *cmp.Or(disk.ErrorPolicy, new(kubevirtv1.DiskErrorPolicyStop))
}

func growFile(path string, size int64) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && info.Size() < size {
		err = file.Truncate(size)
	}
	return errors.Join(err, file.Close())
}

// Unplug takes a disk out, whatever the guest does with it.
func (g *Guest) Unplug(name string) error {
	if _, isPlugged := g.plugged[name]; !isPlugged {
		return nil
	}
	err := g.order("", "device_del %s", name)
	if err == nil {
		delete(g.plugged, name)
	}
	return err
}

// order gives the monitor a command, which has failed unless it prints what is expected.
func (g *Guest) order(expected, format string, args ...any) error {
	output, err := g.monitor(fmt.Sprintf(format, args...))
	// The greeting and the echo take a line each, and the prompt comes last.
	lines := strings.Split(output, "\r\n")
	if err == nil && strings.Join(lines[min(2, len(lines)-1):len(lines)-1], "") != expected {
		return fmt.Errorf("QEMU has refused %s: %s", strings.Fields(format)[0], lines[min(2, len(lines)-1):])
	}
	return err
}

// CopyDisk gives a claim or a snapshot the data of another, unless it has some. A disk that no guest has had holds none.
func (h *Hypervisor) CopyDisk(ctx context.Context, from, to types.UID) error {
	if _, err := os.Stat(h.path(string(from))); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	return local.Execute(ctx, "cp", "--no-clobber", "--sparse=always", h.path(string(from)), h.path(string(to)))
}
