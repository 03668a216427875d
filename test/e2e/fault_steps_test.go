package e2e

import (
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/manual"
)

// faultRun is a shoot of three nodes in TestFaults. Its methods are the steps that a seed draws.
type faultRun struct {
	*testShoot
	proxy  *faults.Proxy
	faults func(*http.Request) faults.Fault
	budget *budget
}

// requireSound waits for the three nodes, and returns their VMs. The budget is watched all the time.
func (r *faultRun) requireSound() map[string]types.UID {
	r.Helper()
	vms := r.requireConverged(3)
	r.budget.Store(3)
	for address, holders := range heldAddresses(r, r.name) {
		require.Len(r, holders, 1, address)
	}
	require.Subset(r, r.inventory(), objectsOf("pvc-kept"))
	return vms
}

func (r *faultRun) host() string {
	return r.instances()[0].Status.NodeName
}

func (r *faultRun) drainAHost() {
	host := r.host()
	r.drain(host)()
	patch(r, land.Provider, get[corev1.Node](r, land.Provider, "", host), "spec: {unschedulable: false}")
}

// callOffADrain keeps new VMs from starting meanwhile, so that no node is replaced before that.
func (r *faultRun) callOffADrain() {
	before, host := r.vms(), r.host()
	defer land.Provider.HoldVolumes(r.name)()
	d := manual.NewDesk(r.T, land)
	d.Try("gardener-kubevirt drain --timeout 3s " + host)
	d.Run("gardener-kubevirt drain --cancel " + host)
	require.Equal(r, before, r.requireConverged(3))
}

func (r *faultRun) rotateCredentials() {
	before, old := r.vms(), regexp.MustCompile(`gardener-token-\w+`).Find(r.tenant.Kubeconfig)
	var err error
	r.tenant, err = land.Provider.NewCredentials(r.Context(), r.name)
	require.NoError(r, err)
	r.tenant.Kubeconfig, err = r.proxy.Reroute(r.tenant.Kubeconfig)
	require.NoError(r, err)
	secret := get[corev1.Secret](r, land.Garden, project, r.name)
	secret.Data = r.tenant.SecretData()
	require.NoError(r, land.Garden.Update(r.Context(), secret))
	r.reconcile(r.applied)
	require.NoError(r, land.Provider.Delete(r.Context(), get[corev1.Secret](r, land.Provider, r.name, string(old))))
	require.Equal(r, before, r.vms())
}

// sufferEmptyLists deletes one machine and creates another meanwhile.
func (r *faultRun) sufferEmptyLists() {
	r.budget.Store(2)
	before, victim := r.vms(), r.machines()[0]
	r.proxy.Set(func(*http.Request) faults.Fault { return faults.EmptyList })
	r.proxy.Disconnect()
	require.NoError(r, land.Seed.Delete(r.Context(), &victim))
	delete(before, victim.Name)
	eventually(r.T, func(t require.TestingT) {
		vms := r.vms()
		require.Subset(r, vms, before)
		require.Len(t, vms, 3)
		require.NotContains(t, vms, victim.Name)
	})
	r.proxy.Set(r.faults)
	r.proxy.Disconnect()
}

// sufferADeadHost loses all nodes that are on it, which no budget covers.
func (r *faultRun) sufferADeadHost() {
	host := r.host()
	r.budget.Add(-int32(count(r.instances(), func(instance kubevirtv1.VirtualMachineInstance) bool { return instance.Status.NodeName == host })))
	r.loseHost(host, 3)
	r.fence(host)
}

func (r *faultRun) sufferDeletionsByHand() {
	r.budget.Store(2)
	victim := r.instances()[0].Name
	r.deleteCachedImages()
	require.NoError(r, errors.Join(
		land.Provider.DeleteAllOf(r.Context(), &coordinationv1.Lease{}, client.InNamespace(r.name)),
		land.Provider.Delete(r.Context(), get[kubevirtv1.VirtualMachine](r, land.Provider, r.name, victim))))
	eventually(r.T, func(t require.TestingT) { require.NotContains(t, r.vms(), victim) })
}

func (r *faultRun) sufferAProfileEdit() {
	before, valid, edited := r.vms(), r.applied, r.applied
	edited.ProfileConfig = strings.Replace(edited.ProfileConfig, `cpu: "8"`, `cpu: "4"`, 1)
	r.reconcile(edited)
	require.Equal(r, before, r.vms())
	r.applied = valid
}
