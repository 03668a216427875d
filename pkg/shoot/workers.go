package shoot

import (
	"slices"

	"github.com/Masterminds/semver/v3"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
)

// FindWorker returns a zero pool if the Shoot has none of that name.
func FindWorker(stored *gardencorev1beta1.Shoot, name string) gardencorev1beta1.Worker {
	pools := stored.Spec.Provider.Workers
	if index := slices.IndexFunc(pools, func(pool gardencorev1beta1.Worker) bool { return pool.Name == name }); index >= 0 {
		return pools[index]
	}
	return gardencorev1beta1.Worker{}
}

// WorkerVersion returns the version of a pool's kubelets.
func WorkerVersion(stored *gardencorev1beta1.Shoot, pool gardencorev1beta1.Worker) (*semver.Version, error) {
	version, err := semver.NewVersion(stored.Spec.Kubernetes.Version)
	if err != nil {
		return nil, err
	}
	return v1beta1helper.CalculateEffectiveKubernetesVersion(version, pool.Kubernetes)
}

// WorkerKubelet returns the settings of a pool's kubelets.
func WorkerKubelet(stored *gardencorev1beta1.Shoot, pool gardencorev1beta1.Worker) *gardencorev1beta1.KubeletConfig {
	return v1beta1helper.CalculateEffectiveKubeletConfiguration(stored.Spec.Kubernetes.Kubelet, pool.Kubernetes)
}
