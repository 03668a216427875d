package naming

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// ObjectMeta returns the metadata of one of the owner's objects in the provider cluster.
func ObjectMeta(name, namespace string, owner v1alpha1.Owner, moreLabels ...map[string]string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Namespace: namespace, Labels: OwnerLabels(owner, moreLabels...)}
}

// TypeMeta returns the type information that an object needs to be printed.
func TypeMeta(groupVersion schema.GroupVersion, kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: groupVersion.String(), Kind: kind}
}
