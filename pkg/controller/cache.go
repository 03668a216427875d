package controller

import (
	"crypto/sha256"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

// sharedDocuments is above the number of CloudProfiles that a seed's shoots commonly use.
const sharedDocuments = 64

// CacheTransform keeps the seed's cache small. Each Cluster holds a whole CloudProfile and the Seed, so equal ones share their bytes.
func CacheTransform() toolscache.TransformFunc {
	seen := lru.New(sharedDocuments)
	share := func(document *runtime.RawExtension) {
		key := sha256.Sum256(document.Raw)
		if first, found := seen.Get(key); found {
			document.Raw = first.([]byte)
		} else {
			seen.Add(key, document.Raw)
		}
	}
	stripManagedFields := cache.TransformStripManagedFields()
	return func(object any) (any, error) {
		if cluster, ok := object.(*extensionsv1alpha1.Cluster); ok {
			share(&cluster.Spec.CloudProfile)
			if cluster.Spec.Seed != nil {
				share(cluster.Spec.Seed)
			}
		}
		return stripManagedFields(object)
	}
}
