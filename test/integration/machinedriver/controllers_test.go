package machinedriver_test

import (
	"errors"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	desirednetwork "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/network"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/machinedriver"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
)

// installSeedCRDs lets the tests' cluster play the seed too.
var installSeedCRDs = sync.OnceValue(func() error {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/gardener/machine-controller-manager").Output()
	if err == nil {
		err = machinev1alpha1.AddToScheme(seedScheme)
	}
	if err == nil {
		_, err = envtest.InstallCRDs(cluster.Config,
			envtest.CRDInstallOptions{Paths: []string{filepath.Join(strings.TrimSpace(string(dir)), "kubernetes", "crds")}})
	}
	return errors.Join(err, clientgoscheme.AddToScheme(seedScheme))
})

var seedScheme = runtime.NewScheme()

// supervised is a rig whose controllers run. No MCM does, so the test writes the Machines.
type supervised struct {
	*rig
	seed      client.Client
	namespace string
}

func supervise(t *testing.T, c fixture.Case) supervised {
	return superviseAt(t, c, time.Now)
}

// superviseAt gives the controllers their clock.
func superviseAt(t *testing.T, c fixture.Case, now func() time.Time) supervised {
	r := supervised{rig: newRig(t, c)}
	require.NoError(t, installSeedCRDs())
	seed, err := client.New(cluster.Config, client.Options{Scheme: seedScheme})
	require.NoError(t, err)
	r.namespace = "seed-" + r.tenant.Namespace
	r.seed = client.NewNamespacedClient(seed, r.namespace)
	for _, network := range desirednetwork.TenantNetworks(c.Resolved(t).Infrastructure, r.spec.Owner, fixture.Namespace) {
		require.NoError(t, cluster.CreateMissing(t.Context(),
			&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fixture.Namespace}}, network))
	}
	secret := r.secret.DeepCopy()
	secret.Name = v1beta1constants.SecretNameCloudProvider
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.namespace}}, secret, r.class(),
	} {
		require.NoError(t, r.seed.Create(t.Context(), object))
	}
	stopped := make(chan error)
	go func() {
		stopped <- r.driver.Supervise(t.Context(), cluster.Config, machinedriver.SupervisorOptions{Namespace: r.namespace, Now: now})
	}()
	t.Cleanup(func() { assert.NoError(t, <-stopped) })
	return r
}

// addMachine creates a Machine and its VM, and leaves it as MCM does until there is a Node.
func (r supervised) addMachine(name string) {
	r.addMachineOf(r.class().Name, name)
}

func (r supervised) addMachineOf(class, name string) {
	object := machine(name)
	object.Spec.Class.Name = class
	require.NoError(r, r.seed.Create(r.Context(), object))
	require.NoError(r, r.create(name))
	object.Status.CurrentStatus.Phase = machinev1alpha1.MachinePending
	require.NoError(r, r.seed.Status().Update(r.Context(), object))
}

// launcher waits for the pod of a VM to have a host.
func (r *rig) launcher(vm string) *corev1.Pod {
	var pods corev1.PodList
	r.eventually(func(t require.TestingT) {
		require.NoError(t, cluster.List(r.Context(), &pods, client.InNamespace(r.tenant.Namespace),
			client.MatchingLabels{naming.LabelMachine: vm}))
		require.True(t, len(pods.Items) > 0 && pods.Items[0].Spec.NodeName != "")
	})
	return &pods.Items[0]
}

// evict does to the pod of the VM "vm" what kubectl drain does, which KubeVirt refuses.
func (r supervised) evict() {
	require.True(r,
		apierrors.IsTooManyRequests(cluster.SubResource("eviction").Create(r.Context(), r.launcher("vm"), &policyv1.Eviction{})))
}

func (r supervised) awaitMachineDeleted() {
	r.eventually(func(t require.TestingT) {
		require.True(t, apierrors.IsNotFound(r.seed.Get(r.Context(), client.ObjectKey{Name: "vm"}, &machinev1alpha1.Machine{})))
	})
}

func (r supervised) awaitMigrated(before *kubevirtv1.VirtualMachineInstance) {
	r.eventually(func(t require.TestingT) {
		require.NotEqual(t, before.Status.NodeName, r.awaitRunning(before.Name).Status.NodeName)
		require.Empty(t, r.objects("VirtualMachineInstanceMigration"))
	})
	require.NoError(r, r.seed.Get(r.Context(), client.ObjectKey{Name: before.Name}, &machinev1alpha1.Machine{}))
}

