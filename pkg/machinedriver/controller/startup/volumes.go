package startup

import (
	"cmp"
	"context"
	"slices"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// volumeStalls returns the stalls of a VM's disks and of the image that they are cloned from. Only the DataVolumes have
// CDI's reasons: the VM is merely "Provisioning".
func (r *reconciler) volumeStalls(
	ctx context.Context, connection *drivermanager.Connection, vm *kubevirtv1.VirtualMachine, machine *machinev1alpha1.Machine,
) (stalls []vmstatus.Stall, _ error) {
	if !vmstatus.AwaitsVolumes(vm) {
		return nil, nil
	}
	var disks cdiv1beta1.DataVolumeList
	if err := connection.Cache.ListLabelled(ctx, &disks, map[string]string{naming.LabelMachine: vm.Name}); err != nil {
		return nil, err
	}
	// A cache has no order, and the Machine's message must not change back and forth.
	slices.SortFunc(disks.Items, func(a, b cdiv1beta1.DataVolume) int { return cmp.Compare(a.Name, b.Name) })
	for i := range disks.Items {
		stalls = append(stalls, vmstatus.VolumeStalls(&disks.Items[i])...)
	}
	class, err := r.ClassSpecOf(ctx, machine)
	if err != nil || class.CachedImage == nil {
		return stalls, err
	}
	image := &cdiv1beta1.DataVolume{}
	found, err := connection.Cache.Get(ctx, class.CachedImage.Name, image)
	if found {
		return append(vmstatus.VolumeStalls(image), stalls...), nil
	} else if err == nil { // a clone would wait for it silently
		err = connection.Create(providercluster.WithReason(ctx, "a new machine needs the image, which was missing"),
			class.CachedImage)
	}
	return stalls, client.IgnoreAlreadyExists(err)
}
