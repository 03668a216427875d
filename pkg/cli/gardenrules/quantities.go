package gardenrules

import (
	"errors"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/bounded"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// hugeThresholds finds the quantities that a Shoot holds as text, and that Gardener's rules would never finish with.
// Those in volumes are for our own rules to find.
func hugeThresholds(shoot *gardencorev1beta1.Shoot) field.ErrorList {
	errs := hugeEvictionThresholds(shoot.Spec.Kubernetes.Kubelet, field.NewPath("spec", "kubernetes", "kubelet"))
	for i, pool := range shoot.Spec.Provider.Workers {
		if pool.Kubernetes != nil {
			errs = append(errs, hugeEvictionThresholds(pool.Kubernetes.Kubelet, shootpkg.WorkersPath().Index(i).Child("kubernetes", "kubelet"))...)
		}
	}
	return errs
}

func hugeEvictionThresholds(kubelet *gardencorev1beta1.KubeletConfig, path *field.Path) (errs field.ErrorList) {
	if kubelet == nil {
		return nil
	}
	check := func(path *field.Path, text *string) {
		if text == nil {
			return
		}
		if _, err := bounded.ParseQuantity(*text); errors.Is(err, bounded.ErrOutOfRange) {
			errs = append(errs, field.Invalid(path, field.OmitValueType{}, err.Error()))
		}
	}
	checkAll := func(path *field.Path, eviction *gardencorev1beta1.KubeletConfigEviction) {
		if eviction != nil {
			check(path.Child("memoryAvailable"), eviction.MemoryAvailable)
			check(path.Child("imageFSAvailable"), eviction.ImageFSAvailable)
			check(path.Child("imageFSInodesFree"), eviction.ImageFSInodesFree)
			check(path.Child("nodeFSAvailable"), eviction.NodeFSAvailable)
			check(path.Child("nodeFSInodesFree"), eviction.NodeFSInodesFree)
		}
	}
	checkAll(path.Child("evictionHard"), kubelet.EvictionHard)
	checkAll(path.Child("evictionSoft"), kubelet.EvictionSoft)
	return errs
}
