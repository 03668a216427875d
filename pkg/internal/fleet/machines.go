// Package fleet looks at all shoots of a provider cluster at once, as its operator does.
package fleet

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/capacity"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/vmstatus"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/provider"
)

// Identity says whose a node is. Its JSON form, like that of the other results here, is part of the command's interface.
type Identity struct {
	Namespace string `json:"namespace"`
	Project   string `json:"project"`
	Shoot     string `json:"shoot"`
	ShootUID  string `json:"shootUID"`
}

// identify goes by the technical ID, which also the VMs have that are older than the project's label.
func identify(namespace string, owner v1alpha1.Owner) Identity {
	project, shoot := naming.SplitTechnicalID(owner.TechnicalID)
	return Identity{Namespace: namespace, Project: project, Shoot: shoot, ShootUID: owner.ShootUID}
}

func identityOf(object metav1.Object) Identity {
	return identify(object.GetNamespace(), naming.OwnerOfObject(object))
}

func (i Identity) compare(other Identity) int {
	return cmp.Or(cmp.Compare(i.Namespace, other.Namespace), cmp.Compare(i.Project, other.Project),
		cmp.Compare(i.Shoot, other.Shoot), cmp.Compare(i.ShootUID, other.ShootUID))
}

// Machine is the VM of one node.
type Machine struct {
	Identity
	Pool      string       `json:"pool"`
	Name      string       `json:"name"`
	Host      string       `json:"host,omitempty"`
	Addresses []netip.Addr `json:"addresses,omitempty"`
	Size
	State string `json:"state"`
	// Reason says why it is stuck.
	Reason string `json:"reason,omitempty"`
}

// Size is what guests see. It is zero while only an instancetype knows it.
type Size struct {
	CPUs   int64             `json:"cpus"`
	Memory resource.Quantity `json:"memory"`
	GPUs   int               `json:"gpus"`
}

func sizeOf(instance *kubevirtv1.VirtualMachineInstanceSpec) Size {
	cpus, memory := capacity.GuestSize(instance)
	if memory.IsZero() {
		cpus = 0
	}
	return Size{CPUs: cpus, Memory: memory, GPUs: len(instance.Domain.Devices.GPUs)}
}

// Machines returns the nodes in a namespace, or with "" in all, sorted by shoot and name.
func Machines(ctx context.Context, api *provider.Client, namespace string, now time.Time) ([]Machine, error) {
	ofNodes := provider.Owned(namespace, naming.LabelPool)
	machines, running := []Machine{}, map[client.ObjectKey]Machine{}
	starting := map[int]*kubevirtv1.VirtualMachine{}
	lists, listing := errgroup.WithContext(ctx)
	lists.Go(func() error {
		return provider.Each(listing, api, &kubevirtv1.VirtualMachineList{}, ofNodes, func(vm *kubevirtv1.VirtualMachine) {
			if !vm.Status.Ready && vm.DeletionTimestamp == nil {
				vm.ManagedFields = nil
				starting[len(machines)] = vm.DeepCopy() // not a pointer into the page, which would keep all of that
			}
			machines = append(machines, ofVM(vm))
		})
	})
	lists.Go(func() error {
		return provider.Each(listing, api, &kubevirtv1.VirtualMachineInstanceList{}, ofNodes,
			func(instance *kubevirtv1.VirtualMachineInstance) {
				running[client.ObjectKeyFromObject(instance)] = ofInstance(instance, now)
			})
	})
	if err := lists.Wait(); err != nil {
		return nil, err
	}
	for i := range machines {
		machine := &machines[i]
		key := client.ObjectKey{Namespace: machine.Namespace, Name: machine.Name}
		if instance, found := running[key]; found {
			machine.Host, machine.Size, machine.Reason = instance.Host, instance.Size, instance.Reason
			machine.Addresses = append(instance.Addresses, slices.DeleteFunc(machine.Addresses, func(static netip.Addr) bool {
				return slices.Contains(instance.Addresses, static)
			})...)
			delete(running, key)
		}
	}
	err := explain(ctx, api, namespace, machines, starting, now)
	machines = slices.AppendSeq(machines, maps.Values(running)) // on a dead host, an instance outlives its VM
	slices.SortFunc(machines, func(a, b Machine) int { return cmp.Or(a.compare(b.Identity), cmp.Compare(a.Name, b.Name)) })
	return machines, err
}

func ofVM(vm *kubevirtv1.VirtualMachine) Machine {
	machine := Machine{
		Identity: identityOf(vm), Pool: vm.Labels[naming.LabelPool], Name: vm.Name, Addresses: naming.LabelledAddresses(vm),
		State: string(cmp.Or(vm.Status.PrintableStatus, kubevirtv1.VirtualMachineStatusUnknown)),
	}
	slices.SortFunc(machine.Addresses, netip.Addr.Compare)
	if vm.Spec.Template != nil {
		machine.Size = sizeOf(&vm.Spec.Template.Spec)
	}
	return machine
}

func ofInstance(instance *kubevirtv1.VirtualMachineInstance, now time.Time) Machine {
	machine := Machine{
		Identity: identityOf(instance), Pool: instance.Labels[naming.LabelPool], Name: instance.Name,
		Host: instance.Status.NodeName, Addresses: vmstatus.NodeAddresses(instance), Size: sizeOf(&instance.Spec),
		State: string(kubevirtv1.VirtualMachineStatusTerminating),
	}
	if lost := vmstatus.LostHost(instance, now); lost != nil {
		machine.Reason = lost.Error()
	} else if instance.Status.EvacuationNodeName != "" {
		machine.Reason = "a drain of its host waits for it"
	}
	return machine
}

// explain gives each machine that has been starting for longer than its state warrants the driver's reason.
func explain(
	ctx context.Context, api *provider.Client, namespace string, machines []Machine,
	starting map[int]*kubevirtv1.VirtualMachine, now time.Time,
) error {
	ofVolume := map[client.ObjectKey][]vmstatus.Stall{}
	if slices.ContainsFunc(slices.Collect(maps.Values(starting)), vmstatus.AwaitsVolumes) {
		if err := provider.Each(ctx, api, &cdiv1beta1.DataVolumeList{}, provider.Owned(namespace), func(volume *cdiv1beta1.DataVolume) {
			if stalls := vmstatus.VolumeStalls(volume); len(stalls) > 0 {
				ofVolume[client.ObjectKeyFromObject(volume)] = stalls
			}
		}); err != nil {
			return err
		}
	}
	for i, vm := range starting {
		var ofDisks []vmstatus.Stall
		for _, name := range vmstatus.VolumeNames(vm) {
			ofDisks = append(ofDisks, ofVolume[client.ObjectKey{Namespace: vm.Namespace, Name: name}]...)
		}
		stalls := vmstatus.VMStalls(vm, ofDisks)
		if index := slices.IndexFunc(stalls, func(stall vmstatus.Stall) bool {
			return now.Sub(vm.CreationTimestamp.Time) >= stall.Patience
		}); index >= 0 {
			machines[i].Reason = stalls[index].Err.Error()
		}
	}
	return nil
}
