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

// StaticFamilies returns the addressing once for each static subnet, each time with that subnet's ranges and gateway.
func (a Addressing) StaticFamilies() []Addressing {
	if a.Type != AddressingStatic {
		return nil
	}
	second := a.IPv6
	if a.IPv6 = nil; second == nil {
		return []Addressing{a}
	}
	families := []Addressing{a, a}
	families[1].Subnet, families[1].Ranges, families[1].Gateway = second.Subnet, second.Ranges, second.Gateway
	return families
}
