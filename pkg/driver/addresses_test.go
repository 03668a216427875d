package driver_test

import (
	"fmt"
	"net/http"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/machinebuilder"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
)

func staticNetwork(start, end string) string {
	return fmt.Sprintf(
		`tenantNetworks: [{name: a, config: '{"type": "bridge"}', addressing: {type: Static, subnet: 10.9.0.0/24, ranges: [{start: %s, end: %s}]}}]`, start, end)
}

func TestShootsInOneNamespaceShareAddresses(t *testing.T) {
	const size = 24
	r := newRig(t, fixture.Case{Networks: staticNetwork("10.9.0.1", "10.9.0.24")})
	shoots := []*rig{
		r, r.asOwner(v1alpha1.Owner{TechnicalID: "b", ShootUID: "b"}), r.asOwner(v1alpha1.Owner{TechnicalID: "c", ShootUID: "c"}),
	}
	var group errgroup.Group
	for i := range size {
		group.Go(func() error { return shoots[i%len(shoots)].create(fmt.Sprint("vm-", i)) })
	}
	require.NoError(t, group.Wait())

	addresses := sets.New[string]()
	for i := range size {
		secret := &corev1.Secret{}
		require.NoError(t, cluster.Get(t.Context(), r.key(fmt.Sprintf("vm-%d-cloud-init", i)), secret))
		addresses.Insert(regexp.MustCompile(`10\.9\.0\.\d+/24`).FindString(string(secret.Data[machinebuilder.NetworkDataKey])))
	}
	require.Len(t, addresses, size)
	require.Len(t, r.objects("Lease"), size)

	r.requireCode(r.create("more"), codes.ResourceExhausted, "all 24 static addresses")
	require.Len(t, r.objects("Secret"), size)

	t.Log("what another shoot releases is found at a fixed cost, however full the pool")
	require.NoError(t, shoots[1].delete("vm-1"))
	var requests atomic.Int32
	r.proxy.Set(func(*http.Request) faults.Fault { requests.Add(1); return faults.None })
	r.requireCode(r.status("more"), codes.NotFound, "")
	require.NoError(t, r.create("more"))
	require.EqualValues(t, 3+2, requests.Load())
}
