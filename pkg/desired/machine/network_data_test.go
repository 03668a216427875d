package machine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestNetplanAcceptsNetworkData(t *testing.T) {
	if _, err := exec.LookPath("netplan"); err != nil && os.Getenv("CI") == "" {
		t.Skip("netplan is not installed")
	}
	const staticV6 = `sharedNetworks: [{name: a, default: true, addressing: {type: Static, subnet: "fd00::/64", ranges: [{start: "fd00::10", end: "fd00::99"}], gateway: "fd00::1", nameservers: ["fd00::2"]}}]`
	ipv6 := `networking: {ipFamilies: [IPv6], nodes: "fd00::/64", pods: "fd10::/48", services: "fd20::/112"}`
	for name, c := range map[string]struct {
		fixture.Case
		expected []string
	}{
		"pod network":    {fixture.Machines["plain"], []string{"Name=enp1s0", "DHCP=ipv4", "ClientIdentifier=mac"}},
		"two with DHCP":  {fixture.Machines["tuned"], []string{"MACAddress=02:", "UseRoutes=false"}},
		"search domains": {fixture.Case{Worker: "dnsConfig: {searches: [example.com]}"}, []string{"Domains=example.com"}},
		"own name servers": {fixture.Case{
			Networks: fixture.NodeNetwork, Worker: "dnsPolicy: None, dnsConfig: {nameservers: [192.0.2.53]}",
		},
			[]string{"DNS=192.0.2.53", "UseDNS=false"}},
		"static IPv4": {
			fixture.Case{Networks: fixture.StaticNodeNetwork},
			[]string{"Address=10.244.20.10/24", "Gateway=10.244.20.1", "DNS=10.244.20.2", "MTUBytes=1400"},
		},
		"static IPv6": {
			fixture.Case{Spec: ipv6, Networks: staticV6}, []string{"Address=fd00::10/64", "Destination=::/0", "Gateway=fd00::1"},
		},
		"DHCPv6": {fixture.Case{Spec: ipv6, Networks: fixture.NodeNetwork}, []string{"DHCP=ipv6"}},
		"both, static": {
			fixture.Case{Spec: fixture.DualStack, Networks: fixture.DualStackNodeNetwork},
			[]string{"Address=10.244.20.10/24", "Address=fd00:20::10/64", "Gateway=10.244.20.1", "Gateway=fd00:20::1", "IPv6AcceptRA=no"},
		},
		"both, by DHCP": {fixture.Case{Spec: fixture.DualStack, Networks: fixture.DualStackDHCP}, []string{"DHCP=yes", "IPv6AcceptRA=yes"}},
		"three, mixed": {
			fixture.Machines["hardware"],
			[]string{"Address=10.244.20.10/24", "Address=fd00::1/64", "Gateway=fe80::1", "MTUBytes=9000"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			machine, root := machineOf(t, c.Case), t.TempDir()
			secret, err := machine.BootSecret(nil, firstAddresses(machine))
			require.NoError(t, err)
			// cloud-init puts it under this key.
			config := "network:\n  " + strings.ReplaceAll(string(secret.Data[bootdata.NetworkDataKey]), "\n", "\n  ")
			require.NoError(t, os.MkdirAll(filepath.Join(root, "etc", "netplan"), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(root, "etc", "netplan", "50-cloud-init.yaml"), []byte(config), 0o600))
			output, err := exec.CommandContext(t.Context(), "netplan", "generate", "--root-dir", root).CombinedOutput()
			require.NoError(t, err, string(output))

			units, err := filepath.Glob(filepath.Join(root, "run", "systemd", "network", "*.network"))
			require.NoError(t, err)
			require.Len(t, units, len(machine.VM().Spec.Template.Spec.Networks))
			var generated []byte
			for _, unit := range units {
				content, err := os.ReadFile(unit)
				require.NoError(t, err)
				generated = append(generated, content...)
			}
			for _, line := range c.expected {
				assert.Contains(t, string(generated), line)
			}
		})
	}
}

func TestASearchDomainStaysText(t *testing.T) {
	machine := machineOf(t, fixture.Case{Worker: `dnsConfig: {searches: ["2001-13-45", example.com]}`})
	secret, err := machine.BootSecret(nil, nil)
	require.NoError(t, err)
	require.Contains(t, string(secret.Data[bootdata.NetworkDataKey]), "- \"2001-13-45\"\n      - example.com\n")
}

func TestAnIPv4ShootLeavesTheSecondFamilyAlone(t *testing.T) {
	both, plain := machineOf(t, fixture.Case{Networks: fixture.DualStackNodeNetwork}), machineOf(t, fixture.Case{Networks: fixture.StaticNodeNetwork})
	require.Equal(t, fixture.YAML(t, plain.Class), fixture.YAML(t, both.Class))
}
