package vm

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

// ShutdownMargin is how long an instance may outlive its grace period before its host counts as lost. A host that works
// kills the guest when that period ends.
const ShutdownMargin = 90 * time.Second

// GracePeriod returns how long an instance's guest has to shut down.
func GracePeriod(instance *kubevirtv1.VirtualMachineInstance) time.Duration {
	return time.Duration(ptr.Deref(instance.Spec.TerminationGracePeriodSeconds,
		kubevirtv1.DefaultGracePeriodSeconds)) * time.Second
}

// LostHost returns an error that names the host of an instance which should long have stopped, or nil.
func LostHost(instance *kubevirtv1.VirtualMachineInstance, now time.Time) error {
	if instance.DeletionTimestamp == nil || instance.Status.NodeName == "" ||
		now.Sub(instance.DeletionTimestamp.Time) < GracePeriod(instance)+ShutdownMargin {
		return nil
	}
	if instance.IsFinal() { // its host has reported that, and must not be fenced
		return errorclass.Errorf(errorclass.HostLost,
			"VM %s/%s has stopped, but its pod on host %s does not go; read that pod's events, "+
				"and look for a volume that does not unmount",
			instance.Namespace, instance.Name, instance.Status.NodeName)
	}
	return errorclass.Errorf(errorclass.HostLost,
		"VM %s/%s does not stop, so its host %s seems to be dead; its address and disks are kept, as the guest may still run; "+
			"fence the host: power it off, and then delete its Node in the provider cluster",
		instance.Namespace, instance.Name, instance.Status.NodeName)
}

// silencePatience is how long a running instance may be not ready, as while its host's kubelet restarts.
const silencePatience = time.Minute

// HasSilentHost reports whether an instance that nobody has stopped or paused runs on a host that no longer vouches for it.
// KubeVirt copies the readiness of the VM's pod, which has no probe, and so loses it only with the host's kubelet.
func HasSilentHost(instance *kubevirtv1.VirtualMachineInstance, now time.Time) bool {
	isOld := func(since metav1.Time) bool { return now.Sub(since.Time) > silencePatience }
	return instance.IsRunning() && instance.DeletionTimestamp == nil && !Holds(instance, kubevirtv1.VirtualMachineInstancePaused) &&
		slices.ContainsFunc(instance.Status.Conditions, func(condition kubevirtv1.VirtualMachineInstanceCondition) bool {
			return condition.Type == kubevirtv1.VirtualMachineInstanceReady && condition.Status != corev1.ConditionTrue &&
				isOld(condition.LastTransitionTime)
		}) &&
		!slices.ContainsFunc(instance.Status.PhaseTransitionTimestamps, func(entered kubevirtv1.VirtualMachineInstancePhaseTransitionTimestamp) bool {
			return !isOld(entered.PhaseTransitionTimestamp)
		})
}
