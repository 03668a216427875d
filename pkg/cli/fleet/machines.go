// Package fleet looks at all shoots of a provider cluster at once, as its operator does.
package fleet

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/capacity"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// Identity says whose a node is. Its JSON form, like that of the other results here, is part of the command's interface.
type Identity struct {
	// Context names the provider cluster, where a command looks at several.
	Context   string `json:"context,omitempty"`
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
func Machines(ctx context.Context, api *providercluster.Client, namespace string, now time.Time) ([]Machine, error) {
	ofNodes := providercluster.Owned(namespace, naming.LabelPool)
	defined, running := map[client.ObjectKey]Machine{}, map[client.ObjectKey]Machine{}
	lists, listing := errgroup.WithContext(ctx)
	lists.Go(func() error {
		return providercluster.Each(listing, api, providercluster.VMMetadataList(),
			providercluster.Recent(ofNodes), func(vm *metav1.PartialObjectMetadata) {
				machine := named(vm)
				machine.Addresses = slices.SortedFunc(slices.Values(naming.LabelledAddresses(vm)), netip.Addr.Compare)
				defined[client.ObjectKeyFromObject(vm)] = machine
			})
	})
	lists.Go(func() error {
		return providercluster.Each(listing, api, &kubevirtv1.VirtualMachineInstanceList{}, providercluster.Recent(ofNodes),
			func(instance *kubevirtv1.VirtualMachineInstance) {
				running[client.ObjectKeyFromObject(instance)] = ofInstance(instance, now)
			})
	})
	topics := []string{providercluster.TopicEvacuation, providercluster.TopicStartup, providercluster.TopicStray}
	notes := make([]map[client.ObjectKey]providercluster.Note, len(topics))
	for i, topic := range topics {
		lists.Go(func() (err error) {
			if notes[i], err = api.Notes(listing, namespace, topic); errorclass.Of(err) == errorclass.Unauthorized {
				return nil // the VMs are worth seeing without them
			}
			return err
		})
	}
	if err := lists.Wait(); err != nil {
		return nil, err
	}
	// Whole VMs are costly to list, and say more than their instances only where those do not simply run.
	unsettled := sets.New[Identity]()
	for key, vm := range defined {
		machine, found := running[key]
		if !found {
			machine = vm
		}
		machine.Addresses = append(slices.DeleteFunc(slices.Clone(machine.Addresses), func(address netip.Addr) bool {
			return slices.Contains(vm.Addresses, address)
		}), vm.Addresses...)
		if running[key] = machine; machine.State == "" {
			unsettled.Insert(machine.Identity)
		}
	}
	for shoot := range unsettled {
		if err := explain(ctx, api, shoot, running, now); err != nil {
			return nil, err
		}
	}
	machines := []Machine{}
	for key, machine := range running {
		for _, onTopic := range notes {
			if note, found := onTopic[key]; found {
				machine.Reason = strings.TrimPrefix(machine.Reason+": "+note.Text, ": ")
			}
		}
		// Its VM has gone. On a dead host, the instance stays.
		machine.State = cmp.Or(machine.State, string(kubevirtv1.VirtualMachineStatusTerminating))
		machines = append(machines, machine)
	}
	slices.SortFunc(machines, func(a, b Machine) int { return cmp.Or(a.compare(b.Identity), cmp.Compare(a.Name, b.Name)) })
	return machines, nil
}

func named(object metav1.Object) Machine {
	return Machine{Identity: identityOf(object), Pool: object.GetLabels()[naming.LabelPool], Name: object.GetName()}
}

// ofInstance gives a state only to an instance that is ready and stays where it is.
func ofInstance(instance *kubevirtv1.VirtualMachineInstance, now time.Time) Machine {
	machine := named(instance)
	machine.Host, machine.Addresses, machine.Size = instance.Status.NodeName,
		vmstatus.NodeAddresses(instance), sizeOf(&instance.Spec)
	migration := instance.Status.MigrationState
	if instance.DeletionTimestamp == nil && (migration == nil || migration.EndTimestamp != nil) &&
		vmstatus.Holds(instance, kubevirtv1.VirtualMachineInstanceReady) {
		machine.State = string(kubevirtv1.VirtualMachineStatusRunning)
	}
	if lost := vmstatus.LostHost(instance, now); lost != nil {
		machine.Reason = lost.Error()
	} else if instance.Status.EvacuationNodeName != "" {
		machine.Reason = "a drain of its host waits for it"
	}
	return machine
}

// explain gives a shoot's machines their VMs' states, and the driver's reason for one that has taken too long to start.
func explain(
	ctx context.Context, api *providercluster.Client, shoot Identity, machines map[client.ObjectKey]Machine, now time.Time,
) error {
	owned := providercluster.Owned(shoot.Namespace)
	client.MatchingLabels{naming.LabelShootUID: shoot.ShootUID}.ApplyToList(&owned)
	ofVolume := map[string][]vmstatus.Stall{}
	if err := providercluster.Each(ctx, api, &cdiv1beta1.DataVolumeList{}, providercluster.Recent(owned), func(volume *cdiv1beta1.DataVolume) {
		ofVolume[volume.Name] = vmstatus.VolumeStalls(volume)
	}); err != nil {
		return err
	}
	return providercluster.Each(ctx, api, &kubevirtv1.VirtualMachineList{}, providercluster.Recent(owned), func(vm *kubevirtv1.VirtualMachine) {
		machine, found := machines[client.ObjectKeyFromObject(vm)]
		if !found {
			return
		}
		machine.State = string(cmp.Or(vm.Status.PrintableStatus, kubevirtv1.VirtualMachineStatusUnknown))
		if machine.Memory.IsZero() && vm.Spec.Template != nil {
			machine.Size = sizeOf(&vm.Spec.Template.Spec)
		}
		var ofDisks []vmstatus.Stall
		for _, name := range vmstatus.VolumeNames(vm) {
			ofDisks = append(ofDisks, ofVolume[name]...)
		}
		for _, stall := range vmstatus.Stalls(vm, ofDisks) {
			if machine.Reason == "" && now.Sub(vm.CreationTimestamp.Time) >= stall.Patience {
				machine.Reason = stall.Err.Error()
			}
		}
		machines[client.ObjectKeyFromObject(vm)] = machine
	})
}
