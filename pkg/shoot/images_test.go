package shoot_test

import (
	"fmt"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestImagesMatchCapabilities(t *testing.T) {
	_, profile := fixture.Case{
		ProfileSpec: "machineCapabilities: [{name: architecture, values: [amd64, arm64]}, {name: boot, values: [efi, bios]}]",
		ProfileConfig: `machineImages: [{name: a, versions: [{version: "1", userDataFormat: Ignition, capabilityFlavors: [
			{capabilities: {architecture: [amd64], boot: [bios]}, sourceURL: bios}, {capabilities: {architecture: [amd64], boot: [efi]}, sourceURL: efi}]}]}]`,
	}.Stored(t)
	image, _ := profile.Image("a", "1", nil, "amd64")
	require.Equal(t, "efi Ignition", fmt.Sprintf("%s %s", image.SourceURL, image.UserDataFormat),
		"the profile's first value is preferred")
	image, _ = profile.Image("a", "1", gardencorev1beta1.Capabilities{"boot": {"bios"}}, "amd64")
	require.Equal(t, "bios", image.SourceURL)
	_, found := profile.Image("a", "1", nil, "arm64")
	require.False(t, found)
}
