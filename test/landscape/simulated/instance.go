package simulated

import (
	"cmp"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// reconcileInstance does what virt-controller and virt-handler do for a VirtualMachineInstance.
func (s *Simulator) reconcileInstance(
	ctx context.Context, instance *kubevirtv1.VirtualMachineInstance,
) (reconcile.Result, error) {
	if instance.DeletionTimestamp != nil {
		return s.stopInstance(ctx, instance)
	}
	if _, isDead := s.deadHosts.Load(instance.Status.NodeName); isDead && instance.IsRunning() {
		return s.awaitFencing(ctx, instance)
	}
	if instance.IsRunning() {
		before := instance.DeepCopy()
		result, err := s.attachHotplugged(ctx, instance)
		if s.Hypervisor != nil {
			result.RequeueAfter = 3 * time.Second
			s.followRealGuest(instance)
		}
		return result, cmp.Or(s.updateStatus(ctx, before, instance), err)
	} else if instance.IsFinal() {
		return reconcile.Result{}, nil
	}

	before, pod := instance.DeepCopy(), &corev1.Pod{}
	var result reconcile.Result
	instance.Status.Phase, instance.Status.Conditions = kubevirtv1.Scheduling, nil
	addCondition(instance, kubevirtv1.VirtualMachineInstanceDataVolumesReady, s.volumesReady(ctx, instance), "", "")
	switch name := launcherName(instance, instance.UID); {
	case hasPersistentState(instance) && time.Since(instance.CreationTimestamp.Time) < 3*time.Second:
		result, instance.Status.Phase = retry, kubevirtv1.Pending
		addCondition(instance, kubevirtv1.VirtualMachineInstanceSynchronized, corev1.ConditionFalse, "", "PVC pending")
	case !s.find(ctx, instance.Namespace, name, pod):
		if err := client.IgnoreAlreadyExists(s.createLauncher(ctx, instance, name)); err != nil {
			result, instance.Status.Phase = retry, kubevirtv1.Pending
			addCondition(instance, kubevirtv1.VirtualMachineInstanceSynchronized,
				corev1.ConditionFalse, "FailedCreate", err.Error())
		}
	case pod.Status.Phase == corev1.PodRunning && s.crashes(instance.Namespace, Launchers):
		instance.Status.Phase = kubevirtv1.Failed
	case pod.Status.Phase == corev1.PodRunning:
		if err := s.boot(ctx, instance, pod); err != nil {
			return reconcile.Result{}, err
		}
	default:
		result = retry // the volumes are not watched
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
				addCondition(instance, kubevirtv1.VirtualMachineInstanceConditionType(condition.Type),
					condition.Status, condition.Reason, condition.Message)
			}
		}
	}
	if pod.UID != "" { // NodeName follows only once the pod has started
		instance.Status.ActivePods = map[types.UID]string{pod.UID: pod.Spec.NodeName}
	}
	return result, s.updateStatus(ctx, before, instance)
}

func (s *Simulator) volumesReady(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance) corev1.ConditionStatus {
	for _, given := range instance.Spec.Volumes {
		if volume := (&cdiv1beta1.DataVolume{}); given.DataVolume != nil && !isHotplugged(given) &&
			(!s.find(ctx, instance.Namespace, given.DataVolume.Name, volume) || volume.Status.Phase != cdiv1beta1.Succeeded) {
			return corev1.ConditionFalse
		}
	}
	return corev1.ConditionTrue
}

// hasPersistentState reports whether KubeVirt would first make a claim for the VM's EFI variables.
func hasPersistentState(instance *kubevirtv1.VirtualMachineInstance) bool {
	bootloader := ptr.Deref(instance.Spec.Domain.Firmware, kubevirtv1.Firmware{}).Bootloader
	return bootloader != nil && bootloader.EFI != nil && ptr.Deref(bootloader.EFI.Persistent, false)
}

func (s *Simulator) stopInstance(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance) (reconcile.Result, error) {
	var pods corev1.PodList
	if err := s.client.List(ctx, &pods, client.InNamespace(instance.Namespace),
		client.MatchingLabels{kubevirtv1.CreatedByLabel: string(instance.UID)}); err != nil {
		return reconcile.Result{}, err
	}
	for _, pod := range pods.Items {
		if err := client.IgnoreNotFound(s.client.Delete(ctx, &pod)); err != nil {
			return reconcile.Result{}, err
		}
	}
	if len(pods.Items) > 0 {
		return retry, nil
	}
	s.shutDown(ctx, instance)
	return reconcile.Result{}, s.release(ctx, instance, kubevirtv1.VirtualMachineInstanceFinalizer)
}

func addCondition(
	instance *kubevirtv1.VirtualMachineInstance, kind kubevirtv1.VirtualMachineInstanceConditionType,
	status corev1.ConditionStatus, reason, message string,
) {
	instance.Status.Conditions = append(instance.Status.Conditions,
		kubevirtv1.VirtualMachineInstanceCondition{Type: kind, Status: status, Reason: reason, Message: message})
}
