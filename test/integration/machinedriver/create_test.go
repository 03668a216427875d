package machinedriver_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	mcmdriver "github.com/gardener/machine-controller-manager/pkg/util/provider/driver"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/faults"
)

func TestMachineLifeCycle(t *testing.T) {
	r := newRig(t, fixture.Case{Pool: "dataVolumes: [{name: data, type: fast, size: 1Gi}]"})
	name := strings.Repeat("n", 62) // the longest that Gardener makes
	r.requireCode(r.status(name), codes.NotFound, name)

	created, err := r.driver.CreateMachine(t.Context(),
		&mcmdriver.CreateMachineRequest{Machine: machine(name), MachineClass: r.class(), Secret: r.secret})
	require.NoError(t, err)
	require.Equal(t, &mcmdriver.CreateMachineResponse{ProviderID: "kubevirt://" + name, NodeName: name}, created)
	initialized, err := r.driver.InitializeMachine(t.Context(), &mcmdriver.InitializeMachineRequest{Machine: machine(name)})
	require.NoError(t, err)
	require.Equal(t, created.ProviderID, initialized.ProviderID)
	require.NoError(t, r.status(name))
	require.NotEmpty(t, r.awaitRunning(name).Status.Interfaces[0].IP)

	listed, err := r.list()
	require.NoError(t, err)
	require.Equal(t, map[string]string{created.ProviderID: name}, listed)

	require.NoError(t, r.delete(name))
	r.awaitEmpty()
}

func TestCreationCutOffAfterAnyWrite(t *testing.T) {
	const writes = 4
	for cut := range int32(writes) {
		t.Run(fmt.Sprint("write ", cut+1), func(t *testing.T) {
			r := newRig(t, fixture.Case{Networks: fixture.StaticNodeNetwork + ", " + staticNetwork("10.9.0.9")})
			var count atomic.Int32
			r.proxy.Set(func(request *http.Request) faults.Fault {
				if count.Load() > cut {
					return faults.Unreachable
				} else if request.Method != http.MethodGet && count.Add(1) > cut {
					return faults.LostAnswer
				}
				return faults.None
			})
			r.requireCode(r.create("vm"), codes.Unavailable, "this is retried")

			r.always(faults.None)
			r.restart()
			listed, err := r.list()
			require.NoError(t, err)
			require.Len(t, listed, 1, "a half-made machine must be visible to MCM's collector of orphans")
			require.NoError(t, r.create("vm"))
			require.NoError(t, r.create("vm"))
			require.ElementsMatch(t, []string{
				"VirtualMachine vm", "Secret vm-cloud-init", "Lease address-10-244-20-10", "Lease address-10-9-0-1",
			}, r.objects("VirtualMachine", "Secret", "Lease"))
		})
	}
}

func TestCreationLeavesAnExistingMachineAlone(t *testing.T) {
	r := newRig(t, fixture.Case{})
	require.NoError(t, r.create("vm"))
	first := r.secret.Data[naming.ClassUserDataKey]

	r.secret.Data[naming.ClassUserDataKey] = []byte("newer")
	r.spec.VM.Template.Spec.DNSPolicy = corev1.DNSDefault
	require.NoError(t, r.create("vm"))

	vm, secret := &kubevirtv1.VirtualMachine{}, &corev1.Secret{}
	require.NoError(t,
		errors.Join(cluster.Get(t.Context(), r.key("vm"), vm), cluster.Get(t.Context(), r.key("vm-cloud-init"), secret)))
	require.EqualValues(t, 1, vm.Generation)
	require.Equal(t, first, secret.Data[bootdata.UserDataKey])
}

func TestUserDataArrivesUnchanged(t *testing.T) {
	r := newRig(t, fixture.Case{})
	for name, userData := range map[string]string{
		"script":       "#!/bin/bash\r\necho \"$HOME\" \x00\xff\n",
		"cloud-config": "#cloud-config\nusers:\n- name: gardener\n  ssh_authorized_keys: [a]\n",
		"ignition":     `{"ignition": {"version": "3.4.0"}}`,
		"long":         "#!/bin/sh\n" + strings.Repeat("x", 100<<10),
	} {
		r.secret.Data[naming.ClassUserDataKey] = []byte(userData)
		r.spec.UserDataFormat = map[string]v1alpha1.UserDataFormat{"ignition": v1alpha1.Ignition}[name]
		require.NoError(t, r.create(name))
		secret := &corev1.Secret{}
		require.NoError(t, cluster.Get(t.Context(), r.key(name+"-cloud-init"), secret))
		require.Equal(t, userData, string(secret.Data[bootdata.UserDataKey]), name)
	}
}

func TestRefusedMachinesLeaveNothing(t *testing.T) {
	t.Run("user data over a Secret's size", func(t *testing.T) {
		r := newRig(t, fixture.Case{})
		r.secret.Data[naming.ClassUserDataKey] = make([]byte, corev1.MaxSecretSize)
		r.requireCode(r.create("vm"), codes.InvalidArgument, "the user data of vm has 1048576 bytes")
		require.Empty(t, r.objects())
	})
	t.Run("KubeVirt refuses the VM", func(t *testing.T) {
		r := newRig(t, fixture.Case{Networks: fixture.StaticNodeNetwork})
		r.spec.VM.RunStrategy = nil
		r.requireCode(r.create("vm"), codes.InvalidArgument, "runStrategy")
		require.Empty(t, r.objects())
	})
	t.Run("KubeVirt is not installed", func(t *testing.T) {
		r := newRig(t, fixture.Case{})
		r.proxy.Uninstall("kubevirt.io")
		r.requireCode(r.create("vm"), codes.FailedPrecondition, "KubeVirt is installed")
		require.Empty(t, r.objects())
	})
}

func TestVolumeIDs(t *testing.T) {
	volume := func(driver, handle string) *corev1.PersistentVolumeSpec {
		return &corev1.PersistentVolumeSpec{
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: driver, VolumeHandle: handle},
			},
		}
	}
	response, err := newRig(t, fixture.Case{}).driver.GetVolumeIDs(t.Context(), &mcmdriver.GetVolumeIDsRequest{
		PVSpecs: []*corev1.PersistentVolumeSpec{volume("csi.kubevirt.io", "pvc-1"), volume("nfs.csi.k8s.io", "share"), {}},
	})
	require.NoError(t, err)
	require.Equal(t, []string{"pvc-1"}, response.VolumeIDs)
}
