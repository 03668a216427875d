package providercluster

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// These are the requests by which an operator drains a host.

// Cordon sets whether a host refuses new pods.
func (c *Client) Cordon(ctx context.Context, host *corev1.Node, unschedulable bool) error {
	patch := client.MergeFrom(host.DeepCopy())
	host.Spec.Unschedulable = unschedulable
	return c.classify(c.api.Patch(ctx, host, patch), "patch", kindOf(host), client.ObjectKeyFromObject(host))
}

// Evict asks for a VM's pod to go. KubeVirt refuses that for a node, and marks its instance instead.
func (c *Client) Evict(ctx context.Context, pod *corev1.Pod) error {
	err := c.api.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{})
	if apierrors.IsTooManyRequests(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return c.classify(err, "create", builtin(corev1.SchemeGroupVersion, "an eviction of Pod", "pods/eviction"), client.ObjectKeyFromObject(pod))
}

// ForceEvacuation lets a node leave its host without a successor, or takes that back.
func (c *Client) ForceEvacuation(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance, force bool) error {
	changed := instance.DeepCopy()
	if delete(changed.Annotations, naming.AnnotationForceEvacuation); force {
		metav1.SetMetaDataAnnotation(&changed.ObjectMeta, naming.AnnotationForceEvacuation, instance.Status.NodeName)
	}
	if maps.Equal(changed.Annotations, instance.Annotations) {
		return nil
	}
	return c.classify(client.IgnoreNotFound(c.api.Patch(ctx, changed, client.MergeFrom(instance))), "patch", instances,
		client.ObjectKeyFromObject(instance))
}

// CancelEvacuation has KubeVirt take its mark off an instance. It ignores a change of the status by anybody else.
func (c *Client) CancelEvacuation(ctx context.Context, instance *kubevirtv1.VirtualMachineInstance) error {
	key := client.ObjectKeyFromObject(instance)
	err := c.putSubresource(ctx, instances, key, "evacuate/cancel", struct {
		EvacuationNodeName string `json:"evacuationNodeName"`
	}{instance.Status.EvacuationNodeName})
	if apierrors.IsNotFound(err) {
		if found, err := c.Read(ctx, key, &kubevirtv1.VirtualMachineInstance{}); !found {
			return err
		}
		return fmt.Errorf("cannot call off the evacuation of VM %s: that needs KubeVirt 1.7 or later", key)
	}
	return c.classify(err, "update", builtin(subresources, "the evacuation of VM", instances.resource+"/evacuate"), key)
}
