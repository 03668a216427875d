// Package v1alpha1 holds the provider configs and statuses that Gardener's resources embed.
//
// +kubebuilder:object:generate=true
// +groupName=kubevirt.provider.extensions.gardener.cloud
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// APIVersion is the apiVersion of every kind in this package.
const APIVersion = "kubevirt.provider.extensions.gardener.cloud/v1alpha1"

// TypeMetaFor returns the type information of one of this package's kinds.
func TypeMetaFor(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: APIVersion, Kind: kind}
}
