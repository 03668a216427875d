package simulated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	instancetypev1beta1 "kubevirt.io/api/instancetype/v1beta1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// reconcileVM does what virt-controller does for a VirtualMachine.
func (s *Simulator) reconcileVM(ctx context.Context, vm *kubevirtv1.VirtualMachine) (reconcile.Result, error) {
	instance := &kubevirtv1.VirtualMachineInstance{}
	hasInstance := s.find(ctx, vm.Namespace, vm.Name, instance) && metav1.IsControlledBy(instance, vm)
	halted := ptr.Deref(vm.Spec.RunStrategy, "") == kubevirtv1.RunStrategyHalted

	switch {
	case hasInstance && (vm.DeletionTimestamp != nil || halted):
		return reconcile.Result{}, client.IgnoreNotFound(s.client.Delete(ctx, instance))
	case vm.DeletionTimestamp != nil:
		if s.Hypervisor != nil {
			if err := s.Hypervisor.RemoveDisks(vm.UID); err != nil {
				return reconcile.Result{}, err
			}
		}
		return reconcile.Result{}, s.release(ctx, vm, kubevirtv1.VirtualMachineControllerFinalizer)
	case controllerutil.AddFinalizer(vm, kubevirtv1.VirtualMachineControllerFinalizer):
		return reconcile.Result{}, client.IgnoreNotFound(s.client.Update(ctx, vm))
	}

	before := vm.DeepCopy()
	var result reconcile.Result
	failure := vm.Status.StartFailure
	switch {
	case hasInstance && (instance.IsFinal() || instance.DeletionTimestamp != nil && !instance.IsRunning()):
		if len(instance.Status.PhaseTransitionTimestamps) == 0 { // it has never run
			failure = nextStartFailure(failure, instance)
		}
		if err := client.IgnoreNotFound(s.client.Delete(ctx, instance)); err != nil {
			return reconcile.Result{}, err
		}
	case hasInstance:
		if copyConditions(vm, instance); instance.IsRunning() {
			failure = nil
			if err := s.handOnHotplugged(ctx, vm, instance); err != nil {
				return reconcile.Result{}, err
			}
		}
	case failure != nil && time.Now().Before(failure.RetryAfterTimestamp.Time):
		result.RequeueAfter = time.Until(failure.RetryAfterTimestamp.Time)
		vm.Status = kubevirtv1.VirtualMachineStatus{PrintableStatus: kubevirtv1.VirtualMachineStatusCrashLoopBackOff}
	case halted:
		vm.Status = kubevirtv1.VirtualMachineStatus{PrintableStatus: kubevirtv1.VirtualMachineStatusStopped}
	default:
		vm.Status = kubevirtv1.VirtualMachineStatus{PrintableStatus: kubevirtv1.VirtualMachineStatusProvisioning}
		if err := s.start(ctx, vm); apierrors.IsAlreadyExists(err) {
			return retry, nil
		} else if err != nil {
			result = retry
			vm.Status.Conditions = []kubevirtv1.VirtualMachineCondition{{
				Type: kubevirtv1.VirtualMachineFailure, Status: corev1.ConditionTrue,
				Reason: "FailedCreate", Message: err.Error(),
			}}
		}
	}
	vm.Status.StartFailure = failure
	return result, s.updateStatus(ctx, before, vm)
}

// nextStartFailure counts an instance that has ended before it ran, and sets the back-off that KubeVirt would.
func nextStartFailure(
	last *kubevirtv1.VirtualMachineStartFailure, instance *kubevirtv1.VirtualMachineInstance,
) *kubevirtv1.VirtualMachineStartFailure {
	if last != nil && last.LastFailedVMIUID == instance.UID {
		return last
	}
	count := ptr.Deref(last, kubevirtv1.VirtualMachineStartFailure{}).ConsecutiveFailCount + 1
	retryAfter := metav1.NewTime(time.Now().Add(time.Duration(min(10*count*count, 300)) * time.Second))
	return &kubevirtv1.VirtualMachineStartFailure{
		ConsecutiveFailCount: count, LastFailedVMIUID: instance.UID, RetryAfterTimestamp: &retryAfter,
	}
}

