package simulated

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// KillHost cuts a host off. Its instances stay Running but not Ready, their Nodes fall silent, and none of its pods
// finishes terminating until the host's Node is deleted.
func (s *Simulator) KillHost(ctx context.Context, name string) error {
	s.deadHosts.Store(name, true)
	host, instances := &corev1.Node{}, &kubevirtv1.VirtualMachineInstanceList{}
	if err := errors.Join(s.reader.Get(ctx, client.ObjectKey{Name: name}, host), s.reader.List(ctx, instances)); err != nil {
		return err
	}
	host.Spec.Taints = append(host.Spec.Taints,
		corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule})
	errs := []error{s.client.Update(ctx, host)}
	for _, instance := range instances.Items {
		if instance.Status.NodeName != name {
			continue
		}
		patch := client.MergeFrom(instance.DeepCopy())
		for i, condition := range instance.Status.Conditions {
			if condition.Type == kubevirtv1.VirtualMachineInstanceReady {
				instance.Status.Conditions[i].Status = corev1.ConditionFalse
				instance.Status.Conditions[i].LastTransitionTime = metav1.Now()
			}
		}
		errs = append(errs, s.client.Patch(ctx, &instance, patch))
		s.shutDown(ctx, &instance)
	}
	return errors.Join(errs...)
}

// isCutOff is false again once the host's Node is deleted, as Kubernetes then removes its pods.
func (s *Simulator) isCutOff(ctx context.Context, host string) bool {
	_, dead := s.deadHosts.Load(host)
	return dead && s.find(ctx, "", host, &corev1.Node{})
}

// awaitFencing fails an instance once its pod has gone with its host's Node, so that its VM starts another.
func (s *Simulator) awaitFencing(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance) (reconcile.Result, error) {
	before := instance.DeepCopy()
	if s.isCutOff(ctx, instance.Status.NodeName) {
		// The pod for hot-plugged volumes is evicted without waiting for its host, and KubeVirt then takes them for unplugged.
		instance.Status.VolumeStatus = slices.DeleteFunc(instance.Status.VolumeStatus, func(status kubevirtv1.VolumeStatus) bool {
			_, stays := diskNamed(&instance.Spec, status.Name)
			return !stays
		})
		return retry, s.updateStatus(ctx, before, instance)
	}
	instance.Status.Phase = kubevirtv1.Failed
	return reconcile.Result{}, s.updateStatus(ctx, before, instance)
}
