package machinedriver_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"regexp"
	"sync/atomic"
	"testing"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/preflight"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
)

// staticNetwork has the addresses from 10.9.0.1 to end.
func staticNetwork(end string) string {
	return `tenantNetworks: [{name: a, config: '{"type": "bridge"}',
		addressing: {type: Static, subnet: 10.9.0.0/24, ranges: [{start: 10.9.0.1, end: ` + end + `}]}}]`
}

func TestShootsInOneNamespaceShareAddresses(t *testing.T) {
	const size = 24
	r := newRig(t, fixture.Case{Networks: staticNetwork("10.9.0.24")})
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
		addresses.Insert(regexp.MustCompile(`10\.9\.0\.\d+/24`).FindString(string(secret.Data[bootdata.NetworkDataKey])))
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
	require.EqualValues(t, 3+3, requests.Load())
}

func TestADeletedClaimGivesNoAddressTwice(t *testing.T) {
	r := newRig(t, fixture.Case{Networks: staticNetwork("10.9.0.2"), Pool: "maximum: 1"})
	require.NoError(t, r.create("first"))
	require.NoError(t, cluster.DeleteAllOf(t.Context(), &coordinationv1.Lease{}, client.InNamespace(r.tenant.Namespace)))

	other := r.asOwner(v1alpha1.Owner{TechnicalID: "b", ShootUID: "b"})
	require.NoError(t, other.create("second"))
	require.Equal(t, []string{"Lease address-10-9-0-2"}, r.objects("Lease"))
	r.requireCode(other.create("third"), codes.ResourceExhausted, "all 2 static addresses")
}

func TestClaimsAreRestoredFromVMs(t *testing.T) {
	r := supervise(t, fixture.Case{Networks: staticNetwork("10.9.0.2"), Pool: "maximum: 1"})
	r.addMachine("labelled")
	r.addMachine("older")
	r.awaitRunning("older")
	// The first release wrote no address into a VM's labels.
	require.NoError(t, cluster.Patch(t.Context(),
		&kubevirtv1.VirtualMachine{ObjectMeta: metav1.ObjectMeta{Namespace: r.tenant.Namespace, Name: "older"}},
		client.RawPatch(types.MergePatchType,
			[]byte(`{"metadata": {"labels": {"address.kubevirt.provider.extensions.gardener.cloud/10-9-0-2": null}}}`))))
	require.NoError(t, cluster.DeleteAllOf(t.Context(), &coordinationv1.Lease{}, client.InNamespace(r.tenant.Namespace)))
	r.eventually(func(t require.TestingT) {
		for name, holder := range map[string]string{"address-10-9-0-1": "labelled", "address-10-9-0-2": "older"} {
			claim := &coordinationv1.Lease{}
			require.NoError(t, cluster.Get(r.Context(), r.key(name), claim))
			require.Equal(t, holder, claim.Labels[naming.LabelMachine])
		}
	})
}

func TestAnOutdatedRoleStopsNothing(t *testing.T) {
	r := supervise(t, fixture.Case{Networks: staticNetwork("10.9.0.2"), Pool: "maximum: 1"})
	scope, err := providercluster.NewClients("test").Scope(t.Context(), r.secret.Data, r.spec.Owner, r.spec.Location)
	require.NoError(t, err)
	advice, err := preflight.OutdatedRole(t.Context(), scope)
	require.NoError(t, err)
	require.Empty(t, advice)

	require.NoError(t, cluster.UseRoleOfV020(t.Context(), r.tenant.Namespace))
	r.eventually(func(t require.TestingT) {
		advice, _ := preflight.OutdatedRole(r.Context(), scope)
		require.Contains(t, advice, "may not get/watch/update leases, watch/patch datavolumes, patch volumesnapshots; have the operator apply")
	})
	// New credentials start new watches.
	renewed, err := cluster.NewCredentials(t.Context(), r.tenant.Namespace)
	require.NoError(t, err)
	r.secret.Data[naming.KubeconfigKey] = renewed.Kubeconfig
	require.NoError(t, r.seed.Update(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: v1beta1constants.SecretNameCloudProvider}, Data: renewed.SecretData(),
	}))
	r.addMachine("vm")
	r.awaitRunning("vm")
	require.NoError(t, cluster.DeleteAllOf(t.Context(), &coordinationv1.Lease{}, client.InNamespace(r.tenant.Namespace)))
	r.eventually(func(t require.TestingT) { require.Len(t, r.objects("Lease"), 1) })
	r.evict()
	r.awaitMachineDeleted()
	require.NoError(t, r.delete("vm"))
	r.awaitEmpty()
}

func TestALargeSharedRangeIsListedInPages(t *testing.T) {
	r := newRig(t, fixture.Case{Networks: fixture.StaticNodeNetwork})
	var unpaged atomic.Int32
	r.proxy.Set(func(request *http.Request) faults.Fault {
		if query := request.URL.Query(); query.Get("labelSelector") == naming.LabelAddress+"=true" && !query.Has("limit") {
			unpaged.Add(1)
		}
		return faults.None
	})
	// These come first by name, and fill the first page.
	others := desiredmachine.Machine{Class: r.asOwner(v1alpha1.Owner{TechnicalID: "other", ShootUID: "other"}).spec, Namespace: r.tenant.Namespace, Name: "theirs"}
	for address, i := netip.MustParseAddr("10.100.0.0"), 0; i < 500; address, i = address.Next(), i+1 {
		require.NoError(t, cluster.Create(t.Context(), others.AddressClaim("infra/storage", address)))
	}
	require.NoError(t, cluster.Create(t.Context(), others.AddressClaim("infra/storage", netip.MustParseAddr("10.244.20.10"))))
	require.NoError(t, r.create("vm"))
	require.Contains(t, r.objects("Lease"), "Lease address-10-244-20-11")
	require.Zero(t, unpaged.Load(), "an answer may have at most 10,000 objects")
}
