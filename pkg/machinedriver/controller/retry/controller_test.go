package retry

import (
	"testing"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/assert"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestWhichMachinesAreRetried(t *testing.T) {
	const deleted = `metadata: {deletionTimestamp: "2026-01-02T03:04:05Z"}, `
	for machine, isRetried := range map[string]bool{
		"status: {currentStatus: {phase: CrashLoopBackOff}, lastOperation: {state: Failed, errorCode: Unauthenticated}}":   true,
		"status: {currentStatus: {phase: CrashLoopBackOff}, lastOperation: {state: Failed, errorCode: ResourceExhausted}}": false,
		"status: {currentStatus: {phase: Pending}, lastOperation: {state: Failed}}":                                        false,
		deleted + "status: {lastOperation: {state: Failed}}":                                                               true,
		deleted + "status: {lastOperation: {state: Processing}}":                                                           false,
	} {
		assert.Equal(t, isRetried, waitsLong(fixture.Patch(t, &machinev1alpha1.Machine{}, machine)), machine)
	}
}
