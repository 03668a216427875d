package guests

import (
	"context"
	"regexp"
	"slices"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/bootdata"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// node is the one node of a shoot.
type node struct {
	guest
	shoot *gardencorev1beta1.Shoot
}

// join creates a shoot, and requires that its guest's kubelet registers a Node of the Machine's name, and runs a pod.
func join(t *testing.T, shoot *gardencorev1beta1.Shoot) node {
	create(t, shoot)
	n := awaitNode(t, shoot)
	require.NoError(t, land.RunPod(t.Context(), shoot, "first"))
	return n
}

func create(t *testing.T, shoot *gardencorev1beta1.Shoot) {
	// Gardener's admission reads the profile and the binding from caches.
	require.NoError(t, local.Await(t.Context(), time.Minute, func() error { return land.Garden.Create(t.Context(), shoot) }))
}

func awaitNode(t *testing.T, shoot *gardencorev1beta1.Shoot) node {
	ctx, cancel := context.WithTimeout(t.Context(), 2*patience)
	defer cancel()
	var machines machinev1alpha1.MachineList
	eventually(t, func(t require.TestingT) {
		require.NoError(t, land.Seed.List(ctx, &machines, client.InNamespace("shoot--dev--"+shoot.Name)))
		require.Len(t, machines.Items, 1)
	})
	n := node{awaitBoot(t, machines.Items[0].Name), shoot}
	require.NoError(t, land.AwaitShoot(ctx, shoot, func(operation gardencorev1beta1.LastOperation) error {
		t.Log(operation.Description)
		return nil
	}))

	require.Equal(t, "v"+local.KubernetesVersion, n.object().Status.NodeInfo.KubeletVersion)
	require.NoError(t, land.Provider.Get(ctx, client.ObjectKeyFromObject(n.instance), n.instance))
	return n
}

func (n node) cluster() *local.Cluster {
	return land.Gardenlet.ControlPlane(n.shoot).Shoot
}

// object returns the Node once it is ready. In emulation, a kubelet can miss its own deadlines for a moment.
func (n node) object() (object corev1.Node) {
	n.Helper()
	eventually(n.T, func(t require.TestingT) { object = n.requireReady(t) })
	return object
}

// requireReady returns the Node, which must be the shoot's only one, and Ready by its kubelet's word.
func (n node) requireReady(t require.TestingT) corev1.Node {
	var nodes corev1.NodeList
	require.NoError(t, n.cluster().List(n.Context(), &nodes))
	require.Len(t, nodes.Items, 1)
	require.Equal(t, n.instance.Name, nodes.Items[0].Name)
	conditions := nodes.Items[0].Status.Conditions
	require.True(t, slices.ContainsFunc(conditions, func(c corev1.NodeCondition) bool {
		return c.Reason == "KubeletReady"
	}), conditions)
	return nodes.Items[0]
}

// restart has KubeVirt start the VM anew, and requires that the same Node comes back and runs a new pod.
func (n node) restart() node {
	before := n.object()
	require.NoError(n, land.Provider.Delete(n.Context(), n.instance))
	eventually(n.T, func(t require.TestingT) { require.Nil(t, land.Provider.Hypervisor.Guest(n.instance.UID)) })
	eventually(n.T, func(t require.TestingT) {
		require.NotEqual(t, before.Status.NodeInfo.BootID, n.requireReady(t).Status.NodeInfo.BootID)
	})
	n.guest = awaitGuest(n.T, n.instance.Name)
	eventually(n.T, func(t require.TestingT) {
		after := n.requireReady(t)
		require.Equal(t, before.UID, after.UID)
		require.Contains(t, after.Status.Addresses,
			corev1.NodeAddress{Type: corev1.NodeInternalIP, Address: n.instance.Status.Interfaces[0].IP})
	})
	require.Equal(n, n.run("cat /proc/sys/kernel/random/boot_id"), n.object().Status.NodeInfo.BootID)
	require.NoError(n, land.RunPod(n.Context(), n.shoot, "second"))
	return n
}

// delete deletes the shoot, and requires that it leaves these objects alone.
func (n node) delete(kept ...string) {
	require.NoError(n, land.Garden.Delete(n.Context(), n.shoot))
	eventually(n.T, func(t require.TestingT) {
		require.True(t,
			apierrors.IsNotFound(land.Garden.Get(n.Context(), client.ObjectKeyFromObject(n.shoot), &gardencorev1beta1.Shoot{})))
	})
	left, err := land.Provider.Inventory(n.Context(), tenant.Namespace, naming.OwnerLabels(naming.OwnerOf(n.shoot)))
	require.NoError(n, err)
	require.ElementsMatch(n, kept, left)
}

func TestCloudInitNode(t *testing.T) {
	t.Parallel()
	// The kubelet's volume is a file, and not of exactly that size. The other is, so gardener-node-agent would take it.
	n := join(t,
		shootOf(t, "cloud-init", secondDHCP(`machine: {type: emulated-1, image: {name: netplan}}, kubeletDataVolumeName: kubelet,
		dataVolumes: [{name: decoy, type: standard, size: 2Gi}, {name: kubelet, type: fast, size: 2Gi}]`)))
	requireKubeletVolume := func() {
		assert.Equal(t, "kubelet", n.run(`lsblk -dno SERIAL "$(findmnt -no SOURCE /var/lib/kubelet | head -n 1)"`))
		assert.Empty(t, n.run("lsblk -dno FSTYPE /dev/disk/by-id/virtio-decoy"))
	}
	require.NotEmpty(t, n.run("ls /etc/netplan"))
	n.requireSecondDHCPNetwork()
	requireKubeletVolume()

	t.Log("a restart brings another MAC and address")
	before := n.instance.Status.Interfaces[0]
	n = n.restart()
	require.NotEqual(t, before.MAC, n.instance.Status.Interfaces[0].MAC)
	require.NotEqual(t, before.IP, n.instance.Status.Interfaces[0].IP)
	n.requireSecondDHCPNetwork()
	requireKubeletVolume()
	n.delete()
}

func TestIgnitionQEMUNode(t *testing.T) {
	t.Parallel()
	restoreAgent := land.Provider.WithoutAgents("shoot--dev--ignition")
	n := join(t, shootOf(t, "ignition", fixture.Case{Pool: "machine: {type: emulated-1}", Networks: fixture.StaticNodeNetwork}))
	require.Empty(t, n.instance.Status.Interfaces[0].IPs, "without an agent, KubeVirt knows no address")
	require.Equal(t, corev1.NodeAddress{Type: corev1.NodeInternalIP, Address: "10.244.20.10"}, n.object().Status.Addresses[0])

	secret, vm := &corev1.Secret{}, &kubevirtv1.VirtualMachine{}
	require.NoError(t, land.Provider.Get(t.Context(),
		client.ObjectKey{Namespace: tenant.Namespace, Name: naming.BootSecretName(n.instance.Name)}, secret))
	require.NoError(t, land.Provider.Get(t.Context(), client.ObjectKeyFromObject(n.instance), vm))
	token := regexp.MustCompile(`(?m)^[a-z0-9]{6}\.[a-z0-9]{16}$`).Find(secret.Data[bootdata.UserDataKey])
	require.NotEmpty(t, token)
	require.NotContains(t, fixture.YAML(t, vm, n.instance), string(token))

	restoreAgent() // to look inside
	n = n.restart()
	n.requireStaticNetwork()
	require.Equal(t, "user-data.done", n.run("ls /var/lib/kubevirt; ls /run/kubevirt/boot"), "no copy of the token stays")
	n.delete()
}
