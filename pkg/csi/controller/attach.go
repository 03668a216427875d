package controller

import (
	"cmp"
	"context"
	"strings"

	"github.com/container-storage-interface/spec/lib/go/csi"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/csi/internal/call"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/optional"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// ControllerPublishVolume returns once the guest has the disk. It costs three requests, and waits by watch.
func (s *Server) ControllerPublishVolume(ctx context.Context, request *csi.ControllerPublishVolumeRequest) (*csi.ControllerPublishVolumeResponse, error) {
	name, isShared := request.GetVolumeId(), call.IsShared(request.GetVolumeCapability())
	if err := cmp.Or(call.Require("a volume", name), call.Require("a node", request.GetNodeId()), call.Check(request.GetVolumeCapability())); err != nil {
		return nil, err
	}
	vm := s.vmOf(request.GetNodeId())
	keys := []string{attachment(name, vm)}
	if !isShared {
		keys = append(keys, name)
	}
	end, err := s.calls.Begin(keys...)
	if err != nil {
		return nil, err
	}
	defer end()
	volume := &cdiv1beta1.DataVolume{}
	if err := s.get(ctx, name, volume); err != nil {
		return nil, err
	}
	cached, err := s.runningMachine(ctx, vm, request.GetNodeId())
	if err == nil && !isShared {
		err = s.checkFree(ctx, name, vm)
	}
	if err != nil {
		return nil, err
	}

	disk := kubevirtv1.Disk{
		Name: name, Serial: cmp.Or(request.GetVolumeContext()[naming.CSISerialAttribute], string(volume.UID)),
		DiskDevice: kubevirtv1.DiskDevice{Disk: &kubevirtv1.DiskTarget{Bus: busIn(request.GetVolumeContext())}},
		// By default, a full storage pauses the whole VM.
		ErrorPolicy: new(kubevirtv1.DiskErrorPolicyReport), Shareable: optional.UnlessZero(isShared),
	}
	if !isReady(&cached.instance, name) || !vmHas(&cached.vm, name) {
		if err := s.plug(ctx, vm, disk); err != nil {
			return nil, err
		}
	}
	if err := s.awaitReady(ctx, vm, name); err != nil {
		return nil, err
	}
	return &csi.ControllerPublishVolumeResponse{PublishContext: map[string]string{naming.CSISerialAttribute: disk.Serial}}, nil
}

func attachment(disk, vm string) string {
	return disk + " on " + vm
}

// vmOf returns the VM in a node's ID, or nothing if that cannot be one of the shoot's.
func (s *Server) vmOf(nodeID string) string {
	if namespace, name, _ := strings.Cut(nodeID, "/"); namespace == s.provider.Namespace() && len(k8svalidation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	return ""
}

// runningMachine needs the cache to have the VM, which also shows that it was not filled from an empty list.
func (s *Server) runningMachine(ctx context.Context, vm, nodeID string) (*machine, error) {
	cached, err := readMachine(ctx, s.cache.Get, vm)
	if err != nil || cached.vm.Name != "" && cached.instance.IsRunning() && cached.instance.DeletionTimestamp == nil {
		return cached, err
	}
	live := &machine{}
	if vm != "" {
		if live, err = readMachine(ctx, s.provider.Get, vm); err != nil {
			return nil, err
		}
	}
	if live.vm.Name == "" {
		return nil, status.Errorf(codes.NotFound, "the shoot has no VM %s in the provider cluster", nodeID)
	}
	return nil, status.Errorf(codes.Unavailable, "VM %s is not known to be running; the disk is plugged in once it is", nodeID)
}

func (s *Server) plug(ctx context.Context, vm string, disk kubevirtv1.Disk) error {
	if !ptr.Deref(disk.Shareable, false) {
		s.requests.Set(disk.Name, vm, requestMemory)
	}
	err := s.changeVM(ctx, vm, disk.Name, true, func() error { return s.provider.Plug(ctx, vm, disk) })
	if err != nil && errorclass.Of(err) != errorclass.Transient {
		s.forgetRequest(disk.Name, vm)
	}
	return translate(err)
}

// changeVM plugs a disk in or out. By a conflict, KubeVirt says that the VM is as asked already, or has the opposite request.
func (s *Server) changeVM(ctx context.Context, name, disk string, plugs bool, change func() error) error {
	s.vms.LockKey(name)
	defer func() { _ = s.vms.UnlockKey(name) }() // it never fails
	// KubeVirt answers so when its own controller has changed the VM meanwhile.
	err := retry.OnError(retry.DefaultBackoff, apierrors.IsInternalError, change)
	if vm := (&kubevirtv1.VirtualMachine{}); apierrors.IsConflict(err) {
		if _, unread := s.provider.Get(ctx, name, vm); unread == nil && vmWants(vm, disk) == plugs {
			return nil
		}
	}
	return err
}

func (s *Server) awaitReady(ctx context.Context, vm, disk string) error {
	check := func(read reader) error {
		instance := &kubevirtv1.VirtualMachineInstance{}
		if _, err := read(ctx, vm, instance); err != nil || isReady(instance, disk) {
			return translate(err)
		}
		state := statusIn(instance, disk)
		return pending("KubeVirt has not plugged the disk %s into VM %s/%s on host %s: its phase is %q (%s); read the events of that VM's instance, "+
			"and check the namespace's quota and that the host reaches the storage",
			disk, s.provider.Namespace(), vm, instance.Status.NodeName, state.Phase, cmp.Or(state.Message, "no reason is given"))
	}
	err := s.await(ctx, s.cache.Await, func() error { return check(s.cache.Get) })
	if status.Code(err) == codes.DeadlineExceeded && ctx.Err() == nil {
		return cmp.Or(s.takeBack(ctx, vm, disk), err)
	} else if err != nil {
		return err
	}
	s.forgetRequest(disk, vm)
	// The cache may still show an earlier attach.
	return check(s.provider.Get)
}

// takeBack unplugs a disk that does not come up. One pod holds all of a VM's disks, so it would block the others, and the
// VM's next boot.
func (s *Server) takeBack(ctx context.Context, vm, disk string) error {
	live, err := readMachine(ctx, s.provider.Get, vm)
	if err != nil || isReady(&live.instance, disk) || !vmHas(&live.vm, disk) || live.isUnvouched() {
		return err
	}
	return translate(s.takeOut(ctx, vm, disk))
}
