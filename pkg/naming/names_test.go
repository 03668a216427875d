package naming_test

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

var dnsLabel = rapid.StringMatching(`[a-z]([a-z0-9-]{0,60}[a-z0-9])?`)

func TestNamesAreValidAndDistinct(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		prefix, one, other := dnsLabel.Draw(t, "prefix"), dnsLabel.Draw(t, "one"), dnsLabel.Draw(t, "other")
		name := naming.Name(prefix, one)
		require.Empty(t, k8svalidation.IsDNS1123Label(name))
		require.Equal(t, one == other, name == naming.Name(prefix, other))
		if len(prefix+one) < k8svalidation.DNS1123LabelMaxLength {
			require.Equal(t, prefix+"-"+one, name)
		}
	})
}

func TestIdentitiesDifferBetweenNamespaces(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		namespace, vm := dnsLabel.Draw(t, "namespace"), dnsLabel.Draw(t, "vm")
		mac, err := net.ParseMAC(naming.MACAddress(namespace, vm, "infra/a"))
		require.NoError(t, err)
		require.EqualValues(t, 0b10, mac[0]&0b11, "locally administered, and unicast")
		require.NotEqual(t, mac.String(), naming.MACAddress(namespace+"x", vm, "infra/a"))
		require.NotEqual(t, mac.String(), naming.MACAddress(namespace, vm, "infra/b"))
		require.NotEqual(t, naming.FirmwareUUID(namespace+"x", vm), naming.FirmwareUUID(namespace, "x"+vm))
	})
}
