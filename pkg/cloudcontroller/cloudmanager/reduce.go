package cloudmanager

import (
	"crypto/sha256"
	"maps"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// There is a cloud controller for every shoot, so its caches keep only what its controllers read. Objects of the shoot
// are therefore patched, and never updated.
func reduceShootObject(object any) (any, error) {
	switch object := object.(type) {
	case *corev1.Node:
		object.Annotations = nil
		maps.DeleteFunc(object.Labels, func(key, _ string) bool {
			return key != naming.LabelHost && key != corev1.LabelTopologyZone && key != corev1.LabelNodeExcludeBalancers
		})
		object.Labels = labels.Merge(object.Labels, nil) // a map does not shrink
		status := corev1.NodeStatus{Addresses: object.Status.Addresses}
		for _, condition := range object.Status.Conditions {
			if condition.Type == corev1.NodeReady {
				status.Conditions = []corev1.NodeCondition{condition}
			}
		}
		object.Status = status
	case *metav1.PartialObjectMetadata:
		object.Annotations = nil
	case *discoveryv1.EndpointSlice:
		object.Annotations, object.OwnerReferences, object.Ports = nil, nil, nil
		for i, endpoint := range object.Endpoints {
			object.Endpoints[i] = discoveryv1.Endpoint{NodeName: endpoint.NodeName, Conditions: endpoint.Conditions}
		}
	}
	return cache.TransformStripManagedFields()(object)
}

func reduceProviderObject(object any) (any, error) {
	switch object := object.(type) {
	case *kubevirtv1.VirtualMachineInstance:
		families := object.Annotations[naming.AnnotationIPFamilies]
		object.Labels, object.Annotations, object.OwnerReferences, object.Finalizers = nil, nil, nil, nil
		if families != "" {
			object.Annotations = map[string]string{naming.AnnotationIPFamilies: families}
		}
		object.Spec = kubevirtv1.VirtualMachineInstanceSpec{Networks: object.Spec.Networks}
		status := object.Status
		object.Status = kubevirtv1.VirtualMachineInstanceStatus{
			Phase: status.Phase, NodeName: status.NodeName, EvacuationNodeName: status.EvacuationNodeName,
		}
		for _, nic := range status.Interfaces { // a guest's agent also reports the interface of every pod
			if nic.Name == naming.NodeInterface {
				object.Status.Interfaces = []kubevirtv1.VirtualMachineInstanceNetworkInterface{{Name: nic.Name, IPs: nic.IPs}}
			}
		}
		for _, volume := range status.VolumeStatus {
			if volume.HotplugVolume != nil {
				object.Status.VolumeStatus = append(object.Status.VolumeStatus, kubevirtv1.VolumeStatus{Name: volume.Name, Phase: volume.Phase})
			}
		}
		for _, condition := range status.Conditions {
			if condition.Type == kubevirtv1.VirtualMachineInstanceReady {
				object.Status.Conditions = []kubevirtv1.VirtualMachineInstanceCondition{
					{Type: condition.Type, Status: condition.Status},
				}
			}
		}
	case *discoveryv1.EndpointSlice:
		object.Annotations = map[string]string{digestKey: Digest(object)}
		object.Endpoints, object.Ports, object.OwnerReferences = nil, nil, nil
	}
	return cache.TransformStripManagedFields()(object)
}

// digestKey is an annotation that exists only in the cache.
const digestKey = "digest"

// Digest stands for an EndpointSlice's content, be it a whole one or one from the cache of the provider namespace.
func Digest(slice *discoveryv1.EndpointSlice) string {
	if digest, reduced := slice.Annotations[digestKey]; reduced && slice.Ports == nil {
		return digest
	}
	content := discoveryv1.EndpointSlice{Endpoints: slice.Endpoints, Ports: slice.Ports}
	content.OwnerReferences = slice.OwnerReferences
	encoded, _ := content.Marshal() // Protobuf has no value that it cannot write
	digest := sha256.Sum256(encoded)
	return string(digest[:])
}
