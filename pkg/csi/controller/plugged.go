package controller

import (
	"context"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// reduce keeps of a VM and of its instance what says where the shoot's disks are.
func reduce(object any) (any, error) {
	identity := func(meta metav1.ObjectMeta) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: meta.Namespace, Name: meta.Name, ResourceVersion: meta.ResourceVersion, DeletionTimestamp: meta.DeletionTimestamp}
	}
	switch object := object.(type) {
	case *kubevirtv1.VirtualMachine:
		spec := ptr.Deref(object.Spec.Template, kubevirtv1.VirtualMachineInstanceTemplateSpec{}).Spec
		*object = kubevirtv1.VirtualMachine{
			ObjectMeta: identity(object.ObjectMeta),
			Spec: kubevirtv1.VirtualMachineSpec{
				Template: &kubevirtv1.VirtualMachineInstanceTemplateSpec{Spec: kubevirtv1.VirtualMachineInstanceSpec{Volumes: hotplugged(spec.Volumes)}},
			},
			Status: kubevirtv1.VirtualMachineStatus{VolumeRequests: object.Status.VolumeRequests},
		}
	case *kubevirtv1.VirtualMachineInstance:
		*object = kubevirtv1.VirtualMachineInstance{
			ObjectMeta: identity(object.ObjectMeta),
			Spec: kubevirtv1.VirtualMachineInstanceSpec{
				Volumes: hotplugged(object.Spec.Volumes), TerminationGracePeriodSeconds: object.Spec.TerminationGracePeriodSeconds,
			},
			Status: kubevirtv1.VirtualMachineInstanceStatus{
				Phase: object.Status.Phase, NodeName: object.Status.NodeName, Conditions: object.Status.Conditions,
				VolumeStatus: slices.DeleteFunc(object.Status.VolumeStatus, func(volume kubevirtv1.VolumeStatus) bool { return volume.HotplugVolume == nil }),
			},
		}
	}
	return object, nil
}

func hotplugged(volumes []kubevirtv1.Volume) (found []kubevirtv1.Volume) {
	for _, volume := range volumes {
		if volume.DataVolume != nil && volume.DataVolume.Hotpluggable {
			found = append(found, volume)
		}
	}
	return found
}

func lists(spec *kubevirtv1.VirtualMachineInstanceSpec, disk string) bool {
	return slices.ContainsFunc(spec.Volumes, func(volume kubevirtv1.Volume) bool {
		return volume.DataVolume != nil && volume.DataVolume.Hotpluggable && volume.DataVolume.Name == disk
	})
}

// vmHas also knows the queue in which the feature gate HotplugVolumes keeps a request.
func vmHas(vm *kubevirtv1.VirtualMachine, disk string) bool {
	return vm.Spec.Template != nil && lists(&vm.Spec.Template.Spec, disk) ||
		slices.ContainsFunc(vm.Status.VolumeRequests, func(request kubevirtv1.VirtualMachineVolumeRequest) bool {
			return request.AddVolumeOptions != nil && request.AddVolumeOptions.Name == disk ||
				request.RemoveVolumeOptions != nil && request.RemoveVolumeOptions.Name == disk
		})
}

// vmWants reports whether the VM has the disk once its requests are carried out.
func vmWants(vm *kubevirtv1.VirtualMachine, disk string) bool {
	return vmHas(vm, disk) && !slices.ContainsFunc(vm.Status.VolumeRequests, func(request kubevirtv1.VirtualMachineVolumeRequest) bool {
		return request.RemoveVolumeOptions != nil && request.RemoveVolumeOptions.Name == disk
	})
}

// instanceHas is true until KubeVirt has unplugged the disk.
func instanceHas(instance *kubevirtv1.VirtualMachineInstance, disk string) bool {
	return lists(&instance.Spec, disk) || statusIn(instance, disk).HotplugVolume != nil
}

// isReady needs the spec too, as a disk that is being unplugged stays Ready for a while.
func isReady(instance *kubevirtv1.VirtualMachineInstance, disk string) bool {
	return instance.IsRunning() && lists(&instance.Spec, disk) && statusIn(instance, disk).Phase == kubevirtv1.VolumeReady
}

func statusIn(instance *kubevirtv1.VirtualMachineInstance, disk string) kubevirtv1.VolumeStatus {
	for _, volume := range instance.Status.VolumeStatus {
		if volume.Name == disk {
			return volume
		}
	}
	return kubevirtv1.VolumeStatus{}
}

// reader is the cache's Get, or the provider cluster's.
type reader func(ctx context.Context, name string, into client.Object) (bool, error)

// machine is a VM and its instance. One that does not exist is empty.
type machine struct {
	vm       kubevirtv1.VirtualMachine
	instance kubevirtv1.VirtualMachineInstance
}

// readMachine reads the VM first, as a change goes from there to the instance. Another shoot's VM counts as missing.
func readMachine(ctx context.Context, read reader, name string) (*machine, error) {
	m := &machine{}
	_, err := read(ctx, name, &m.vm)
	if err == nil {
		_, err = read(ctx, name, &m.instance)
	}
	if errorclass.Of(err) == errorclass.NameClash {
		return &machine{}, nil
	}
	return m, translate(err)
}

func (m *machine) mayHave(disk string) bool {
	return vmHas(&m.vm, disk) || instanceHas(&m.instance, disk) || m.isUnvouched()
}

// isUnvouched reports whether the guest may run on a host that is cut off. Its status then proves nothing: KubeVirt drops a
// disk from it once the pod for the disk is evicted, without a word from the host.
func (m *machine) isUnvouched() bool {
	return m.instance.IsRunning() && !vmstatus.Holds(&m.instance, kubevirtv1.VirtualMachineInstanceReady) &&
		!vmstatus.Holds(&m.instance, kubevirtv1.VirtualMachineInstancePaused)
}

// holdersOf returns the VMs that the cache shows with the disk.
func (s *Server) holdersOf(ctx context.Context, disk string) (holders []string, _ error) {
	var vms kubevirtv1.VirtualMachineList
	var instances kubevirtv1.VirtualMachineInstanceList
	if err := s.cache.List(ctx, &vms); err != nil {
		return nil, translate(err)
	}
	err := s.cache.List(ctx, &instances)
	for i := range vms.Items {
		if vmHas(&vms.Items[i], disk) {
			holders = append(holders, vms.Items[i].Name)
		}
	}
	for i := range instances.Items {
		if instanceHas(&instances.Items[i], disk) {
			holders = append(holders, instances.Items[i].Name)
		}
	}
	return holders, translate(err)
}

// requestMemory is how long an attach counts that the cache does not show. It must end by itself, as another replica may
// be the one that detaches.
const requestMemory = 5 * time.Minute

// checkFree refuses a disk that another VM has, or was asked to plug in a moment ago.
func (s *Server) checkFree(ctx context.Context, disk, vm string) error {
	// In this order, as a request is forgotten once the cache shows it.
	requested, _ := s.requests.Get(disk)
	holders, err := s.holdersOf(ctx, disk)
	if other, isRequested := requested.(string); isRequested {
		holders = append(holders, other)
	}
	if others := slices.DeleteFunc(holders, func(name string) bool { return name == vm }); len(others) > 0 {
		return status.Errorf(codes.FailedPrecondition, "the disk %s is still plugged into VM %s/%s; this goes on once it is detached there",
			disk, s.provider.Namespace(), others[0])
	}
	return err
}

func (s *Server) forgetRequest(disk, vm string) {
	if requested, _ := s.requests.Get(disk); requested == vm {
		s.requests.Delete(disk)
	}
}
