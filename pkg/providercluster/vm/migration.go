package vm

import (
	"slices"
	"strconv"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// AddressesMove reports whether a migrated instance keeps its addresses on its Multus networks, and whether that is known.
//
// It goes by the networks that the VM was made with. networks are the shoot's present ones, which stand in for those of a
// VM that does not say, as far as they are the same.
func AddressesMove(instance *kubevirtv1.VirtualMachineInstance, networks []v1alpha1.NetworkStatus) (move, known bool) {
	if move, err := strconv.ParseBool(instance.Annotations[naming.AnnotationAddressesMove]); err == nil {
		return move, true
	}
	var joined []v1alpha1.NetworkStatus
	for _, network := range instance.Spec.Networks {
		if network.Multus == nil {
			continue
		}
		index := slices.IndexFunc(networks, func(now v1alpha1.NetworkStatus) bool { return now.Name == network.Multus.NetworkName })
		if index < 0 {
			return false, false
		}
		joined = append(joined, networks[index])
	}
	return shootnetworks.AddressesMove(joined)
}
