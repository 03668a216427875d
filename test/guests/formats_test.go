package guests

import (
	"context"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// bootAlone creates the VM of a case as the driver does, but with user data that joins no shoot, which saves minutes.
func bootAlone(t *testing.T, name string, c fixture.Case) guest {
	t.Parallel()
	shoot, cloudProfile := shootOf(t, name, c), &gardencorev1beta1.CloudProfile{}
	gardencorev1beta1.SetObjectDefaults_Shoot(shoot)
	shoot.Status.TechnicalID, shoot.Status.UID = name, types.UID(name)
	require.NoError(t, land.Garden.Get(t.Context(), client.ObjectKey{Name: shoot.Spec.CloudProfile.Name}, cloudProfile))
	profile, err := shootpkg.StoredProfile(&cloudProfile.Spec)
	require.NoError(t, err)
	resolved, errs := validation.Shoot(shoot, profile, tenant.Namespace)
	require.Empty(t, errs)
	resolved.Pools[0].NodeAgentSecretName, resolved.Pools[0].Config.DisablePreAllocatedDataVolumes = &name, true
	zones, err := desiredpool.Zones(resolved)
	require.NoError(t, err)

	scope, err := providercluster.NewClients("test").Scope(t.Context(), tenant.SecretData(), resolved.Owner, v1alpha1.Location{})
	require.NoError(t, err)
	machine := desiredmachine.Machine{Class: zones[0].Spec, Namespace: tenant.Namespace, Name: name}
	require.NoError(t,
		scope.CreateMachine(t.Context(), machine, resolved.Networks, []byte("#!/bin/sh\nhostname > /run/user-data-ran\n")))
	t.Cleanup(func() { assert.NoError(t, scope.RemoveMachine(context.Background(), name)) })

	g := awaitGuest(t, name)
	eventually(t, func(collect require.TestingT) {
		hostname, err := g.Exec(t.Context(), "cat /run/user-data-ran")
		require.NoError(collect, err)
		require.Equal(collect, name+"\n", hostname)
	})
	return g
}

func image(name string) string {
	return "machine: {type: emulated-1, image: {name: " + name + "}}"
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("this boot takes minutes; `make test-guests` without SHORT=true runs it")
	}
}

func TestNetworkdRenderer(t *testing.T) {
	c := secondDHCP(image("networkd"))
	c.Worker = "dnsConfig: {searches: [example.com], nameservers: [10.244.0.2]}" // it drops search domains that come alone
	g := bootAlone(t, "networkd", c)
	require.Contains(t, g.run("ls /etc/systemd/network"), "10-cloud-init-net1.network")
	g.requireSecondDHCPNetwork()
}

func TestIgnitionQEMUOnThePodNetwork(t *testing.T) {
	skipIfShort(t)
	bootAlone(t, "ignition-pod", secondDHCP(image("ignition"))).requireSecondDHCPNetwork()
}

func TestConfigDriveOnThePodNetwork(t *testing.T) {
	skipIfShort(t)
	g := bootAlone(t, "drive-pod",
		fixture.Case{Pool: image("config-drive"), Networks: `sharedNetworks: [{name: storage, namespace: infra,
		addressing: {type: Static, subnet: 10.40.0.0/24, ranges: [{start: 10.40.0.10, end: 10.40.0.20}], routes: [{to: 10.41.0.0/16}]}}]`})
	require.Equal(t, "10.244.0.1", g.run(`ip -4 route show default | cut -d' ' -f3`))
	require.Contains(t, g.run("ip route get 10.41.0.1"), "src 10.40.0.10")
}

func TestConfigDriveOnAStaticNetwork(t *testing.T) {
	skipIfShort(t)
	bootAlone(t, "drive-static",
		fixture.Case{Pool: image("config-drive"), Networks: fixture.StaticNodeNetwork}).requireStaticNetwork()
}