// start creates the VM's disks and, once they are filled or wait for a host, its instance.
func (s *Simulator) start(ctx context.Context, vm *kubevirtv1.VirtualMachine) error {
	instance := &kubevirtv1.VirtualMachineInstance{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: vm.Namespace, Name: vm.Name, Labels: vm.Spec.Template.ObjectMeta.Labels,
			Annotations: vm.Spec.Template.ObjectMeta.Annotations,
			Finalizers:  []string{kubevirtv1.VirtualMachineInstanceFinalizer},
		},
		Spec: *vm.Spec.Template.Spec.DeepCopy(),
	}

	if err := s.applyInstancetype(ctx, vm, &instance.Spec); err != nil {
		return err
	}

	defaultDomain(&instance.Spec, vm)

	ready := true
	for _, template := range vm.Spec.DataVolumeTemplates {
		volume := &cdiv1beta1.DataVolume{}
		if !s.find(ctx, vm.Namespace, template.Name, volume) {
			volume = &cdiv1beta1.DataVolume{
				ObjectMeta: metav1.ObjectMeta{Namespace: vm.Namespace, Name: template.Name, Labels: template.Labels},
				Spec:       template.Spec,
			}
			if err := s.resolveDataSource(ctx, &volume.Spec); err != nil {
				return err
			}
			if err := client.IgnoreAlreadyExists(s.createOwned(ctx, vm, volume)); err != nil {
				return fmt.Errorf("error encountered while creating DataVolumes: %w", err)
			}
		}
		for _, condition := range volume.Status.Conditions {
			if condition.Reason == reasonExceededQuota && condition.Type == cdiv1beta1.DataVolumeBound {
				return fmt.Errorf(
					"error encountered while creating DataVolumes: DataVolume %s importer is not running due to an error: %s",
					volume.Name, condition.Message)
			}
			if condition.Reason == reasonImportError {
				vm.Status.PrintableStatus = kubevirtv1.VirtualMachineStatusDataVolumeError
			}
		}
		ready = ready && (volume.Status.Phase == cdiv1beta1.Succeeded || volume.Status.Phase == cdiv1beta1.PendingPopulation)
	}
	if !ready {
		return nil
	}
	return s.createOwned(ctx, vm, instance)
}

// defaultDomain fills in what KubeVirt does for a VM that names no CPUs, guest memory or firmware UUID.
func defaultDomain(spec *kubevirtv1.VirtualMachineInstanceSpec, vm *kubevirtv1.VirtualMachine) {
	domain := &spec.Domain
	domain.CPU, domain.Memory = cmp.Or(domain.CPU, &kubevirtv1.CPU{}), cmp.Or(domain.Memory, &kubevirtv1.Memory{})
	cpu := domain.CPU
	if cpu.Sockets+cpu.Cores+cpu.Threads == 0 {
		cpu.Sockets = uint32(cmp.Or(domain.Resources.Limits.Cpu().Value(), domain.Resources.Requests.Cpu().Value()))
	}
	cpu.Sockets, cpu.Cores, cpu.Threads = max(cpu.Sockets, 1), max(cpu.Cores, 1), max(cpu.Threads, 1)
	domain.Memory.Guest = cmp.Or(domain.Memory.Guest, domain.Resources.Requests.Memory())
	domain.Firmware = cmp.Or(domain.Firmware, &kubevirtv1.Firmware{})
	domain.Firmware.UUID = cmp.Or(domain.Firmware.UUID, vm.UID)
}

