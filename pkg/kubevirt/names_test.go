package kubevirt_test

import (
	"errors"
	"fmt"
	"net"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

var dnsLabel = rapid.StringMatching(`[a-z]([a-z0-9-]{0,60}[a-z0-9])?`)

func TestNamesAreValidAndDistinct(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		prefix, one, other := dnsLabel.Draw(t, "prefix"), dnsLabel.Draw(t, "one"), dnsLabel.Draw(t, "other")
		name := kubevirt.Name(prefix, one)
		require.Empty(t, k8svalidation.IsDNS1123Label(name))
		require.Equal(t, one == other, name == kubevirt.Name(prefix, other))
		if len(prefix+one) < k8svalidation.DNS1123LabelMaxLength {
			require.Equal(t, prefix+"-"+one, name)
		}
	})
}

func TestIdentitiesDifferBetweenNamespaces(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		namespace, vm := dnsLabel.Draw(t, "namespace"), dnsLabel.Draw(t, "vm")
		mac, err := net.ParseMAC(kubevirt.MACAddress(namespace, vm, "infra/a"))
		require.NoError(t, err)
		require.EqualValues(t, 0b10, mac[0]&0b11, "locally administered, and unicast")
		require.NotEqual(t, mac.String(), kubevirt.MACAddress(namespace+"x", vm, "infra/a"))
		require.NotEqual(t, mac.String(), kubevirt.MACAddress(namespace, vm, "infra/b"))
		require.NotEqual(t, kubevirt.FirmwareUUID(namespace+"x", vm), kubevirt.FirmwareUUID(namespace, "x"+vm))
	})
}

func TestClassesSurviveWrappingAndMCM(t *testing.T) {
	err := fmt.Errorf("outer: %w", kubevirt.Errorf(kubevirt.Unauthorized, "inner"))
	require.Equal(t, []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorInfraUnauthorized}, kubevirt.ClassOf(err).GardenerCodes())
	require.Equal(t, kubevirt.Unauthorized, kubevirt.ClassOfMachineCode(kubevirt.ClassOf(err).MachineCode().String()))
	require.Empty(t, kubevirt.ClassOf(errors.New("plain")).GardenerCodes())
}
