package naming

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// addressLabelPrefix starts the labels by which a VM shows its static addresses, in case that a claim gets lost.
const addressLabelPrefix = "address." + labelPrefix

// AddressName spells an address so that it can be part of a name.
func AddressName(address netip.Addr) string {
	return strings.NewReplacer(".", "-", ":", "-").Replace(address.StringExpanded())
}

// AddressLabel returns the key of the label that a VM with this static address has.
func AddressLabel(address netip.Addr) string {
	return addressLabelPrefix + AddressName(address)
}

// LabelAddresses adds the label of each address to a VM that has labels.
func LabelAddresses(vm metav1.Object, addresses map[string][]netip.Addr) {
	for _, address := range slices.Concat(slices.Collect(maps.Values(addresses))...) {
		vm.GetLabels()[AddressLabel(address)] = "true"
	}
}

// LabelledAddresses returns the addresses in a VM's labels.
func LabelledAddresses(vm metav1.Object) (addresses []netip.Addr) {
	for key := range vm.GetLabels() {
		name, isAddress := strings.CutPrefix(key, addressLabelPrefix)
		for _, separator := range []string{".", ":"} {
			if address, err := netip.ParseAddr(strings.ReplaceAll(name, "-", separator)); isAddress && err == nil {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}
