package machinedriver

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestADeletionOutlastsTheGuestsGracePeriod(t *testing.T) {
	waitFor := func(c fixture.Case) time.Duration {
		return New(nil, nil).shutdownWait(t.Context(), c.Zone(t).Spec, nil, "vm")
	}
	require.Greater(t, waitFor(fixture.Case{ProfileConfig: "machineTypes: [{name: standard, vm: {terminationGracePeriodSeconds: 600}}]"}),
		600*time.Second+vmstatus.ShutdownMargin)
	require.Less(t, waitFor(fixture.Case{}), 3*time.Minute)
}
