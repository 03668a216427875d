package machine

import (
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"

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
