package drivermanager

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
)

func TestOnlyTheHolderOfTheLeaseLeads(t *testing.T) {
	for name, c := range map[string]struct {
		holder  string
		age     time.Duration
		leading bool
	}{"ours": {"us", 0, true}, "another's": {"them", 0, false}, "ours, but expired": {"us", time.Hour, false}} {
		lease := &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shoot", Name: "machine-controller"},
			Spec: coordinationv1.LeaseSpec{
				HolderIdentity:       &c.holder,
				LeaseDurationSeconds: new(int32(600)),
				RenewTime:            new(metav1.NewMicroTime(time.Now().Add(-c.age))),
			},
		}
		leading, err := isLeading(t.Context(), fake.NewFakeClient(lease), "shoot", "us")
		require.NoError(t, err)
		assert.Equal(t, c.leading, leading, name)
	}
}
