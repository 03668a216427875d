package machinedriver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	mcmstatus "github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/status"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

// cluster is a real API server with the stand-in for KubeVirt. Each test has its own namespace in it.
var cluster *kubevirtcluster.Cluster

func TestMain(m *testing.M) {
	kubevirtcluster.RunTests(m.Run, &cluster)
}

// rig calls the driver as MCM does, with the shipped Role, through a proxy that can spoil requests.
type rig struct {
	*testing.T
	driver *machinedriver.Driver
	proxy  *faults.Proxy
	tenant kubevirtcluster.Tenant
	spec   *v1alpha1.MachineProviderSpec
	secret *corev1.Secret
	// shoot holds the Nodes.
	shoot client.Client
}

var namespaces atomic.Int32

func newRig(t *testing.T, c fixture.Case) *rig {
	t.Parallel()
	tenant, err := cluster.AddTenant(t.Context(), fmt.Sprintf("tenant-%d", namespaces.Add(1)))
	require.NoError(t, err)
	require.NoError(t, cluster.Offer(t.Context(), tenant.Namespace, c.Profile(t)))
	proxy, err := faults.Start(cluster.Config)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	kubeconfig, err := proxy.Reroute(tenant.Kubeconfig)
	require.NoError(t, err)

	// Without a Worker, nothing fills the image cache.
	c.Worker = "disablePreAllocatedDataVolumes: true, " + c.Worker
	r := &rig{T: t, proxy: proxy, tenant: tenant, spec: c.Zone(t).Spec, shoot: fake.NewFakeClient()}
	r.secret = &corev1.Secret{
		Data: map[string][]byte{naming.KubeconfigKey: kubeconfig, naming.ClassUserDataKey: []byte("#!/bin/sh\n")},
	}
	r.restart()
	return r
}

// restart replaces the driver with one that remembers nothing.
func (r *rig) restart() {
	r.driver = machinedriver.New(providercluster.NewClients("test"), r.shoot)
}

// asOwner returns a rig for another shoot in the same namespace.
func (r *rig) asOwner(owner v1alpha1.Owner) *rig {
	other := *r
	other.spec = r.spec.DeepCopy()
	other.spec.Owner = owner
	other.restart()
	return &other
}

func (r *rig) class() *machinev1alpha1.MachineClass {
	raw, err := json.Marshal(r.spec)
	require.NoError(r, err)
	return &machinev1alpha1.MachineClass{
		ObjectMeta: metav1.ObjectMeta{Name: "class"}, ProviderSpec: runtime.RawExtension{Raw: raw},
	}
}

func machine(name string) *machinev1alpha1.Machine {
	return &machinev1alpha1.Machine{ObjectMeta: metav1.ObjectMeta{Name: name}}
}

func (r *rig) create(name string) error {
	_, err := r.driver.CreateMachine(r.Context(),
		&mcmdriver.CreateMachineRequest{Machine: machine(name), MachineClass: r.class(), Secret: r.secret})
	return err
}

func (r *rig) status(name string) error {
	_, err := r.driver.GetMachineStatus(r.Context(),
		&mcmdriver.GetMachineStatusRequest{Machine: machine(name), MachineClass: r.class(), Secret: r.secret})
	return err
}

func (r *rig) deleteWithin(timeout time.Duration, name string) error {
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	defer cancel()
	_, err := r.driver.DeleteMachine(ctx,
		&mcmdriver.DeleteMachineRequest{Machine: machine(name), MachineClass: r.class(), Secret: r.secret})
	return err
}

func (r *rig) delete(name string) error {
	return r.deleteWithin(time.Minute, name)
}

func (r *rig) list() (map[string]string, error) {
	response, err := r.driver.ListMachines(r.Context(), &mcmdriver.ListMachinesRequest{MachineClass: r.class(), Secret: r.secret})
	if err != nil {
		return nil, err
	}
	return response.MachineList, nil
}

// requireCode reads the code from the error's text, as MCM does.
func (r *rig) requireCode(err error, code codes.Code, message string) {
	r.Helper()
	status, decoded := mcmstatus.FromError(err)
	require.True(r, decoded, err)
	require.Equal(r, code.String(), status.Code().String(), err)
	require.ErrorContains(r, err, message)
}

func (r *rig) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: r.tenant.Namespace, Name: name}
}

// objects returns what the namespace holds of the given kinds, or of all.
func (r *rig) objects(kinds ...string) []string {
	all, err := cluster.Inventory(r.Context(), r.tenant.Namespace, nil)
	require.NoError(r, err)
	return slices.DeleteFunc(all, func(object string) bool {
		return len(kinds) > 0 && !slices.Contains(kinds, strings.Fields(object)[0])
	})
}

func (r *rig) eventually(check func(require.TestingT)) {
	r.Helper()
	require.EventuallyWithT(r, func(t *assert.CollectT) { check(t) }, 4*time.Minute, 200*time.Millisecond)
}

func (r *rig) awaitRunning(name string) *kubevirtv1.VirtualMachineInstance {
	instance := &kubevirtv1.VirtualMachineInstance{}
	r.eventually(func(t require.TestingT) {
		require.NoError(t, cluster.Get(r.Context(), r.key(name), instance))
		require.Equal(t, kubevirtv1.Running, instance.Status.Phase)
	})
	return instance
}

func (r *rig) awaitEmpty() {
	r.Helper()
	r.eventually(func(t require.TestingT) { require.Empty(t, r.objects()) })
}

func (r *rig) always(fault faults.Fault) {
	r.proxy.Set(func(*http.Request) faults.Fault { return fault })
}

func (r *rig) setFinalizers(object client.Object, finalizers string) {
	patch := client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": `+finalizers+`}}`))
	require.NoError(r, cluster.Patch(r.Context(), object, patch))
}
