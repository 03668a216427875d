// Package vm reads what KubeVirt and CDI report of a VM: its addresses, and why it does not start or stop.
package vm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

// Stall is a state in which a VM or a volume makes no progress. Healthy ones pass through most of them.
type Stall struct {
	Kind StallKind
	// Patience is how long the state must last before a person has to act.
	Patience time.Duration
	Err      error
}

// StallKind tells states apart whose messages change from one look to the next.
type StallKind string

// The kinds of a VM's own stalls. Those of its volumes have others.
const (
	// Unschedulable is that of a VM which no host takes.
	Unschedulable StallKind = "Unschedulable"
	// OverQuota is that of a VM whose pod or disks the quota refuses.
	OverQuota StallKind = "Quota"
	// Failing is that of a VM for which KubeVirt reports another error.
	Failing StallKind = "Failure"
	// NeverRuns is that of a VM that has its disks and a host, and whose guest does not get to run.
	NeverRuns StallKind = "NeverRuns"
)

const (
	// Brief is the patience with a state that names a fault.
	Brief = 20 * time.Second
	// startTime covers pulling the launcher's image, and attaching disks and networks.
	startTime = 2 * time.Minute
	// provisioningTime covers a slow provisioner.
	provisioningTime = 5 * time.Minute
)

func stall(kind StallKind, patience time.Duration, class errorclass.Class, format string, args ...any) Stall {
	return Stall{Kind: kind, Patience: patience, Err: errorclass.Errorf(class, format, args...)}
}

// Stalls returns what keeps a VM from starting, the most telling first. The states of its volumes tell more than all but
// those of its conditions, so they are passed in.
func Stalls(vm *kubevirtv1.VirtualMachine, ofVolumes []Stall) []Stall {
	if vm.Status.Ready || vm.Status.PrintableStatus == kubevirtv1.VirtualMachineStatusRunning {
		return nil
	}
	name, stalls := vm.Namespace+"/"+vm.Name, slices.Concat(ConditionStalls(vm), ofVolumes)
	const noGuest = "the guest of VM %s does not get to run, as its pod %s; read the events of that virt-launcher pod, and " +
		"run `gardener-kubevirt check`, which finds a missing network"
	switch status, failure := vm.Status.PrintableStatus, vm.Status.StartFailure; {
	case status == kubevirtv1.VirtualMachineStatusDataVolumeError:
		stalls = append(stalls, stall("DataVolumeError", Brief, errorclass.Transient,
			"CDI cannot fill a disk of VM %s; read the conditions of its DataVolumes", name))
	case failure != nil && failure.ConsecutiveFailCount > 1:
		stalls = append(stalls, stall(NeverRuns, Brief, errorclass.Transient, noGuest, name, "keeps failing"))
	case failure != nil, status == kubevirtv1.VirtualMachineStatusStarting && !AwaitsVolumes(vm),
		status == kubevirtv1.VirtualMachineStatusErrImagePull, status == kubevirtv1.VirtualMachineStatusImagePullBackOff:
		stalls = append(stalls, stall(NeverRuns, startTime, errorclass.Transient, noGuest, name, "does not start"))
	}
	return stalls
}

// AwaitsVolumes reports whether a VM's disks may be unfinished.
func AwaitsVolumes(vm *kubevirtv1.VirtualMachine) bool {
	return !vm.Status.Created ||
		slices.ContainsFunc(vm.Status.Conditions, func(condition kubevirtv1.VirtualMachineCondition) bool {
			return string(condition.Type) == string(kubevirtv1.VirtualMachineInstanceDataVolumesReady) &&
				condition.Status == corev1.ConditionFalse
		})
}

