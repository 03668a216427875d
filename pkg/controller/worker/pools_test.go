package worker

import (
	"fmt"
	"testing"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/stretchr/testify/assert"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

// resolvePoolsOf returns the classes that a Worker asks for, in a seed that has the pools of running.
func resolvePoolsOf(t *testing.T, wanted fixture.Case, running *fixture.Case) (classes []string, err error) {
	seed := fake.NewClientBuilder().WithScheme(gardenerkubernetes.SeedScheme)
	if running != nil {
		deployment := running.Zone(t).Deployment
		seed.WithObjects(fixture.Patch(t, &machinev1alpha1.MachineDeployment{}, fmt.Sprintf(
			"metadata: {name: %s}, spec: {template: {spec: {class: {name: %s}}}}", deployment.Name, deployment.ClassName)))
	}
	shoot, profile := wanted.Stored(t)
	d := &delegate{
		Access: actuation.Access{SeedReader: seed.Build()}, cluster: &extensionscontroller.Cluster{Shoot: shoot},
		worker: &extensionsv1alpha1.Worker{}, shoot: shootpkg.New(shoot, profile, fixture.Namespace, nil),
	}
	for _, pool := range shootpkg.PoolSpecs(shoot) {
		pool.NodeAgentSecretName = new("gardener-node-agent-" + pool.Name)
		d.worker.Spec.Pools = append(d.worker.Spec.Pools, pool)
	}
	err = d.resolvePools(t.Context(), profile)
	for _, zone := range d.zones {
		classes = append(classes, zone.Deployment.ClassName)
	}
	return classes, err
}

func TestAPoolThatItsProfileBreaksKeepsItsClass(t *testing.T) {
	const noImages = "machineImages: []"
	running := &fixture.Case{}
	for name, c := range map[string]struct {
		wanted    fixture.Case
		running   *fixture.Case
		isRefused bool
	}{
		"valid":                  {fixture.Case{}, running, false},
		"without its image":      {fixture.Case{ProfileConfig: noImages}, running, false},
		"also changed":           {fixture.Case{ProfileConfig: noImages, Worker: "devices: {rng: {}}"}, running, true},
		"changed and hibernated": {fixture.Case{ProfileConfig: noImages, Worker: "devices: {rng: {}}", Spec: "hibernation: {enabled: true}"}, running, false},
		"new":                    {fixture.Case{ProfileConfig: noImages}, nil, true},
	} {
		classes, err := resolvePoolsOf(t, c.wanted, c.running)
		assert.Equal(t, c.isRefused, err != nil, "%s: %v", name, err)
		if c.running != nil {
			assert.Equal(t, []string{running.Zone(t).Deployment.ClassName}, classes, name)
		}
	}
}
