package e2e

import (
	"context"
	"errors"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func claimedIn(namespace string) fixture.Case {
	return fixture.Case{ProfileConfig: strings.Replace(fixture.OfferedNetwork, "ipam", namespace, 1), Networks: fixture.OfferedNodeNetwork}
}

func awaitClaims(t *testing.T, namespace string, count int) {
	t.Helper()
	eventually(t, func(t require.TestingT) {
		require.Len(t, list[coordinationv1.LeaseList](t, land.Provider, client.InNamespace(namespace)).Items, count)
	})
}

func TestAnAddressHasOneHolderWhileClaimsMove(t *testing.T) {
	isSlow(t)
	early := newShoot(t, "early")
	tenant, err := land.Provider.AddTenant(t.Context(), "late")
	require.NoError(t, err)
	late := newShootIn(t, "late", tenant)
	for _, team := range []string{"early", "late"} {
		require.NoError(t, errors.Join(land.Provider.GrantClaims(t.Context(), team, "old-claims"), land.Provider.GrantClaims(t.Context(), team, "new-claims")))
	}
	c := claimedIn("old-claims")
	c.Pool, c.Worker = "machine: {type: burstable}", "cpu: {cores: 4}"
	early.reconcile(c)
	late.reconcile(claimedIn("old-claims"))

	t.Log("one team is reconciled, with a pool that keeps its class, and then both grow")
	c.ProfileConfig = claimedIn("new-claims").ProfileConfig + `, machineTypes: [{name: burstable, limits: {cpu: "2"}}]`
	early.reconcile(c)
	awaitClaims(t, "new-claims", 1)
	for _, s := range []*testShoot{early, late} {
		s.scale("main-z1", 2)
		s.awaitNodes(2)
	}
	require.Len(t, heldAddresses(t, "early", "late"), 4)

	t.Log("once both have moved, the old namespace is empty, and can go")
	late.reconcile(claimedIn("new-claims"))
	awaitClaims(t, "new-claims", 4)
	awaitClaims(t, "old-claims", 0)
	require.NoError(t, land.Provider.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "old-claims"}}))
	eventually(t, func(t require.TestingT) {
		require.True(t, apierrors.IsNotFound(land.Provider.Get(context.Background(), client.ObjectKey{Name: "old-claims"}, &corev1.Namespace{})))
	})
	for _, replicas := range []int{3, 1} {
		early.scale("main-z1", replicas)
		early.awaitNodes(replicas)
	}
	early.delete()
	late.delete()
	awaitClaims(t, "new-claims", 0)
}

func TestHibernationOverADeadHostNamesIt(t *testing.T) {
	isSlow(t)
	s := newShoot(t, "dead-asleep")
	require.NoError(t, land.Provider.GrantClaims(t.Context(), s.name, "asleep-claims"))
	host, c := s.addHost(1), s.privateHosts(fixture.Case{})
	c.Networks, c.ProfileConfig = fixture.OfferedNodeNetwork, claimedIn("asleep-claims").ProfileConfig+", "+
		strings.Replace(c.ProfileConfig, "hosts:", "vm: {terminationGracePeriodSeconds: 1}, hosts:", 1)
	s.reconcile(c)
	require.NoError(t, land.Provider.KillHost(t.Context(), host))
	c.Spec = "hibernation: {enabled: true}"
	s.apply(c)
	s.awaitError(gardencorev1beta1.ErrorRetryableInfraDependencies, "its host dead-asleep-1 seems to be dead")
	awaitClaims(t, "asleep-claims", 1)
	s.fence(host)
	s.await()
	awaitClaims(t, "asleep-claims", 0)
	require.Zero(t, count(s.inventory(), func(object string) bool { return strings.HasPrefix(object, "Secret ") }))
	s.delete()
}
