package simulated

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientretry "k8s.io/client-go/util/retry"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// registerSubresources serves virt-api's requests for hot-plugging, and for calling an evacuation off.
// The API server passes them on once it has an APIService.
func (s *Simulator) registerSubresources(mgr manager.Manager) {
	const version = kubevirtv1.SubresourceGroupName + "/v1"
	server, vm := mgr.GetWebhookServer(), "PUT /apis/"+version+"/namespaces/{namespace}/virtualmachines/{name}/"
	server.Register("/apis/"+version, http.HandlerFunc(func(writer http.ResponseWriter, _ *http.Request) {
		writer.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(writer).Encode(metav1.APIResourceList{GroupVersion: version, APIResources: []metav1.APIResource{
			{Name: "virtualmachines/addvolume", Namespaced: true}, {Name: "virtualmachines/removevolume", Namespaced: true},
			{Name: "virtualmachineinstances/evacuate/cancel", Namespaced: true},
		}})
	}))
	server.Register(vm+"addvolume", changeVolumes(s, addVolume))
	server.Register(vm+"removevolume", changeVolumes(s, removeVolume))
	server.Register("PUT /apis/"+version+"/namespaces/{namespace}/virtualmachineinstances/{name}/evacuate/cancel",
		http.HandlerFunc(s.cancelEvacuation))
}

func addVolume(spec *kubevirtv1.VirtualMachineInstanceSpec, options kubevirtv1.AddVolumeOptions) error {
	if options.Disk == nil || options.VolumeSource == nil || options.VolumeSource.DataVolume == nil ||
		slices.ContainsFunc(spec.Volumes, func(volume kubevirtv1.Volume) bool { return volume.Name == options.Name }) {
		return fmt.Errorf("volume %s needs a disk, a DataVolume and a new name", options.Name)
	}
	options.Disk.Name, options.VolumeSource.DataVolume.Hotpluggable = options.Name, true
	spec.Domain.Devices.Disks = append(spec.Domain.Devices.Disks, *options.Disk)
	spec.Volumes = append(spec.Volumes,
		kubevirtv1.Volume{Name: options.Name, VolumeSource: kubevirtv1.VolumeSource{DataVolume: options.VolumeSource.DataVolume}})
	return nil
}

func removeVolume(spec *kubevirtv1.VirtualMachineInstanceSpec, options kubevirtv1.RemoveVolumeOptions) error {
	index := slices.IndexFunc(spec.Volumes, func(volume kubevirtv1.Volume) bool { return volume.Name == options.Name })
	if index < 0 || !isHotplugged(spec.Volumes[index]) {
		return fmt.Errorf("volume %s is not hot-plugged", options.Name)
	}
	spec.Volumes = slices.Delete(spec.Volumes, index, index+1)
	spec.Domain.Devices.Disks = slices.DeleteFunc(spec.Domain.Devices.Disks,
		func(disk kubevirtv1.Disk) bool { return disk.Name == options.Name })
	return nil
}

func isHotplugged(volume kubevirtv1.Volume) bool {
	return volume.DataVolume != nil && volume.DataVolume.Hotpluggable
}

// changeVolumes applies a request to a VM and to its instance.
func changeVolumes[Options any](s *Simulator, change func(*kubevirtv1.VirtualMachineInstanceSpec, Options) error) http.HandlerFunc {
	return func(writer http.ResponseWriter, request *http.Request) {
		var options Options
		ctx, key := request.Context(), client.ObjectKey{Namespace: request.PathValue("namespace"), Name: request.PathValue("name")}
		update := func(object client.Object, spec func() *kubevirtv1.VirtualMachineInstanceSpec) error {
			return clientretry.RetryOnConflict(clientretry.DefaultBackoff, func() error {
				if err := s.reader.Get(ctx, key, object); err != nil {
					return err
				}
				if err := change(spec(), options); err != nil {
					return err
				}
				return s.client.Update(ctx, object)
			})
		}
		vm, instance := &kubevirtv1.VirtualMachine{}, &kubevirtv1.VirtualMachineInstance{}
		err := json.NewDecoder(request.Body).Decode(&options)
		if err == nil {
			err = update(vm, func() *kubevirtv1.VirtualMachineInstanceSpec { return &vm.Spec.Template.Spec })
		}
		if err == nil {
			err = update(instance, func() *kubevirtv1.VirtualMachineInstanceSpec { return &instance.Spec })
		}
		if err != nil {
			http.Error(writer, err.Error(), http.StatusConflict)
			return
		}
		writer.WriteHeader(http.StatusAccepted)
	}
}

// reportHotplugged gives each hot-plugged volume its phase. No pod attaches it, so one that waits for a consumer stays pending.
func (s *Simulator) reportHotplugged(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance) (reconcile.Result, error) {
	var result reconcile.Result
	before := instance.DeepCopy()
	instance.Status.VolumeStatus = nil
	for _, given := range instance.Spec.Volumes {
		if !isHotplugged(given) {
			continue
		}
		status := kubevirtv1.VolumeStatus{Name: given.Name, Phase: kubevirtv1.VolumeReady, HotplugVolume: &kubevirtv1.HotplugVolumeStatus{}}
		if volume := (&cdiv1beta1.DataVolume{}); !s.find(ctx, instance.Namespace, given.DataVolume.Name, volume) ||
			volume.Status.Phase != cdiv1beta1.Succeeded {
			result, status.Phase = retry, kubevirtv1.VolumePending
		}
		instance.Status.VolumeStatus = append(instance.Status.VolumeStatus, status)
	}
	return result, s.updateStatus(ctx, before, instance)
}
