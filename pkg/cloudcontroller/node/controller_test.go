package node

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
)

func TestANodeHasTheFamiliesOfItsVM(t *testing.T) {
	v4, v6 := netip.MustParseAddr("10.20.0.10"), netip.MustParseAddr("fd00:20::10")
	for name, c := range map[string]struct {
		madeWith string
		offered  []netip.Addr
		expected string
	}{
		"older than the migration":      {"", []netip.Addr{v4}, "[10.20.0.10] "},
		"older, with a router's prefix": {"", []netip.Addr{v6, v4}, "[10.20.0.10] "},
		"both":                          {"IPv4,IPv6", []netip.Addr{v6, v4}, "[10.20.0.10 fd00:20::10] "},
		"IPv6 first":                    {"IPv6,IPv4", []netip.Addr{v4, v6}, "[fd00:20::10 10.20.0.10] "},
		"its second is still to come":   {"IPv4,IPv6", []netip.Addr{v4}, "[] IPv6"},
	} {
		instance := &kubevirtv1.VirtualMachineInstance{}
		instance.Annotations = map[string]string{naming.AnnotationIPFamilies: c.madeWith}
		chosen, missing := choose(c.offered, nil, vmstatus.Families(instance, corev1.IPv4Protocol))
		assert.Equal(t, c.expected, fmt.Sprintf("%v %s", chosen, missing), name)
	}
}
