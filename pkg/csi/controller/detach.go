package controller

import (
	"cmp"
	"context"
	"time"

	"github.com/container-storage-interface/spec/lib/go/csi"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// ControllerUnpublishVolume returns once the provider cluster's API server shows the disk in neither the VM nor its instance,
// and the host answers. A guest on one that does not may still write. It costs three requests.
func (s *Server) ControllerUnpublishVolume(ctx context.Context, request *csi.ControllerUnpublishVolumeRequest) (*csi.ControllerUnpublishVolumeResponse, error) {
	disk, vm := request.GetVolumeId(), s.vmOf(request.GetNodeId())
	if err := cmp.Or(call.Require("a volume", disk), call.Require("a node", request.GetNodeId())); err != nil || vm == "" {
		return &csi.ControllerUnpublishVolumeResponse{}, err
	}
	end, err := s.calls.Begin(attachment(disk, vm))
	if err != nil {
		return nil, err
	}
	defer end()
	// The cache spares the first look at the server. Whatever it has missed, a later round finds.
	const maxRounds = 4
	state, err := readMachine(ctx, s.cache.Get, vm)
	for round := 0; err == nil; round++ {
		if round > 0 && !state.mayHave(disk) {
			s.forgetRequest(disk, vm)
			return &csi.ControllerUnpublishVolumeResponse{}, nil
		} else if round > maxRounds {
			return nil, s.stillPlugged(state, disk)
		}
		if err = s.unplug(ctx, vm, disk, state); err == nil {
			state, err = readMachine(ctx, s.provider.Get, vm)
		}
	}
	return nil, err
}

// unplug takes the disk out of the VM, if state shows it there, and waits until the cache shows it gone.
func (s *Server) unplug(ctx context.Context, vm, disk string, state *machine) error {
	// On a silent host, the disk stays in the VM, where it keeps other VMs from getting it.
	if vmHas(&state.vm, disk) && !state.isUnvouched() {
		if err := s.takeOut(ctx, vm, disk); client.IgnoreNotFound(err) != nil {
			return translate(err)
		}
	}
	if waitsWith(&state.instance, disk) {
		if err := s.restartWithout(ctx, vm, disk); err != nil {
			return translate(err)
		}
	}
	return s.await(ctx, s.cache.Await, func() error {
		cached, err := readMachine(ctx, s.cache.Get, vm)
		if err != nil || !cached.mayHave(disk) {
			return err
		}
		// What unplug has gone by no longer holds, as after a host is fenced.
		if state.isUnvouched() && !cached.isUnvouched() || !waitsWith(&state.instance, disk) && waitsWith(&cached.instance, disk) {
			return nil
		}
		return s.stillPlugged(cached, disk)
	})
}

func (s *Server) takeOut(ctx context.Context, vm, disk string) error {
	return s.changeVM(ctx, vm, disk, false, func() error { return s.provider.Unplug(ctx, vm, disk) })
}

// waitsWith reports whether an instance that has no guest yet lists the disk. KubeVirt unplugs nothing from such a one.
func waitsWith(instance *kubevirtv1.VirtualMachineInstance, disk string) bool {
	return (instance.IsUnprocessed() || instance.IsScheduling()) && lists(&instance.Spec, disk)
}

// restartWithout has the VM make its instance anew, which may otherwise wait for a host for ever.
func (s *Server) restartWithout(ctx context.Context, vm, disk string) error {
	instance := &kubevirtv1.VirtualMachineInstance{}
	if found, err := s.provider.Get(ctx, vm, instance); !found || !waitsWith(instance, disk) {
		return err
	}
	return s.provider.Delete(providercluster.WithReason(ctx, "it has not started, and lists the detached disk "+disk), instance)
}

func (s *Server) stillPlugged(state *machine, disk string) error {
	if err := vmstatus.LostHost(&state.instance, time.Now()); err != nil {
		return pending("the disk %s is not detached: %v", disk, err)
	}
	return pending("KubeVirt has not yet unplugged the disk %s from VM %s/%s on host %s. If that host is dead, the guest may still write, "+
		"so fence the host: power it off, and then delete its Node in the provider cluster",
		disk, s.provider.Namespace(), cmp.Or(state.vm.Name, state.instance.Name), state.instance.Status.NodeName)
}
