package driver

import (
	"testing"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
)

func TestOnlyTheHolderOfTheLeaseLeads(t *testing.T) {
	for name, c := range map[string]struct {
		holder  string
		age     time.Duration
		leading bool
	}{"ours": {"us", 0, true}, "another's": {"them", 0, false}, "ours, but expired": {"us", time.Hour, false}} {
		lease := &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shoot", Name: "machine-controller"},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: &c.holder, LeaseDurationSeconds: new(int32(600)), RenewTime: new(metav1.NewMicroTime(time.Now().Add(-c.age)))},
		}
		s := &supervisor{SupervisorOptions: SupervisorOptions{Namespace: "shoot", Identity: "us"}, seedReader: fake.NewFakeClient(lease)}
		leading, err := s.isLeading(t.Context())
		require.NoError(t, err)
		assert.Equal(t, c.leading, leading, name)
	}
}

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
		running := machinev1alpha1.Machine{Status: machinev1alpha1.MachineStatus{CurrentStatus: machinev1alpha1.CurrentStatus{Phase: machinev1alpha1.MachineRunning}}}
		b := &budget{machines: map[string]machinev1alpha1.Machine{"a": running, "b": running, "c": running}, pools: map[string]*poolCount{"main": &c.pool}}
		taken := 0
		for machine := range b.machines {
			if allowed, err := b.take(t.Context(), machine, &v1alpha1.MachineProviderSpec{Pool: "main", MaxUnavailable: c.maxUnavailable}); assert.NoError(t, err) && allowed {
				taken++
			}
		}
		assert.Equal(t, c.taken, taken, name)
	}
}
