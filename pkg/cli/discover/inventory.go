// Package discover writes a CloudProfile for what a provider cluster has.
package discover

import (
	"context"
	"errors"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	storagev1 "k8s.io/api/storage/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	instancetypev1beta1 "kubevirt.io/api/instancetype/v1beta1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
)

// Inventory is what a profile is made from.
type Inventory struct {
	KubernetesVersion string
	KubeVirts         []kubevirtv1.KubeVirt
	Hosts             []corev1.Node
	Classes           []storagev1.StorageClass
	StorageProfiles   []cdiv1beta1.StorageProfile
	// VolumeAffinities holds the node affinity of one existing volume of each class that has any.
	VolumeAffinities map[string]*corev1.NodeSelector
	Instancetypes    []instancetypev1beta1.VirtualMachineClusterInstancetype
	DataSources      []cdiv1beta1.DataSource
	Networks         []multusv1.NetworkAttachmentDefinition
	ServiceCIDRs     []networkingv1.ServiceCIDR
}

// Take reads the provider cluster.
func Take(ctx context.Context, api *providercluster.Client) (*Inventory, error) {
	in := &Inventory{VolumeAffinities: map[string]*corev1.NodeSelector{}}
	var err error
	if in.KubernetesVersion, err = api.KubernetesVersion(); err != nil {
		return nil, err
	}
	// All are tried, so that one run names every missing permission.
	return in, errors.Join(
		collect(ctx, api, &kubevirtv1.KubeVirtList{}, &in.KubeVirts),
		collect(ctx, api, &corev1.NodeList{}, &in.Hosts),
		collect(ctx, api, &storagev1.StorageClassList{}, &in.Classes),
		collect(ctx, api, &cdiv1beta1.StorageProfileList{}, &in.StorageProfiles),
		collect(ctx, api, &instancetypev1beta1.VirtualMachineClusterInstancetypeList{}, &in.Instancetypes),
		collect(ctx, api, &cdiv1beta1.DataSourceList{}, &in.DataSources),
		collect(ctx, api, &multusv1.NetworkAttachmentDefinitionList{}, &in.Networks),
		collect(ctx, api, &networkingv1.ServiceCIDRList{}, &in.ServiceCIDRs),
		providercluster.Each(ctx, api, &corev1.PersistentVolumeList{}, client.ListOptions{}, func(volume *corev1.PersistentVolume) {
			if affinity := volume.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
				in.VolumeAffinities[volume.Spec.StorageClassName] = affinity.Required
			}
		}),
	)
}

func collect[T any](ctx context.Context, api *providercluster.Client, list client.ObjectList, into *[]T) error {
	return providercluster.Each(ctx, api, list, client.ListOptions{}, func(item *T) { *into = append(*into, *item) })
}
