package v1alpha1

import (
	"cmp"

	"k8s.io/utils/ptr"
)

// EffectiveAddressing returns the network's addressing, with its type filled in.
func (a Attachment) EffectiveAddressing() Addressing {
	addressing := ptr.Deref(a.Addressing, Addressing{})
	addressing.Type = cmp.Or(addressing.Type, AddressingDHCP)
	return addressing
}
