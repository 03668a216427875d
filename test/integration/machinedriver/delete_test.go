package machinedriver_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/stretchr/testify/require"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
)

func TestAMachineIsNotGoneUntilItsInstanceIs(t *testing.T) {
	r := newRig(t, fixture.Case{})
	require.NoError(t, r.create("vm"))
	instance := r.awaitRunning("vm")
	r.setFinalizers(instance, `["example.com/linger"]`)
	vm := &kubevirtv1.VirtualMachine{ObjectMeta: metav1.ObjectMeta{Namespace: r.tenant.Namespace, Name: "vm"}}
	require.NoError(t, cluster.Delete(t.Context(), vm))
	r.setFinalizers(vm, "null")

	r.requireCode(r.deleteWithin(3*time.Second, "vm"), codes.Unavailable, "VirtualMachineInstance vm")
	require.Equal(t, []string{"Secret vm-cloud-init"}, r.objects("VirtualMachine", "Secret"))

	r.setFinalizers(instance, "null")
	require.NoError(t, r.delete("vm"))
	r.awaitEmpty()
}

func TestDeletionOfWhatIsMissing(t *testing.T) {
	r := newRig(t, fixture.Case{})
	require.NoError(t, r.delete("vm"), "no VM")

	r.proxy.Uninstall("kubevirt.io")
	require.NoError(t, r.delete("vm"), "no CRD")

	r.always(faults.Unreachable)
	r.requireCode(r.delete("vm"), codes.Unavailable, "reachable")

	r.always(faults.None)
	require.NoError(t, cluster.Delete(t.Context(),
		&rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: r.tenant.Namespace, Name: "gardener"}}))
	r.eventually(func(t require.TestingT) { require.ErrorContains(t, r.delete("vm"), "is forbidden") })
	r.requireCode(r.delete("vm"), codes.PermissionDenied, "let the shoot's credentials get virtualmachines.kubevirt.io")

	// Only credentials from outside the namespace outlive it.
	var err error
	admin := &clientcmdapi.AuthInfo{ClientCertificateData: cluster.Config.CertData, ClientKeyData: cluster.Config.KeyData}
	r.secret.Data[naming.KubeconfigKey], err = cluster.KubeconfigFor(admin, "gone")
	require.NoError(t, err)
	require.NoError(t, r.delete("vm"), "no namespace")
}

func TestAProxysNotFoundDeletesNothing(t *testing.T) {
	r := newRig(t, fixture.Case{})
	require.NoError(t, r.create("vm"))
	r.always(faults.NotInstalled)
	r.requireCode(r.status("vm"), codes.Unavailable, "check the proxy in front of it")
	r.requireCode(r.delete("vm"), codes.Unavailable, "check the proxy in front of it")

	t.Log("nor does one that only discovery gets past")
	r.proxy.Set(func(request *http.Request) faults.Fault {
		if strings.Contains(request.URL.Path, "/namespaces/") {
			return faults.NotInstalled
		}
		return faults.None
	})
	r.requireCode(r.delete("vm"), codes.Unavailable, "check the proxy in front of it")
}

func TestAnEmptyListLetsNoMachineGo(t *testing.T) {
	r := newRig(t, fixture.Case{Networks: fixture.StaticNodeNetwork})
	require.NoError(t, r.create("vm"))
	instance := r.awaitRunning("vm")
	r.setFinalizers(instance, `["example.com/slow"]`)
	r.always(faults.EmptyList)
	r.eventually(func(t require.TestingT) {
		err := r.deleteWithin(2*time.Second, "vm")
		require.Error(r, err)
		require.ErrorContains(t, err, "still being deleted")
	})
	r.setFinalizers(instance, "null")
	r.requireCode(r.delete("vm"), codes.Unavailable, "does not list it")
	r.always(faults.None)
	require.NoError(t, r.delete("vm"))
	r.awaitEmpty()
}
