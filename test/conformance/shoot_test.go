package conformance

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

const (
	project = "garden-conform"
	// patience bounds every wait. It is machine-controller-manager's for a new node.
	patience = 20 * time.Minute
)

// shoot is the suite's, as the garden has last shown it.
var shoot *gardencorev1beta1.Shoot

// newShoot applies the profile, and returns a Shoot of one node with a name that no other run has.
func (s step) newShoot() *gardencorev1beta1.Shoot {
	require.NoError(s, land.AddProject(s.Context(), project))
	require.NoError(s, land.AddCredentials(s.Context(), project, "provider", land.External.SecretData()))
	_, err := land.Garden.Kubectl(s.Context(), nil, "apply", "-f", *profileFile)
	require.NoError(s, err)
	var profiles gardencorev1beta1.CloudProfileList
	require.NoError(s, land.Garden.List(s.Context(), &profiles))
	require.Len(s, profiles.Items, 1, "%s must hold one CloudProfile", *profileFile)

	var given gardencorev1beta1.Shoot
	if *shootFile == "" {
		given.Spec = s.smallestShoot(profiles.Items[0].Spec)
	} else {
		manifest, err := os.ReadFile(*shootFile)
		require.NoError(s, err)
		require.NoError(s, yaml.UnmarshalStrict(manifest, &given), "%s must hold one Shoot", *shootFile)
		require.NotEmpty(s, given.Spec.Provider.Workers, "the Shoot in %s needs a pool", *shootFile)
	}
	pool := given.Spec.Provider.Workers[0]
	pool.Minimum, pool.Maximum, pool.Zones = 1, 1, pool.Zones[:min(len(pool.Zones), 1)]
	given.Spec.Provider.Workers = []gardencorev1beta1.Worker{pool}
	return &gardencorev1beta1.Shoot{
		ObjectMeta: metav1.ObjectMeta{Namespace: project, Name: utilrand.String(8)},
		Spec: gardencorev1beta1.ShootSpec{
			CloudProfile:           &gardencorev1beta1.CloudProfileReference{Kind: "CloudProfile", Name: profiles.Items[0].Name},
			CredentialsBindingName: new("provider"),
			Region:                 given.Spec.Region, Networking: given.Spec.Networking, Provider: given.Spec.Provider,
		},
	}
}

// smallestShoot is on the pod network, in the profile's first zone, with its first image and volume type.
func (s step) smallestShoot(profile gardencorev1beta1.CloudProfileSpec) gardencorev1beta1.ShootSpec {
	types := slices.DeleteFunc(profile.MachineTypes, func(machineType gardencorev1beta1.MachineType) bool {
		return !ptr.Deref(machineType.Usable, true) || !machineType.GPU.IsZero()
	})
	require.False(s, len(types) == 0 || len(profile.Regions[0].Zones) == 0, "the profile does not suggest a pool; pass SHOOT")
	smallest := slices.MinFunc(types, func(a, b gardencorev1beta1.MachineType) int {
		return cmp.Or(a.Memory.Cmp(b.Memory), a.CPU.Cmp(b.CPU))
	})
	pool := gardencorev1beta1.Worker{
		Name: "main", Zones: []string{profile.Regions[0].Zones[0].Name}, Machine: gardencorev1beta1.Machine{Type: smallest.Name},
	}
	if smallest.Storage == nil && len(profile.VolumeTypes) > 0 {
		pool.Volume = &gardencorev1beta1.Volume{Type: &profile.VolumeTypes[0].Name, VolumeSize: "20Gi"}
	}
	return gardencorev1beta1.ShootSpec{
		Region: profile.Regions[0].Name,
		Networking: &gardencorev1beta1.Networking{
			Type: new("calico"), Nodes: new("10.0.0.0/8"), Pods: new("100.96.0.0/11"), Services: new("100.64.0.0/13"),
		},
		Provider: gardencorev1beta1.Provider{Type: naming.Type, Workers: []gardencorev1beta1.Worker{pool}},
	}
}

func (s step) awaitReconciled() {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), patience)
	defer cancel()
	require.NoError(s, land.AwaitShoot(ctx, shoot, func(operation gardencorev1beta1.LastOperation) error {
		s.Log(operation.Description)
		return nil
	}))
}

func (s step) eventually(check func(require.TestingT)) {
	s.Helper()
	require.EventuallyWithT(s, func(t *assert.CollectT) { check(t) }, patience, time.Second)
}

func shootCluster() *local.Cluster {
	return land.Gardenlet.ControlPlane(shoot).Shoot
}

func inProvider(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: land.External.Namespace, Name: name}
}

// ownedMeta makes an object the shoot's, so that it goes with it.
func ownedMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: land.External.Namespace, Name: name, Labels: naming.OwnerLabels(naming.OwnerOf(shoot))}
}

// node is the shoot's only one, in all three clusters.
type node struct {
	machine  machinev1alpha1.Machine
	instance kubevirtv1.VirtualMachineInstance
	corev1.Node
}

// awaitNode waits until the shoot has one Ready node, which the cloud controller has given its VM's address and host.
// more adds to that.
func (s step) awaitNode(more ...func(require.TestingT, *node)) (n *node) {
	s.Helper()
	s.eventually(func(t require.TestingT) {
		var machines machinev1alpha1.MachineList
		require.NoError(t, land.Seed.List(s.Context(), &machines, client.InNamespace(shoot.Status.TechnicalID)))
		require.Len(t, machines.Items, 1)
		n = &node{machine: machines.Items[0]}
		require.Equal(t, machinev1alpha1.MachineRunning, n.machine.Status.CurrentStatus.Phase, n.machine.Status.LastOperation)
		require.NoError(t, land.External.Get(s.Context(), inProvider(n.machine.Name), &n.instance))
		require.True(t, n.instance.IsRunning() && n.instance.DeletionTimestamp == nil, n.instance.Status.Phase)

		require.NoError(t, shootCluster().Get(s.Context(), client.ObjectKey{Name: n.machine.Name}, &n.Node))
		require.Equal(t, corev1.ConditionTrue, n.Status.Conditions[0].Status)
		require.Equal(t, naming.ProviderID(n.Name), n.Spec.ProviderID)
		require.Equal(t, n.instance.Status.NodeName, n.Labels[labelHost])
		require.NotEmpty(t, n.address())
		if reported := vmstatus.NodeAddresses(&n.instance); len(reported) > 0 { // only an agent reports a static one
			require.Equal(t, reported[0].String(), n.address())
		}
		for _, check := range more {
			check(t, n)
		}
	})
	return n
}

const labelHost = "kubevirt.provider.extensions.gardener.cloud/host"

func (n *node) address() string {
	for _, address := range n.Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			return address.Address
		}
	}
	return ""
}

// needs skips the step unless the credentials may do something, which the grant in a file of example/provider-cluster allows.
func (s step) needs(action authorizationv1.ResourceAttributes, grant string) {
	s.Helper()
	action.Namespace = land.External.Namespace
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &action}}
	require.NoError(s, land.External.Create(s.Context(), review))
	if !review.Status.Allowed {
		s.skip("the credentials lack the grant in example/provider-cluster/%s", grant)
	}
}
