package simulated

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	clientretry "k8s.io/client-go/util/retry"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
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
	server.Register(vm+"addvolume", withoutContent(changeVolumes(s, addVolume)))
	server.Register(vm+"removevolume", withoutContent(changeVolumes(s, removeVolume)))
	server.Register("PUT /apis/"+version+"/namespaces/{namespace}/virtualmachineinstances/{name}/evacuate/cancel",
		withoutContent(s.cancelEvacuation))
}

// withoutContent is a route that declares no media type for its answer. virt-api finds such a one only for a client that takes any.
func withoutContent(route http.HandlerFunc) http.HandlerFunc {
	return func(writer http.ResponseWriter, request *http.Request) {
		if accept := request.Header.Get("Accept"); accept != "" && !strings.Contains(accept, "*/*") {
			http.Error(writer, "406: Not Acceptable", http.StatusNotAcceptable)
			return
		}
		route(writer, request)
	}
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

// changeVolumes changes a VM alone, as under the feature gate DeclarativeHotplugVolumes. Its instance follows later.
func changeVolumes[Options any](s *Simulator, change func(*kubevirtv1.VirtualMachineInstanceSpec, Options) error) http.HandlerFunc {
	return func(writer http.ResponseWriter, request *http.Request) {
		var options Options
		ctx, key := request.Context(), client.ObjectKey{Namespace: request.PathValue("namespace"), Name: request.PathValue("name")}
		var refusal error
		err := json.NewDecoder(request.Body).Decode(&options)
		if err == nil {
			err = clientretry.RetryOnConflict(clientretry.DefaultBackoff, func() error {
				vm := &kubevirtv1.VirtualMachine{}
				if err := s.reader.Get(ctx, key, vm); err != nil {
					return err
				}
				if refusal = change(&vm.Spec.Template.Spec, options); refusal != nil {
					return refusal
				}
				return s.client.Update(ctx, vm)
			})
		}
		var failure *apierrors.StatusError
		switch resource := kubevirtv1.Resource("virtualmachine"); {
		case refusal != nil:
			failure = apierrors.NewConflict(resource, key.Name, refusal)
		case apierrors.IsNotFound(err):
			failure = apierrors.NewNotFound(resource, key.Name)
		case err != nil:
			failure = apierrors.NewInternalError(err)
		default:
			writer.WriteHeader(http.StatusAccepted)
			return
		}
		responsewriters.WriteRawJSON(int(failure.Status().Code), responsewriters.ErrorToAPIStatus(failure), writer)
	}
}
