package machine

import (
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// ClassSpec reads a MachineClass's providerSpec, and refuses one without an owner.
func ClassSpec(class *machinev1alpha1.MachineClass) (*v1alpha1.MachineProviderSpec, error) {
	spec, err := decode.Stored[v1alpha1.MachineProviderSpec](&class.ProviderSpec)
	if err == nil {
		err = naming.CheckOwner(spec.Owner)
	}
	if err != nil {
		return nil, errorclass.Errorf(errorclass.InvalidInput, "MachineClass %s: %w", class.Name, err)
	}
	return spec, nil
}

// RolloutBounds returns by how many machines MCM lets a MachineDeployment of that size exceed it, and fall short of it.
func RolloutBounds(strategy machinev1alpha1.MachineDeploymentStrategy, replicas int32) (surge, unavailable int) {
	rolling := ptr.Deref(strategy.RollingUpdate, machinev1alpha1.RollingUpdateMachineDeployment{})
	// What cannot be read counts as nothing.
	surge, _ = intstr.GetScaledValueFromIntOrPercent(rolling.MaxSurge, int(replicas), true)
	unavailable, _ = intstr.GetScaledValueFromIntOrPercent(rolling.MaxUnavailable, int(replicas), false)
	if surge == 0 && unavailable == 0 {
		return 0, 1
	}
	return surge, unavailable
}
