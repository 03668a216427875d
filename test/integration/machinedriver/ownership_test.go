package machinedriver_test

import (
	"testing"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestAnothersVMIsLeftAlone(t *testing.T) {
	for name, owner := range map[string]v1alpha1.Owner{
		"another shoot":     {TechnicalID: fixture.Owner.TechnicalID + "-b", ShootUID: "other"},
		"another landscape": {TechnicalID: fixture.Owner.TechnicalID, ShootUID: "other"},
		"nobody":            {},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fixture.Case{})
			theirs := desiredmachine.Machine{Class: r.asOwner(owner).spec, Namespace: r.tenant.Namespace, Name: "vm"}.VM()
			if owner.ShootUID == "" {
				theirs.Labels = nil
			}
			require.NoError(t, cluster.Create(t.Context(), theirs))

			listed, err := r.list()
			require.NoError(t, err)
			require.Empty(t, listed)
			r.requireCode(r.status("vm"), codes.AlreadyExists, "is left alone")
			r.requireCode(r.create("vm"), codes.AlreadyExists, "VirtualMachine "+r.key("vm").String())
			require.Empty(t, r.objects("Secret"))
			r.requireCode(r.delete("vm"), codes.NotFound, "is left alone")

			after := &kubevirtv1.VirtualMachine{}
			require.NoError(t, cluster.Get(t.Context(), r.key("vm"), after))
			require.Nil(t, after.DeletionTimestamp)
			require.Equal(t, theirs.Labels, after.Labels)
		})
	}
}

func TestAnothersSecretIsLeftAlone(t *testing.T) {
	r := newRig(t, fixture.Case{})
	require.NoError(t, cluster.Create(t.Context(),
		&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: r.tenant.Namespace, Name: "vm-cloud-init"}}))
	r.requireCode(r.create("vm"), codes.AlreadyExists, "has no owner labels")
	require.Equal(t, []string{"Secret vm-cloud-init"}, r.objects())
}

func TestAClassWithoutOwnerTouchesNothing(t *testing.T) {
	r := newRig(t, fixture.Case{}).asOwner(v1alpha1.Owner{})
	_, listErr := r.list()
	for _, err := range []error{listErr, r.create("vm"), r.status("vm"), r.delete("vm")} {
		r.requireCode(err, codes.InvalidArgument, "MachineClass class: no usable owner labels")
	}
	requests, err := cluster.Requests(r.tenant)
	require.NoError(t, err)
	require.Empty(t, requests)
}

func TestCredentialsMustLeadHome(t *testing.T) {
	r := newRig(t, fixture.Case{})
	namespace := &corev1.Namespace{}
	require.NoError(t, cluster.Get(t.Context(), client.ObjectKey{Name: r.tenant.Namespace}, namespace))

	// The rig's proxy is the same cluster under another URL.
	r.spec.Location = v1alpha1.Location{
		Server: cluster.Config.Host, Namespace: namespace.Name, NamespaceUID: string(namespace.UID),
	}
	require.NoError(t, r.create("vm"))

	for _, home := range []v1alpha1.Location{
		{Server: cluster.Config.Host, Namespace: namespace.Name, NamespaceUID: "of another cluster"},
		{Server: cluster.Config.Host, Namespace: "another", NamespaceUID: string(namespace.UID)},
	} {
		r.spec.Location = home
		for _, err := range []error{r.status("vm"), r.create("other"), r.delete("vm")} {
			r.requireCode(err, codes.InvalidArgument, "cannot be moved")
		}
	}
	require.Equal(t, []string{"VirtualMachine vm"}, r.objects("VirtualMachine"))
}
