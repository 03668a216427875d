package evacuation

import (
	"testing"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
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

func TestAPreservedMachineIsNoMissingNode(t *testing.T) {
	scheme := runtime.NewScheme()
	require.NoError(t, machinev1alpha1.AddToScheme(scheme))
	for status, allowed := range map[string]bool{
		`phase: Failed, preserveExpiryTime: "2099-01-01T00:00:00Z"`: true, "phase: Failed": false,
	} {
		machine := func(name, status string) client.Object {
			return fixture.Patch(t, &machinev1alpha1.Machine{},
				"metadata: {name: "+name+", labels: {name: z1}}, status: {currentStatus: {"+status+"}}")
		}
		b := &budget{reader: fake.NewClientBuilder().WithScheme(scheme).WithObjects(machine("a", "phase: Running"),
			machine("b", status),
			fixture.Patch(t, &machinev1alpha1.MachineDeployment{},
				"metadata: {name: z1, labels: {worker.gardener.cloud/pool: main}}, spec: {replicas: 2}")).Build()}
		taken, err := b.take(t.Context(), "a", &v1alpha1.MachineProviderSpec{Pool: "main"})
		require.NoError(t, err)
		assert.Equal(t, allowed, taken, status)
	}
}
