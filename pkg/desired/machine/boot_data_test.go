package machine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func withFormat(format string, c fixture.Case) fixture.Case {
	c.ProfileConfig = `machineImages: [{name: ubuntu, versions: [{version: 24.4.0, sourceURL: "https://example.com/a", userDataFormat: ` + format + "}]}]"
	return c
}

func TestBootData(t *testing.T) {
	const script = "#!/bin/sh\njoin abcdef.0123456789abcdef\n"
	static := fixture.Case{Networks: fixture.Machines["hardware"].Networks}
	for name, c := range map[string]fixture.Case{
		"config-drive-pod":    withFormat("ConfigDrive", fixture.Case{}),
		"config-drive-static": withFormat("ConfigDrive", static),
		"ignition-qemu-pod": withFormat("IgnitionQEMU",
			fixture.Case{Networks: "sharedNetworks: [{name: a}]", Worker: "dnsConfig: {searches: [example.com]}"}),
		"ignition-qemu-static":     withFormat("IgnitionQEMU", static),
		"config-drive-dual-stack":  withFormat("ConfigDrive", fixture.Case{Spec: fixture.DualStack, Networks: fixture.DualStackNodeNetwork}),
		"ignition-qemu-dual-stack": withFormat("IgnitionQEMU", fixture.Case{Spec: fixture.DualStack, Networks: fixture.DualStackDHCP}),
	} {
		t.Run(name, func(t *testing.T) {
			machine := machineOf(t, c)
			secret, err := machine.BootSecret([]byte(script), firstAddresses(machine))
			require.NoError(t, err)
			require.Equal(t, script, string(secret.Data[bootdata.UserDataKey]))
			require.NotContains(t, fixture.YAML(t, machine.VM()), "0123456789abcdef")

			files := map[string]string{}
			for key, content := range secret.Data {
				files[key] = string(content)
			}
			template := machine.VM().Spec.Template
			fixture.Golden(t, "boot-"+name, files, template.ObjectMeta.Annotations,
				template.Spec.Volumes, template.Spec.Domain.Devices.Interfaces)
		})
	}
}

func TestIgnitionQEMURunsOnlyScripts(t *testing.T) {
	_, err := machineOf(t, withFormat("IgnitionQEMU", fixture.Case{})).BootSecret([]byte(`{"ignition": {}}`), nil)
	require.ErrorContains(t, err, "is no script")
	require.Equal(t, errorclass.InvalidInput, errorclass.Of(err))
}
