package startup

import (
	"context"
	"slices"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver/drivermanager"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

// listInterval is how often the DataVolumes are listed while a VM waits for one. The Role does not allow watching them.
const listInterval = 10 * time.Second

// volumes is what the last list of the shoot's DataVolumes has shown.
type volumes struct {
	listed time.Time
	// byMachine holds the stalls of each machine's disks, and byImage those of each cached image that exists.
	byMachine, byImage map[string][]vmstatus.Stall
}

// volumeStalls returns the stalls of a VM's disks and of the image that they are cloned from. Only the DataVolumes have
// CDI's reasons: the VM is merely "Provisioning".
func (r *reconciler) volumeStalls(
	ctx context.Context, connection *drivermanager.Connection, vm *kubevirtv1.VirtualMachine, machine *machinev1alpha1.Machine,
) ([]vmstatus.Stall, error) {
	if !vmstatus.AwaitsVolumes(vm) || time.Since(machine.CreationTimestamp.Time) < listInterval {
		return nil, nil
	}
	if time.Since(r.volumes.listed) >= listInterval {
		r.volumes = volumes{listed: time.Now()}
		if err := r.volumes.list(ctx, connection); err != nil {
			return nil, err
		}
	}
	stalls := r.volumes.byMachine[vm.Name]
	class, err := r.ClassSpecOf(ctx, machine)
	if err != nil || class.CachedImage == nil || r.volumes.byImage == nil {
		return stalls, err
	}
	ofImage, exists := r.volumes.byImage[class.CachedImage.Name]
	if !exists { // a clone would wait for it silently
		r.volumes.byImage[class.CachedImage.Name] = nil
		err = connection.Create(providercluster.WithReason(ctx, "a new machine needs the image, which was missing"), class.CachedImage)
	}
	return slices.Concat(ofImage, stalls), client.IgnoreAlreadyExists(err)
}

func (v *volumes) list(ctx context.Context, connection *drivermanager.Connection) error {
	var list cdiv1beta1.DataVolumeList
	if err := connection.List(ctx, &list, nil); err != nil {
		return err
	}
	v.byMachine, v.byImage = map[string][]vmstatus.Stall{}, map[string][]vmstatus.Stall{}
	for i := range list.Items {
		volume := &list.Items[i]
		if machine := volume.Labels[naming.LabelMachine]; machine != "" {
			v.byMachine[machine] = append(v.byMachine[machine], vmstatus.VolumeStalls(volume)...)
		} else if volume.Labels[naming.LabelImage] != "" {
			v.byImage[volume.Name] = vmstatus.VolumeStalls(volume)
		}
	}
	return nil
}
