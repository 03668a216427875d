package providercluster

import (
	"context"

	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// Usage is the networks and images that are still needed, as namespace/name.
type Usage struct {
	networks, images sets.Set[string]
	// unknownImages is set for a pool whose class could not be built, and that may need any image once it can.
	unknownImages bool
	podNetwork    bool
}

// Usage returns what the classes would give a new VM, and what the shoot's VMs need when they restart.
func (s *Scope) Usage(ctx context.Context, classes []*v1alpha1.MachineProviderSpec) (Usage, error) {
	usage := Usage{networks: sets.New[string](), images: sets.New[string]()}
	for _, class := range classes {
		for _, network := range class.Networks {
			usage.networks.Insert(network.Name)
		}
		usage.unknownImages = usage.unknownImages || class.VM == nil && class.Pool != ""
		if class.VM != nil {
			usage.add(class.VM)
			usage.podNetwork = usage.podNetwork || shootnetworks.NodeNetwork(class.Networks) == nil
		}
	}
	var vms kubevirtv1.VirtualMachineList
	if err := s.List(ctx, &vms, nil); err != nil {
		return Usage{}, err
	}
	for i := range vms.Items {
		usage.add(&vms.Items[i].Spec)
	}
	return usage, nil
}

func (u *Usage) add(vm *kubevirtv1.VirtualMachineSpec) {
	for _, template := range vm.DataVolumeTemplates {
		if source := template.Spec.Source; source != nil && source.PVC != nil {
			u.images.Insert(source.PVC.Namespace + "/" + source.PVC.Name)
		}
	}
	if vm.Template == nil {
		return
	}
	for _, network := range vm.Template.Spec.Networks {
		u.podNetwork = u.podNetwork || network.Pod != nil
		if network.Multus != nil {
			u.networks.Insert(network.Multus.NetworkName)
		}
	}
}

// PruneImages deletes the cached images that nothing needs.
func (s *Scope) PruneImages(ctx context.Context, usage Usage) error {
	if usage.unknownImages {
		return nil
	}
	return s.prune(ctx, dataVolumes, naming.LabelImage, usage.images)
}

// PruneNetworks deletes the retired tenant networks that nothing needs, and the retired policies once no VM is on
// the pod network.
func (s *Scope) PruneNetworks(ctx context.Context, usage Usage) error {
	if !usage.podNetwork {
		if err := s.prune(ctx, networkPolicies, naming.LabelRetired, nil); err != nil {
			return err
		}
	}
	return s.prune(ctx, networks, naming.LabelRetired, usage.networks)
}

func (s *Scope) prune(ctx context.Context, kind kind, label string, needed sets.Set[string]) error {
	candidates, err := s.listMetadata(ctx, kind, map[string]string{label: "true"})
	if err != nil {
		return err
	}
	for _, candidate := range candidates {
		if !needed.Has(client.ObjectKeyFromObject(&candidate).String()) {
			if err := s.Delete(WithReason(ctx, "no MachineClass or VM needs it any more"), &candidate); err != nil {
				return err
			}
		}
	}
	return nil
}