// applyInstancetype knows an instancetype's size and GPUs. Of a preference, it only needs that it exists.
func (s *Simulator) applyInstancetype(
	ctx context.Context, vm *kubevirtv1.VirtualMachine, spec *kubevirtv1.VirtualMachineInstanceSpec,
) error {
	if preference := vm.Spec.Preference; preference != nil &&
		!s.find(ctx, "", preference.Name, &instancetypev1beta1.VirtualMachineClusterPreference{}) &&
		!s.find(ctx, vm.Namespace, preference.Name, &instancetypev1beta1.VirtualMachinePreference{}) {
		return fmt.Errorf("failure to find preference %s", preference.Name)
	}
	matcher := vm.Spec.Instancetype
	if matcher == nil {
		return nil
	}
	global, inNamespace := &instancetypev1beta1.VirtualMachineClusterInstancetype{},
		&instancetypev1beta1.VirtualMachineInstancetype{}
	found, instancetype := s.find(ctx, "", matcher.Name, global), global.Spec
	if matcher.Kind == "VirtualMachineInstancetype" {
		found = s.find(ctx, vm.Namespace, matcher.Name, inNamespace)
		instancetype = inNamespace.Spec
	}
	if !found {
		return fmt.Errorf("failure to find instancetype %s", matcher.Name)
	}

	domain := &spec.Domain
	domain.CPU, domain.Memory = cmp.Or(domain.CPU, &kubevirtv1.CPU{}), cmp.Or(domain.Memory, &kubevirtv1.Memory{})
	if len(domain.Resources.Requests)+len(domain.Resources.Limits) > 0 ||
		domain.CPU.Sockets+domain.CPU.Cores+domain.CPU.Threads > 0 ||
		domain.Memory.Guest != nil || len(domain.Devices.GPUs) > 0 && len(instancetype.GPUs) > 0 {
		return errors.New("VM fields conflict with selected instance type")
	}
	domain.CPU.Sockets, domain.CPU.Cores, domain.CPU.Threads, domain.Memory.Guest = instancetype.CPU.Guest,
		1, 1, &instancetype.Memory.Guest
	domain.Resources.Requests = corev1.ResourceList{corev1.ResourceMemory: instancetype.Memory.Guest}
	domain.Devices.GPUs = append(domain.Devices.GPUs, instancetype.GPUs...)
	return nil
}

// resolveDataSource replaces a reference to a DataSource with that one's claim, as KubeVirt does.
func (s *Simulator) resolveDataSource(ctx context.Context, spec *cdiv1beta1.DataVolumeSpec) error {
	if reference := spec.SourceRef; reference != nil {
		from := &cdiv1beta1.DataSource{}
		if !s.find(ctx, *reference.Namespace, reference.Name, from) {
			return fmt.Errorf("DataSource %s not found", reference.Name)
		}
		spec.SourceRef, spec.Source = nil, &cdiv1beta1.DataVolumeSource{PVC: from.Spec.Source.PVC}
	}
	return nil
}

// copyConditions copies the instance's conditions to its VM.
func copyConditions(vm *kubevirtv1.VirtualMachine, instance *kubevirtv1.VirtualMachineInstance) {
	vm.Status = kubevirtv1.VirtualMachineStatus{
		Created: true, Ready: slices.ContainsFunc(instance.Status.Conditions,
			func(condition kubevirtv1.VirtualMachineInstanceCondition) bool {
				return condition.Type == kubevirtv1.VirtualMachineInstanceReady && condition.Status == corev1.ConditionTrue
			}), PrintableStatus: kubevirtv1.VirtualMachineStatusStarting,
	}
	for _, condition := range instance.Status.Conditions {
		vm.Status.Conditions = append(vm.Status.Conditions, kubevirtv1.VirtualMachineCondition{
			Type:   kubevirtv1.VirtualMachineConditionType(condition.Type),
			Status: condition.Status, Reason: condition.Reason, Message: condition.Message,
		})
		if condition.Reason == corev1.PodReasonUnschedulable {
			vm.Status.PrintableStatus = kubevirtv1.VirtualMachineStatusUnschedulable
		}
	}
	if instance.IsRunning() {
		vm.Status.PrintableStatus = kubevirtv1.VirtualMachineStatusRunning
	}
}
