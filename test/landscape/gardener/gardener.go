// Package gardener runs Gardener's own, unmodified controllers: gardener-controller-manager and gardener-scheduler for
// a garden, a gardenlet for each seed, and gardener-operator. It works only inside the sandbox.
package gardener

import (
	"context"
	_ "embed"
	"errors"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/neighbours"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/seedcluster"
)

// Programs are what local.BuildGardener must have built for Start.
var Programs = []string{"gardenlet", "gardener-controller-manager", "gardener-scheduler"}

// Gardener drives a garden.
type Gardener struct {
	Runner  *local.Runner
	Garden  *local.Cluster
	Network *seedcluster.Network
	// Gateway is set if guests are real.
	Gateway *guests.Gateway
	// Seed is the first of the seeds.
	Seed *Seed
}

// installation is what gardener-operator would have put into the garden.
//
//go:embed garden.yaml
var installation []byte

// Start runs the garden's controllers, and the first seed.
func (g *Gardener) Start(ctx context.Context) (err error) {
	_, err = g.Garden.Kubectl(ctx, installation, "apply", "--server-side", "-f", "-")
	if err := errors.Join(err,
		neighbours.Register(ctx, g.Garden),
		g.Garden.StartControllerManager([]string{"garbage-collector-controller", "namespace-controller"}),
		g.startForGarden("gardener-controller-manager"),
		g.startForGarden("gardener-scheduler"),
	); err != nil {
		return err
	}
	g.Seed, err = g.StartSeed(ctx, "seed")
	return err
}

func (g *Gardener) startForGarden(program string) error {
	config, err := writeConfig(g.Runner, program, program, settings{GardenKubeconfig: g.Garden.Kubeconfig})
	if err == nil {
		_, err = g.Runner.Start(program, g.Runner.Program(program), []string{"--config=" + config}, nil)
	}
	return err
}

// startCluster starts a seed, or a garden's runtime cluster, with all that Gardener expects to find there.
func startCluster(
	ctx context.Context, runner *local.Runner, network *seedcluster.Network, name string, gateway *guests.Gateway,
) (*seedcluster.Cluster, error) {
	cluster, err := network.StartCluster(ctx, name, gardenerkubernetes.SeedScheme, images(runner))
	if err != nil {
		return nil, err
	}
	return cluster, errors.Join(neighbours.Start(cluster, gateway), cluster.CreateMissing(ctx,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: v1beta1constants.GardenNamespace}},
		&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: v1beta1constants.PriorityClassNameSeedSystemCritical}, Value: 999998950},
	))
}

// images are those whose containers run.
func images(runner *local.Runner) map[string]seedcluster.Program {
	programs := map[string]seedcluster.Program{neighbours.EtcdImage: {Path: runner.Kubernetes("etcd")}}
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		programs[name] = seedcluster.Program{Path: runner.Kubernetes(name), OneReplica: true}
	}
	for _, name := range []string{"resource-manager", "apiserver", "admission-controller", "controller-manager", "scheduler"} {
		programs[name] = seedcluster.Program{Path: runner.Program("gardener-" + name), OneReplica: true}
	}
	for _, name := range []string{
		"machine-controller-manager", "machine-controller-manager-provider-kubevirt", "cloud-controller-manager-kubevirt",
		"gardener-extension-provider-kubevirt", "gardener-extension-admission-kubevirt",
	} {
		programs[name] = seedcluster.Program{Path: runner.Program(name)}
	}
	return programs
}
