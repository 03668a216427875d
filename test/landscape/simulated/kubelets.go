package simulated

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// RunKubelets stands in for the kubelets of a shoot whose VMs run on a KubeVirt that is not simulated. Until ctx ends, each
// instance that the options select is a Ready Node while it runs. What happens inside the guests is not looked at.
func RunKubelets(ctx context.Context, providerClient client.Reader, shootClient client.Client, options ...client.ListOption) {
	// joined holds the host name of each instance that has a Node.
	joined := map[types.UID]string{}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		var instances kubevirtv1.VirtualMachineInstanceList
		if err := providerClient.List(ctx, &instances, options...); err != nil {
			logf.Log.Error(err, "Cannot list the instances whose kubelets are simulated")
			return
		}
		running := map[types.UID]*kubevirtv1.VirtualMachineInstance{}
		for i, instance := range instances.Items {
			if instance.IsRunning() {
				running[instance.UID] = &instances.Items[i]
			}
		}
		for uid, hostname := range joined {
			if running[uid] == nil {
				delete(joined, uid)
				leave(ctx, shootClient, hostname)
			}
		}
		for uid, instance := range running {
			if joined[uid] == "" && join(ctx, shootClient, instance) == nil {
				joined[uid] = instance.Spec.Hostname
			}
		}
	}, time.Second)
}

// leave does to a Node what follows when its kubelet falls silent.
func leave(ctx context.Context, shootClient client.Client, name string) {
	node := &corev1.Node{}
	node.Name = name
	patch := client.MergeFrom(node.DeepCopy())
	node.Status.Conditions = ReadyCondition(corev1.ConditionUnknown)
	_ = shootClient.Status().Patch(ctx, node, patch) // the Node or its cluster may be gone
}
