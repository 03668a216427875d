// Package desired builds objects from validated configs. It holds no client, so the actuators, the driver and the
// command line all get the same objects from it.
package desired

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
)

func objectMeta(name, namespace string, owner v1alpha1.Owner, moreLabels ...map[string]string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: namespace, Labels: kubevirt.OwnerLabels(owner, moreLabels...)}
}

func typeMeta(groupVersion schema.GroupVersion, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: groupVersion.String(), Kind: kind}
}

// unlessZero returns nil for a zero value, to keep it out of the object.
func unlessZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
