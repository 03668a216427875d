package guests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// dualStack returns a case on the static network, in subnets that no other test uses.
func dualStack(format, subnet string) fixture.Case {
	return fixture.Case{
		Spec: fixture.DualStack, Pool: image(format),
		Networks: strings.NewReplacer("10.244.20.", "10.244."+subnet+".", "fd00:20:", "fd00:"+subnet+":").Replace(fixture.DualStackNodeNetwork),
	}
}

// requireBothFamilies compares the default routes, and has the guest reach its IPv6 router. It returns the guest's addresses.
func (g guest) requireBothFamilies(gateway4, gateway6, router6 string) []string {
	g.Helper()
	eventually(g.T, func(t require.TestingT) {
		routes, err := g.Exec(g.Context(), `for family in 4 6; do ip -$family route show default | grep -o 'via [^ ]*'; done; busybox ping -c 1 `+router6+` > /dev/null`)
		require.NoError(t, err)
		require.Regexp(t, "^via "+gateway4+"\nvia "+gateway6+"\n$", routes)
	})
	return strings.Fields(g.run(`ip -o address show scope global | awk '$2 ~ /^(en|eth|default)/ {print $4}' | cut -d/ -f1`))
}

func requireNodeHas(n node, addresses []string) {
	n.Helper()
	require.Len(n, addresses, 2)
	require.Equal(n, fmt.Sprint(addresses), fmt.Sprint(vmstatus.InternalIPs(new(n.object()))))
}

func TestDualStackNodes(t *testing.T) {
	skipIfShort(t)
	for format, subnet := range map[string]string{"netplan": "21", "ignition": "22"} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			shoot := shootOf(t, "dual-"+format, dualStack(format, subnet))
			create(t, shoot)
			n, router := awaitNode(t, shoot), "fd00:"+subnet+"::1"
			addresses := n.requireBothFamilies("10.244."+subnet+".1", router, router)
			require.Equal(t, []string{"10.244." + subnet + ".10", "fd00:" + subnet + "::10"}, addresses)
			requireNodeHas(n, addresses)
			n.delete()
		})
	}
}

func TestDualStackInTheOtherFormats(t *testing.T) {
	skipIfShort(t)
	for format, subnet := range map[string]string{"networkd": "23", "config-drive": "24"} {
		t.Run(format, func(t *testing.T) {
			g, router := bootAlone(t, "dual-"+format, dualStack(format, subnet)), "fd00:"+subnet+"::1"
			require.Equal(t, []string{"10.244." + subnet + ".10", "fd00:" + subnet + "::10"}, g.requireBothFamilies("10.244."+subnet+".1", router, router))
		})
	}
}

func TestDualStackByDHCP(t *testing.T) {
	skipIfShort(t)
	for _, format := range []string{"netplan", "ignition", "config-drive"} {
		t.Run(format, func(t *testing.T) {
			g := bootAlone(t, "dhcp-"+format, fixture.Case{Spec: fixture.DualStack, Networks: fixture.DualStackDHCP, Pool: image(format)})
			addresses := g.requireBothFamilies("10.244.128.1", "fe80::.*", "fd00:244::1")
			eventually(t, func(t require.TestingT) {
				require.NoError(t, land.Provider.Get(g.Context(), client.ObjectKeyFromObject(g.instance), g.instance))
				require.Len(t, vmstatus.NodeAddresses(g.instance), 2, addresses)
			})
		})
	}
}
