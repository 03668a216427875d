package simulated

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrladmission "sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// Webhooks returns the configuration of the stand-in's admission. envtest turns its paths into loopback URLs.
func Webhooks() *admissionregistrationv1.ValidatingWebhookConfiguration {
	hook := func(name, group, resource string, operation admissionregistrationv1.OperationType) admissionregistrationv1.ValidatingWebhook {
		return admissionregistrationv1.ValidatingWebhook{
			Name: name + ".simulated.example.com",
			ClientConfig: admissionregistrationv1.WebhookClientConfig{
				Service: &admissionregistrationv1.ServiceReference{Path: new(name)},
			},
			Rules: []admissionregistrationv1.RuleWithOperations{{
				Operations: []admissionregistrationv1.OperationType{operation},
				Rule: admissionregistrationv1.Rule{
					APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: []string{resource},
				},
			}},
			SideEffects:             new(admissionregistrationv1.SideEffectClassNoneOnDryRun),
			AdmissionReviewVersions: []string{"v1"},
		}
	}
	return &admissionregistrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "simulated-kubevirt"},
		Webhooks: []admissionregistrationv1.ValidatingWebhook{
			hook("vm", kubevirtv1.GroupVersion.Group, "virtualmachines", admissionregistrationv1.Create),
			hook("datavolume", cdiv1beta1.SchemeGroupVersion.Group, "datavolumes", admissionregistrationv1.Update),
			hook("eviction", "", "pods/eviction", admissionregistrationv1.Create),
			hook("migration", kubevirtv1.GroupVersion.Group, "virtualmachineinstancemigrations", admissionregistrationv1.Create),
		},
	}
}

func (s *Simulator) registerWebhooks(mgr manager.Manager) {
	for path, admit := range map[string]ctrladmission.HandlerFunc{
		"/vm":         admitVM,
		"/datavolume": admitDataVolumeUpdate,
		"/eviction":   s.admitEviction,
		"/migration":  s.admitMigration,
	} {
		mgr.GetWebhookServer().Register(path, &ctrladmission.Webhook{Handler: admit})
	}
}

func admitDataVolumeUpdate(_ context.Context, request ctrladmission.Request) ctrladmission.Response {
	var volume, old cdiv1beta1.DataVolume
	if err := errors.Join(json.Unmarshal(request.Object.Raw, &volume), json.Unmarshal(request.OldObject.Raw, &old)); err != nil {
		return ctrladmission.Errored(http.StatusBadRequest, err)
	}
	return ctrladmission.ValidationResponse(equality.Semantic.DeepEqual(volume.Spec, old.Spec), "Cannot update DataVolume Spec")
}

// admitVM checks that a VM's parts fit together. KubeVirt's rules for the values in them are not simulated.
func admitVM(_ context.Context, request ctrladmission.Request) ctrladmission.Response {
	var vm kubevirtv1.VirtualMachine
	if err := json.Unmarshal(request.Object.Raw, &vm); err != nil {
		return ctrladmission.Errored(http.StatusBadRequest, err)
	}
	spec := vm.Spec.Template.Spec
	volumes := names(spec.Volumes, func(volume kubevirtv1.Volume) string { return volume.Name })
	disks := names(spec.Domain.Devices.Disks, func(disk kubevirtv1.Disk) string { return disk.Name })
	networks := names(spec.Networks, func(network kubevirtv1.Network) string { return network.Name })
	interfaces := names(spec.Domain.Devices.Interfaces, func(device kubevirtv1.Interface) string { return device.Name })
	templates := names(vm.Spec.DataVolumeTemplates, func(template kubevirtv1.DataVolumeTemplateSpec) string {
		return template.Name
	})
	mounted := names(spec.Volumes, func(volume kubevirtv1.Volume) string {
		return ptr.Deref(volume.DataVolume, kubevirtv1.DataVolumeSource{}).Name
	})

	for problem, found := range map[string]bool{
		"exactly one of running and runStrategy must be set": (vm.Spec.RunStrategy == nil) == (vm.Spec.Running == nil),
		"each disk needs a volume, and a unique name": !volumes.IsSuperset(disks) ||
			len(disks) < len(spec.Domain.Devices.Disks),
		"interfaces and networks must pair up by name":     !networks.Equal(interfaces) || len(networks) < len(spec.Networks),
		"each dataVolumeTemplate must be used by a volume": !mounted.IsSuperset(templates),
		"hostname must be a DNS label": spec.Hostname != "" &&
			len(k8svalidation.IsDNS1123Label(spec.Hostname)) > 0,
	} {
		if found {
			return ctrladmission.Errored(http.StatusUnprocessableEntity, errors.New(problem))
		}
	}
	return ctrladmission.Allowed("")
}

func names[T any](items []T, name func(T) string) sets.Set[string] {
	set := sets.New[string]()
	for _, item := range items {
		set.Insert(name(item))
	}
	return set
}