var migrating = fixture.Case{Networks: fixture.StaticNodeNetwork, Worker: "hostMaintenance: Migrate"}

func superviseMigrating(t *testing.T) supervised {
	r := supervise(t, migrating)
	r.letAddressesMove()
	return r
}

// letAddressesMove writes what the Infrastructure finds out for a shared network.
func (r supervised) letAddressesMove() {
	r.spec.Networks[0].AddressesMove = true
	r.updateClass()
}

func (r supervised) updateClass() {
	class := r.class()
	require.NoError(r, r.seed.Get(r.Context(), client.ObjectKey{Name: class.Name}, class))
	class.ProviderSpec = r.class().ProviderSpec
	require.NoError(r, r.seed.Update(r.Context(), class))
}

func (r supervised) operation(name string) machinev1alpha1.LastOperation {
	object := machine(name)
	require.NoError(r, r.seed.Get(r.Context(), client.ObjectKeyFromObject(object), object))
	return object.Status.LastOperation
}

func (r supervised) awaitStall(name string, code codes.Code, reason string) {
	r.Helper()
	r.eventually(func(t require.TestingT) {
		operation := r.operation(name)
		require.Contains(t, operation.Description, reason)
		require.Equal(t, code.String(), operation.ErrorCode)
	})
}

func (r supervised) renewCredentials() {
	renewed, err := cluster.NewCredentials(r.Context(), r.tenant.Namespace)
	require.NoError(r, err)
	require.NoError(r, r.seed.Update(r.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: v1beta1constants.SecretNameCloudProvider}, Data: renewed.SecretData(),
	}))
}

func TestADrainMigratesOverAChangeOfCredentials(t *testing.T) {
	r := superviseMigrating(t)
	r.addMachine("vm")
	instance := r.awaitRunning("vm")
	r.evict()
	r.renewCredentials()
	r.awaitMigrated(instance)
}

func TestAMachineIsToldWhyItDoesNotStart(t *testing.T) {
	r := supervise(t, fixture.Case{Spec: "region: south"})
	r.addMachine("vm")
	r.awaitStall("vm", codes.ResourceExhausted, "no host can take")
}

// awaitCached returns the instance "vm" once the controllers have acted on it, and so have it in their cache.
func (r supervised) awaitCached() *kubevirtv1.VirtualMachineInstance {
	r.addMachine("vm")
	instance := r.awaitRunning("vm")
	r.evict()
	r.awaitMachineDeleted()
	r.eventually(func(t require.TestingT) { require.NotContains(t, r.objects("Lease"), "Lease vm-evacuation") })
	return instance
}

func TestADeletionGoesOnWithNewCredentials(t *testing.T) {
	r := supervise(t, fixture.Case{Networks: fixture.StaticNodeNetwork})
	instance := r.awaitCached()
	r.setFinalizers(instance, `["example.com/slow"]`)
	deleted := make(chan error, 1)
	go func() { deleted <- r.delete("vm") }()
	r.eventually(func(t require.TestingT) {
		require.NoError(t, cluster.Get(r.Context(), r.key("vm"), instance))
		require.NotNil(t, instance.DeletionTimestamp)
	})
	// The new credentials go past the proxy, and the old ones stop working.
	r.renewCredentials()
	r.always(faults.Unauthorized)
	r.proxy.Disconnect()
	r.setFinalizers(instance, "null")
	require.NoError(t, <-deleted)
	r.awaitEmpty()
}

func TestASlowGuestCostsNoRequests(t *testing.T) {
	r := supervise(t, fixture.Case{Networks: fixture.StaticNodeNetwork})
	instance := r.awaitCached()

	r.setFinalizers(instance, `["example.com/slow"]`)
	var requests atomic.Int32
	r.proxy.Set(func(request *http.Request) faults.Fault {
		// The claims are counted and restored by the clock, and without naming a machine.
		if query := request.URL.Query(); query.Get("watch") == "" &&
			!strings.Contains(query.Get("labelSelector"), naming.LabelAddress) {
			requests.Add(1)
		}
		return faults.None
	})
	for range 3 {
		r.requireCode(r.deleteWithin(2*time.Second, "vm"), codes.Unavailable, "still being deleted")
	}
	require.Len(t, r.objects("Secret", "Lease"), 2)
	r.setFinalizers(instance, "null")
	require.NoError(t, r.delete("vm"))
	require.LessOrEqual(t, requests.Load(), int32(6))
	r.awaitEmpty()
}
