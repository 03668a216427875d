// Package vmstatus reads what KubeVirt and CDI report of a VM: its addresses, and why it does not start.
package vmstatus

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

// VMFault returns what keeps a VM from starting, by its conditions. A VM that is only slow has no fault.
func VMFault(vm *kubevirtv1.VirtualMachine) error {
	for _, condition := range vm.Status.Conditions {
		// KubeVirt copies an instance's conditions to its VM, and leaves them there when the instance is gone.
		ofInstance := vm.Status.Created && condition.Status == corev1.ConditionFalse
		unschedulable := ofInstance && condition.Reason == corev1.PodReasonUnschedulable
		failed := condition.Type == kubevirtv1.VirtualMachineFailure && condition.Status == corev1.ConditionTrue ||
			ofInstance && string(condition.Type) == string(kubevirtv1.VirtualMachineInstanceSynchronized)
		name := vm.Namespace + "/" + vm.Name
		switch {
		case unschedulable:
			return errorclass.Errorf(errorclass.NoCapacity,
				"no host can take VM %s: %s; free or add hosts, or use another machine type or zone", name, condition.Message)
		case failed && errorclass.IsQuotaRefusal(condition.Message):
			return errorclass.Errorf(errorclass.QuotaExceeded,
				"the quota has no room for VM %s: %s; raise the ResourceQuota, or ask for less", name, condition.Message)
		case failed:
			return errorclass.Errorf(errorclass.Transient,
				"KubeVirt cannot start VM %s: %s; it keeps trying, and `gardener-kubevirt check` may say what is missing",
				name, condition.Message)
		}
	}
	return nil
}

// volumeFaults are the reasons in a DataVolume's conditions that need a person, with what to do.
var volumeFaults = map[string]string{
	"Error":            "check the image's URL, credentials and size in the CloudProfile",
	"ImagePullFailed":  "check the image's URL and credentials in the CloudProfile",
	"ErrClaimNotValid": "check the volume type's class, and that its StorageProfile has access modes",
	"ErrExceededQuota": "raise the ResourceQuota",
}

// VolumeFault returns CDI's reason for not filling a volume. CDI keeps trying, and so never reports a final failure.
func VolumeFault(volume *cdiv1beta1.DataVolume) error {
	for _, condition := range volume.Status.Conditions {
		if remedy, found := volumeFaults[condition.Reason]; found && condition.Status == corev1.ConditionFalse {
			return errorclass.Errorf(errorclass.Transient, "CDI cannot fill DataVolume %s/%s: %s; %s",
				volume.Namespace, volume.Name, cmp.Or(condition.Message, condition.Reason), remedy)
		}
	}
	return nil
}
