// Package guests boots real guests in the local landscape. It takes minutes, so only `make test-guests` runs it.
package guests

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	vmstatus "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/vm"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/kubevirtcluster"
)

var (
	boot = flag.Bool("boot", false, "run the tests, which need QEMU and more")

	land   *landscape.Landscape
	tenant kubevirtcluster.Tenant
)

const (
	project = "garden-dev"
	// patience bounds every wait. It is far above what any takes in software emulation.
	patience = 20 * time.Minute
)

func TestMain(m *testing.M) {
	if flag.Parse(); !*boot {
		return
	}
	ctx := context.Background()
	var err error
	if land, err = landscape.Start(ctx, landscape.Options{Progress: os.Stdout, RealGuests: true}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer land.Close()
	land.CloseOnInterrupt()
	tenant, err = land.Provider.AddTenant(ctx, fixture.Namespace)
	if err := errors.Join(err, land.AddProject(ctx, project),
		land.AddCredentials(ctx, project, "kubevirt", tenant.SecretData())); err != nil {
		panic(err)
	}
	if _, err := land.Garden.Kubectl(ctx, nil, "apply", "-f", example("cloudprofile.yaml")); err != nil {
		panic(err)
	}
	var profiles gardencorev1beta1.CloudProfileList
	if err := land.Garden.List(ctx, &profiles); err != nil {
		panic(err)
	}
	if err := land.Provider.Offer(ctx, tenant.Namespace, &profiles.Items[0]); err != nil {
		panic(err)
	}
	m.Run()
}

func example(file string) string {
	return filepath.Join(land.Root, "example", "guests", file)
}

// shootOf returns the example's Shoot, with the case's Spec and Pool as patches, and its provider configs.
func shootOf(t *testing.T, name string, c fixture.Case) *gardencorev1beta1.Shoot {
	manifest, err := os.ReadFile(example("shoot.yaml"))
	require.NoError(t, err)
	shoot, given := &gardencorev1beta1.Shoot{}, c.Shoot(t).Spec.Provider
	require.NoError(t, yaml.UnmarshalStrict(manifest, shoot))
	shoot.Name, shoot.Spec.Provider.InfrastructureConfig = name, given.InfrastructureConfig
	shoot.Spec = fixture.Patch(t, shoot.Spec, c.Spec)
	pool := &shoot.Spec.Provider.Workers[0]
	*pool = fixture.Patch(t, *pool, c.Pool)
	pool.ProviderConfig = given.Workers[0].ProviderConfig
	return shoot
}

func eventually(t *testing.T, check func(require.TestingT)) {
	t.Helper()
	require.EventuallyWithT(t, func(t *assert.CollectT) { check(t) }, patience, 2*time.Second)
}

// guest is a VM that has been booted.
type guest struct {
	*testing.T
	*guests.Guest
	instance *kubevirtv1.VirtualMachineInstance
}

// awaitGuest waits until the guest's agent has reported an address on the node network.
func awaitGuest(t *testing.T, name string) guest {
	t.Helper()
	g := awaitBoot(t, name)
	eventually(t, func(t require.TestingT) {
		require.NoError(t, land.Provider.Get(context.Background(), client.ObjectKeyFromObject(g.instance), g.instance))
		require.NotEmpty(t, vmstatus.NodeAddresses(g.instance), g.instance.Status)
	})
	return g
}

// awaitBoot waits until the VM runs. If the test fails, it shows the guest's console.
func awaitBoot(t *testing.T, name string) guest {
	t.Helper()
	g := guest{T: t, instance: &kubevirtv1.VirtualMachineInstance{}}
	t.Cleanup(func() {
		if t.Failed() && g.Guest != nil {
			const tail = 1000 // on one line, so that the failure itself stays in sight
			console, _ := os.ReadFile(g.Console)
			t.Logf("the console, which LANDSCAPE_LOGS keeps whole, ends in %q", console[max(len(console)-tail, 0):])
		}
	})
	eventually(t, func(t require.TestingT) {
		require.NoError(t,
			land.Provider.Get(context.Background(), client.ObjectKey{Namespace: tenant.Namespace, Name: name}, g.instance))
		g.Guest = land.Provider.Hypervisor.Guest(g.instance.UID)
		require.True(t, g.Guest != nil && g.instance.IsRunning(), g.instance.Status)
	})
	return g
}

// run returns a script's output, with all white space as single spaces. If the agent does not answer, it runs again.
func (g guest) run(script string) string {
	g.Helper()
	var output string
	var err error
	eventually(g.T, func(t require.TestingT) {
		output, err = g.Exec(g.Context(), script)
		require.NotErrorIs(t, err, guests.ErrNoAnswer)
	})
	require.NoError(g, err)
	return strings.Join(strings.Fields(output), " ")
}

// requireResolver compares the gateways of all default routes, all name servers and all search domains.
func (g guest) requireResolver(gateway, nameserver, searches string) {
	g.Helper()
	const file = " /run/systemd/resolve/resolv.conf"
	assert.Equal(g, gateway, g.run(`ip -4 route show default | cut -d' ' -f3`), "default routes")
	assert.Equal(g, nameserver, g.run(`sed -n 's/^nameserver //p'`+file), "name servers")
	assert.Equal(g, searches, g.run(`sed -n 's/^search //p'`+file), "search domains")
}

// requireSecondDHCPNetwork is for a guest on the pod network, with the shared network and dnsConfig of secondDHCP.
func (g guest) requireSecondDHCPNetwork() {
	g.Helper()
	eventually(g.T, func(t require.TestingT) {
		require.NoError(t, land.Provider.Get(g.Context(), client.ObjectKeyFromObject(g.instance), g.instance))
		require.Regexp(t, `^10\.244\.128\.`, g.instance.Status.Interfaces[1].IP)
	})
	g.requireResolver("10.244.0.1", "10.244.0.2", "example.com")
}

// requireStaticNetwork is for a guest on fixture.StaticNodeNetwork.
func (g guest) requireStaticNetwork() {
	g.Helper()
	g.requireResolver("10.244.20.1", "10.244.20.2", "example.com")
	assert.Regexp(g, `^10\.244\.20\.\d+$`, g.instance.Status.Interfaces[0].IP)
	assert.Contains(g, g.run("ip route show 10.30.0.0/16"), "via 10.244.20.254")
	assert.Contains(g, g.run("ip address show to 10.244.20.0/24"), "mtu 1400")
}

func secondDHCP(pool string) fixture.Case {
	return fixture.Case{
		Pool:     pool,
		Networks: "sharedNetworks: [{name: storage, namespace: infra}]",
		Worker:   "dnsConfig: {searches: [example.com]}",
	}
}
