package fleet

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// Sum is what one shoot takes of the provider cluster.
type Sum struct {
	Identity
	Nodes int `json:"nodes"`
	Size
	// Volumes are its persistent volumes. Storage is their size, with that of its nodes' disks and cached images.
	Volumes       int               `json:"volumes"`
	Storage       resource.Quantity `json:"storage"`
	LoadBalancers int               `json:"loadBalancers"`
}

// Sums adds up machines, and the volumes and load balancers in their namespace. A hibernated shoot has only these.
func Sums(ctx context.Context, api *providercluster.Client, namespace string, machines []Machine) ([]*Sum, error) {
	byShoot := map[Identity]*Sum{}
	of := func(shoot Identity) *Sum {
		if byShoot[shoot] == nil {
			byShoot[shoot] = &Sum{Identity: shoot}
		}
		return byShoot[shoot]
	}
	for _, machine := range machines {
		sum := of(machine.Identity)
		sum.Nodes, sum.CPUs, sum.GPUs = sum.Nodes+1, sum.CPUs+machine.CPUs, sum.GPUs+machine.GPUs
		sum.Memory.Add(machine.Memory)
	}
	owned := providercluster.Owned(namespace)
	err := providercluster.Each(ctx, api, &corev1.PersistentVolumeClaimList{},
		providercluster.Recent(owned), func(claim *corev1.PersistentVolumeClaim) {
			sum := of(identityOf(claim))
			sum.Storage.Add(shootpkg.Bytes(*claim.Spec.Resources.Requests.Storage()))
			if providercluster.IsPersistent(claim) {
				sum.Volumes++
			}
		})
	if err != nil {
		return nil, err
	}
	err = providercluster.Each(ctx, api, &corev1.ServiceList{}, providercluster.Recent(owned), func(service *corev1.Service) {
		if service.Spec.Type == corev1.ServiceTypeLoadBalancer {
			of(identityOf(service)).LoadBalancers++
		}
	})
	sums := slices.AppendSeq([]*Sum{}, maps.Values(byShoot))
	slices.SortFunc(sums, func(a, b *Sum) int { return a.compare(b.Identity) })
	return sums, err
}
