package evacuation

import (
	"testing"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

func TestBudget(t *testing.T) {
	for name, c := range map[string]struct {
		pool           poolCount
		maxUnavailable intstr.IntOrString
		taken          int
	}{
		"at least one":            {poolCount{wanted: 4, running: 4}, intstr.FromInt32(0), 1},
		"a percentage":            {poolCount{wanted: 4, running: 4}, intstr.FromString("70%"), 2},
		"a successor is starting": {poolCount{wanted: 4, running: 3}, intstr.FromInt32(1), 0},
		"one is still draining":   {poolCount{wanted: 4, running: 4, leaving: 1}, intstr.FromInt32(2), 1},
	} {
		running := machinev1alpha1.Machine{
			Status: machinev1alpha1.MachineStatus{
				CurrentStatus: machinev1alpha1.CurrentStatus{Phase: machinev1alpha1.MachineRunning},
			},
		}
		b := &budget{
			machines: map[string]machinev1alpha1.Machine{"a": running, "b": running, "c": running},
			pools:    map[string]*poolCount{"main": &c.pool},
		}
		taken := 0
		for machine := range b.machines {
			if allowed, err := b.take(t.Context(), machine, &v1alpha1.MachineProviderSpec{
				Pool: "main", MaxUnavailable: c.maxUnavailable,
			}); assert.NoError(t, err) && allowed {
				taken++
			}
		}
		assert.Equal(t, c.taken, taken, name)
	}
}
