package simulated

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// PodState is what a kubelet reports of a pod whose containers have started.
type PodState struct {
	Address, Host netip.Addr
	// Second is the address of a pod's second IP family, if it has one.
	Second netip.Addr
	Ready  bool
	// Restarts is keyed by the container's name.
	Restarts map[string]int32
}

// Report writes the pod's status, unless that says the same already.
func (s PodState) Report(ctx context.Context, cluster client.StatusClient, pod *corev1.Pod) error {
	if len(pod.Status.ContainerStatuses) > 0 && !slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		return c.Ready != s.Ready || c.RestartCount != s.Restarts[c.Name]
	}) && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && (c.Status == corev1.ConditionTrue) == s.Ready
	}) {
		return nil
	}
	now, status := metav1.Now(), &pod.Status
	status.Phase, status.StartTime = corev1.PodRunning, cmp.Or(status.StartTime, &now)
	status.PodIP, status.PodIPs = s.Address.String(), []corev1.PodIP{{IP: s.Address.String()}}
	if s.Second.IsValid() {
		status.PodIPs = append(status.PodIPs, corev1.PodIP{IP: s.Second.String()})
	}
	status.HostIP, status.HostIPs = s.Host.String(), []corev1.HostIP{{IP: s.Host.String()}}
	ready := corev1.ConditionFalse
	if s.Ready {
		ready = corev1.ConditionTrue
	}
	status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: *status.StartTime},
		{Type: corev1.PodInitialized, Status: corev1.ConditionTrue, LastTransitionTime: *status.StartTime},
		{Type: corev1.ContainersReady, Status: ready, LastTransitionTime: now},
		{Type: corev1.PodReady, Status: ready, LastTransitionTime: now},
	}
	status.ContainerStatuses = nil
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, Ready: s.Ready, Started: new(true), RestartCount: s.Restarts[container.Name],
			State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: *status.StartTime}},
		})
	}
	return client.IgnoreNotFound(cluster.Status().Update(ctx, pod))
}
