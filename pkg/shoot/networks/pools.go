package networks

import (
	"encoding/json"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

// MaxNetworks is the most that a VM joins.
const MaxNetworks = 16

// picksOf returns the networks in a pool's config, as far as that can be read.
func picksOf(worker gardencorev1beta1.Worker) []v1alpha1.ProfileNetworkReference {
	var config struct{ Networks v1alpha1.PoolNetworks }
	if worker.ProviderConfig != nil {
		_ = json.Unmarshal(worker.ProviderConfig.Raw, &config) // the pool's validation reports the error
	}
	picks := config.Networks.ProfileNetworks
	return picks[:min(len(picks), MaxNetworks)]
}

// WithThoseOfPools adds to a shoot's networks, each once, the offered ones that only some of its pools join.
func WithThoseOfPools(
	networks []v1alpha1.NetworkStatus, workers []gardencorev1beta1.Worker, offered []v1alpha1.ProfileNetwork, providerNamespace string,
) []v1alpha1.NetworkStatus {
	seen := sets.New[string]()
	for _, network := range networks {
		seen.Insert(network.ProfileNetwork)
	}
	for _, worker := range workers {
		for _, picked := range picksOf(worker) {
			if picked.Name != "" && !seen.Has(picked.Name) {
				network := Pick(v1alpha1.ProfileNetworkReference{Name: picked.Name}, offered, providerNamespace)
				network.ForPools = true
				networks = append(networks, network)
			}
			seen.Insert(picked.Name)
		}
	}
	SortNetworks(networks)
	return networks
}

// PoolsPath returns the place of a pool's networks, given that of the pool.
func PoolsPath(pool *field.Path) *field.Path {
	return pool.Child("providerConfig", "networks", "profileNetworks")
}

// pathInPools returns the first place at which a pool picks a network.
func pathInPools(name string, workers []gardencorev1beta1.Worker) *field.Path {
	path := field.NewPath("spec", "provider", "workers")
	for i, worker := range workers {
		if index := slices.IndexFunc(picksOf(worker), func(picked v1alpha1.ProfileNetworkReference) bool { return picked.Name == name }); index >= 0 {
			return PoolsPath(path.Index(i)).Index(index)
		}
	}
	return path
}
