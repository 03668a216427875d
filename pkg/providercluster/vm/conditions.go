package vm

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
)

// Holds reports whether one of an instance's conditions is true.
func Holds(instance *kubevirtv1.VirtualMachineInstance, kind kubevirtv1.VirtualMachineInstanceConditionType) bool {
	return slices.ContainsFunc(instance.Status.Conditions, func(condition kubevirtv1.VirtualMachineInstanceCondition) bool {
		return condition.Type == kind && condition.Status == corev1.ConditionTrue
	})
}

// RunningFor returns how long an instance's guest has been running. One that does not say has since it was made.
func RunningFor(instance *kubevirtv1.VirtualMachineInstance, now time.Time) time.Duration {
	if !instance.IsRunning() {
		return 0
	}
	since := instance.CreationTimestamp
	for _, transition := range instance.Status.PhaseTransitionTimestamps {
		if transition.Phase == kubevirtv1.Running {
			since = transition.PhaseTransitionTimestamp
		}
	}
	return now.Sub(since.Time)
}