// ConditionStalls returns the stalls that a VM's conditions name.
func ConditionStalls(vm *kubevirtv1.VirtualMachine) (stalls []Stall) {
	for _, condition := range vm.Status.Conditions {
		// KubeVirt copies an instance's conditions to its VM, and leaves them there when the instance is gone.
		ofInstance := vm.Status.Created && condition.Status == corev1.ConditionFalse
		failed := condition.Type == kubevirtv1.VirtualMachineFailure && condition.Status == corev1.ConditionTrue ||
			ofInstance && string(condition.Type) == string(kubevirtv1.VirtualMachineInstanceSynchronized)
		name, message, patience := vm.Namespace+"/"+vm.Name, condition.Message, Brief
		if strings.Contains(message, "PVC pending") || strings.Contains(message, "unbound immediate PersistentVolumeClaims") {
			patience = provisioningTime
		}
		switch {
		case ofInstance && condition.Reason == corev1.PodReasonUnschedulable:
			stalls = append(stalls, stall(Unschedulable, patience, errorclass.NoCapacity,
				"no host can take VM %s: %s; free or add hosts, or use another machine type or zone", name, message))
		case failed && errorclass.IsQuotaRefusal(message):
			stalls = append(stalls, stall(OverQuota, Brief, errorclass.QuotaExceeded,
				"the quota has no room for VM %s: %s; raise the ResourceQuota, or ask for less", name, message))
		case failed:
			stalls = append(stalls, stall(Failing, patience, errorclass.Transient,
				"KubeVirt cannot start VM %s: %s; it keeps trying, and `gardener-kubevirt check` may say what is missing",
				name, message))
		}
	}
	return stalls
}

const (
	checkSource  = "check the image's URL, format, credentials and size in the CloudProfile"
	raiseQuota   = "raise the ResourceQuota; an import needs a pod, and room for three claims of its size"
	unplacedCopy = "Unschedulable"
)

// volumeRemedies holds what to do about the reasons in a DataVolume's conditions.
var volumeRemedies = map[string]string{
	"Error":                      checkSource,
	"CrashLoopBackOff":           "read the log of CDI's pod, and " + checkSource,
	"ImagePullFailed":            "check the image's URL and credentials in the CloudProfile",
	"CreateContainerConfigError": "create the image's Secret or ConfigMap in the provider namespace",
	"ErrClaimNotValid":           "check the volume type's class, and that its StorageProfile has access modes",
	"ErrExceededQuota":           raiseQuota,
	unplacedCopy:                 "no host takes CDI's pod; look for a cordoned or full host that holds its volumes",
}

// VolumeStalls returns CDI's reasons for not filling a volume. CDI keeps trying, and so never reports a final failure.
func VolumeStalls(volume *cdiv1beta1.DataVolume) (stalls []Stall) {
	if volume.Status.Phase == cdiv1beta1.Succeeded {
		return nil
	}
	for _, condition := range volume.Status.Conditions {
		reason, patience, class := condition.Reason, Brief, errorclass.Transient
		switch {
		case reason == "ErrExceededQuota", errorclass.IsQuotaRefusal(condition.Message):
			// Not QuotaExceeded, at which Gardener gives up: the claims of other imports go by themselves.
			reason, class = "ErrExceededQuota", errorclass.NoCapacity
		case reason == unplacedCopy:
			patience = startTime
		case volumeRemedies[reason] == "" && condition.Type == cdiv1beta1.DataVolumeRunning && volume.Status.RestartCount > 1:
			reason, patience = "CrashLoopBackOff", startTime
		}
		if remedy, found := volumeRemedies[reason]; found && condition.Status == corev1.ConditionFalse {
			stalls = append(stalls,
				stall(StallKind(volume.Name+" "+reason), patience, class, "CDI cannot fill DataVolume %s/%s: %s; %s",
					volume.Namespace, volume.Name, cmp.Or(condition.Message, condition.Reason, reason), remedy))
		}
	}
	return stalls
}

// VolumeNames returns the DataVolumes that a VM waits for: each disk, after the one that it is cloned from.
func VolumeNames(vm *kubevirtv1.VirtualMachine) (names []string) {
	for _, disk := range vm.Spec.DataVolumeTemplates {
		if source := disk.Spec.Source; source != nil && source.PVC != nil && source.PVC.Namespace == vm.Namespace {
			names = append(names, source.PVC.Name)
		}
		names = append(names, disk.Name)
	}
	return names
}
