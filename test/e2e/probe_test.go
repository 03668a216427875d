package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	kubevirtv1 "kubevirt.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/manual"
)

// probing is a provider namespace with the Role alone. A simulated guest runs no script, so no probe gets past the boot
// here; `make test-guests` has the rest.
type probing struct {
	manual.Desk
	namespace string
	// restoreAgents lets the guests say that they are simulated. Until then, they are silent.
	restoreAgents func()
}

func newProbing(t *testing.T, namespace string, c fixture.Case) probing {
	t.Parallel()
	tenant, err := land.Provider.AddTenantWithRoleAlone(t.Context(), namespace)
	require.NoError(t, err)
	require.NoError(t, errors.Join(land.Provider.GrantNetworks(t.Context(), namespace), land.Provider.Offer(t.Context(), namespace, c.Profile(t))))
	p := probing{manual.NewDesk(t, land), namespace, land.Provider.WithoutAgents(namespace)}
	require.NoError(t, os.WriteFile(filepath.Join(p.Dir, "tenant.kubeconfig"), tenant.Kubeconfig, 0o600))
	require.NoError(t, os.Symlink(manifestFile(t, c.Profile(t), c.Shoot(t)), filepath.Join(p.Dir, "manifests.yaml")))
	return p
}

const probeCommand = "gardener-kubevirt probe -f manifests.yaml --kubeconfig tenant.kubeconfig "

func (p probing) left(t require.TestingT) []string {
	objects, err := land.Provider.Inventory(p.Context(), p.namespace, nil)
	require.NoError(t, err)
	return objects
}

// start returns a probe whose VM runs.
func (p probing) start() (*exec.Cmd, *strings.Builder, kubevirtv1.VirtualMachineInstance) {
	var output strings.Builder
	command := exec.CommandContext(p.Context(), land.Program("gardener-kubevirt"), strings.Fields(probeCommand)[1:]...)
	command.Dir, command.Stdout, command.Stderr = p.Dir, &output, &output
	require.NoError(p, command.Start())
	var instances []kubevirtv1.VirtualMachineInstance
	eventually(p.T, func(t require.TestingT) {
		instances = list[kubevirtv1.VirtualMachineInstanceList](t, land.Provider, client.InNamespace(p.namespace)).Items
		require.True(t, len(instances) == 1 && instances[0].IsRunning())
	})
	return command, &output, instances[0]
}

func TestProbeNamesTheFirstFailure(t *testing.T) {
	isSlow(t)
	t.Parallel()
	for name, c := range map[string]struct {
		fixture.Case
		// outcomes has the first letter of each step's.
		outcomes, message string
	}{
		"simulated": {fixture.Case{}, "pppppfnnn", "simulated guests run no script"},
		"silent":    {fixture.Case{Networks: fixture.StaticNodeNetwork}, "pppppfnnn", "does not read the format CloudInit"},
		"uncached": {
			fixture.Case{Worker: "disablePreAllocatedDataVolumes: true", Pool: "volume: {type: fast}"}, "ppsppfnnn", "userDataFormat",
		},
		"no-network": {
			fixture.Case{Networks: "sharedNetworks: [{name: absent}]"}, "fnnnnnnnn", "there is no NetworkAttachmentDefinition",
		},
		"hidden-network": {
			fixture.Case{Networks: "sharedNetworks: [{name: absent, namespace: infra}]"}, "ppppfnnnn", "may not read the networks infra/absent",
		},
		"no-image": {fixture.Case{ProfileConfig: `machineImages: [{name: ubuntu, versions: [
			{version: 24.4.0, sourceURL: "https://example.com/missing"}, {version: 24.4.1, sourceURL: "https://example.com/a"}]}]`,
		}, "pfnnnnnnn", "check the image's URL"},
		"no-host": {fixture.Case{
			ProfileConfig: "machineTypes: [{name: standard, hosts: {nodeSelector: {absent: a}}}]", Pool: "volume: {type: fast}",
		}, "ppnfnnnnn", "no host can take"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProbing(t, "probe-"+name, c.Case)
			if name == "simulated" {
				p.restoreAgents()
			}
			output, code := p.Try(probeCommand + "--guest-timeout 2s -o json 2>/dev/null")
			require.Equal(t, 1, code, output)
			var outcomes, message string
			for _, step := range fromJSON[struct {
				Pools []struct {
					Steps []struct{ Outcome, Message string }
				}
			}](t, output).Pools[0].Steps {
				if outcomes += step.Outcome[:1]; step.Outcome == "failed" {
					message = step.Message
				}
			}
			require.Equal(t, c.outcomes, outcomes, output)
			require.Contains(t, message, c.message)
			eventually(t, func(t require.TestingT) { require.Empty(t, p.left(t)) })
		})
	}
}

var withTenantNetwork = fixture.Case{Networks: `tenantNetworks: [{name: more, config: '{"type": "bridge", "bridge": "br0"}',
	addressing: {type: Static, subnet: 10.50.0.0/24, ranges: [{start: 10.50.0.10, end: 10.50.0.30}]}}]`}

func TestAnInterruptedProbeLeavesNothing(t *testing.T) {
	p := newProbing(t, "probe-interrupted", withTenantNetwork)
	command, output, _ := p.start()
	require.NoError(t, command.Process.Signal(syscall.SIGINT))
	require.Error(t, command.Wait())
	require.Contains(t, output.String(), "interrupted; all that the probe had made is removed")
	eventually(t, func(t require.TestingT) { require.Empty(t, p.left(t)) })
}

func TestOrphansFindsAKilledProbe(t *testing.T) {
	p := newProbing(t, "probe-killed", withTenantNetwork)
	command, output, instance := p.start()
	require.NoError(t, command.Process.Kill())
	require.Error(t, command.Wait())
	uid := instance.Labels[naming.LabelShootUID]
	require.Contains(t, output.String(), uid)

	orphans := "gardener-kubevirt orphans -n " + p.namespace + " --garden-kubeconfig garden.kubeconfig "
	found, _ := p.Try(orphans)
	require.Regexp(t, uid+` +probe-\w+ .*1 Lease, 1 NetworkAttachmentDefinition, 2 NetworkPolicy.* 1 VirtualMachine,`, found)
	p.Run(orphans + "--delete " + uid)
	eventually(t, func(t require.TestingT) { require.Empty(t, p.left(t)) })
}

func TestTheStandInRunsAVMThatNamesOnlyItsMemory(t *testing.T) {
	t.Parallel()
	vm := fixture.Patch(t, &kubevirtv1.VirtualMachine{}, `metadata: {namespace: default, name: bare},
		spec: {runStrategy: Always, template: {spec: {domain: {devices: {}, resources: {requests: {memory: 1Gi}}}}}}`)
	require.NoError(t, land.Provider.Create(t.Context(), vm))
	eventually(t, func(t require.TestingT) {
		require.True(t, get[kubevirtv1.VirtualMachineInstance](t, land.Provider, vm.Namespace, vm.Name).IsRunning())
	})
	require.NoError(t, land.Provider.Delete(t.Context(), vm))
}
