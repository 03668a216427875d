package gardener

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	gardenerimages "github.com/gardener/gardener/imagevector"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	imagevectorutils "github.com/gardener/gardener/pkg/utils/imagevector"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/seedcluster"
)

// Seed is a seed of another provider type than ours, in another region.
type Seed struct {
	*seedcluster.Cluster
	Gardenlet *local.Process
}

// StartSeed starts a cluster and its gardenlet, which registers it in the garden.
func (g *Gardener) StartSeed(ctx context.Context, name string) (*Seed, error) {
	cluster, err := startCluster(ctx, g.Runner, g.Network, name, g.Gateway)
	if err != nil {
		return nil, err
	}
	config, configErr := writeConfig(g.Runner, name+"-gardenlet", "gardenlet", settings{GardenKubeconfig: g.Garden.Kubeconfig, Cluster: cluster})
	overwrite, err := g.writeNodeImages()
	if err := errors.Join(configErr, err); err != nil {
		return nil, err
	}
	gardenlet, err := cluster.StartOnNode(name+"-gardenlet", g.Runner.Program("gardenlet"),
		[]string{"--config=" + config}, []string{imagevectorutils.OverrideEnv + "=" + overwrite})
	return &Seed{cluster, gardenlet}, err
}

// writeNodeImages returns the path of an image vector that names what the guests' registry has.
func (g *Gardener) writeNodeImages() (string, error) {
	vector, err := yaml.Marshal(map[string]imagevectorutils.ImageVector{"images": {
		{Name: gardenerimages.ContainerImageNameGardenerNodeAgent, Repository: new(guests.NodeAgentImage), Tag: new(guests.ImageTag)},
		{Name: gardenerimages.ContainerImageNamePauseContainer, Repository: new(guests.BusyboxImage), Tag: new(guests.ImageTag)},
	}})
	if err != nil {
		return "", err
	}
	return g.Runner.WriteFile("node-images.yaml", vector)
}

// AwaitSeed waits until the scheduler would take the seed.
func (g *Gardener) AwaitSeed(ctx context.Context, seed *Seed) error {
	key := client.ObjectKey{Name: seed.Name}
	if err := local.Await(ctx, 2*time.Minute, func() error { return g.Garden.Get(ctx, key, &gardencorev1beta1.Seed{}) }); err != nil {
		return fmt.Errorf("gardenlet has not registered its seed: %w; its log ends in:\n%s", err, g.Runner.LogEnd(seed.Name+"-gardenlet"))
	}
	return local.Await(ctx, 15*time.Minute, func() error {
		object := &gardencorev1beta1.Seed{}
		if err := g.Garden.Get(ctx, key, object); err != nil {
			return err
		}
		if last := object.Status.LastOperation; last == nil || last.State != gardencorev1beta1.LastOperationStateSucceeded {
			return fmt.Errorf("seed %s is not reconciled: %v", seed.Name, last)
		}
		for _, kind := range []gardencorev1beta1.ConditionType{
			gardencorev1beta1.GardenletReady, gardencorev1beta1.SeedBackupBucketsReady, gardencorev1beta1.SeedExtensionsReady,
		} {
			if condition := v1beta1helper.GetCondition(object.Status.Conditions, kind); condition == nil ||
				condition.Status != gardencorev1beta1.ConditionTrue {
				return fmt.Errorf("seed %s is not %s: %v", seed.Name, kind, condition)
			}
		}
		return nil
	})
}

// Ingress returns where a seed that is ready takes connections to its shoots' API servers.
func (s *Seed) Ingress(ctx context.Context) (netip.AddrPort, error) {
	return ingressOf(ctx, s.Cluster, v1beta1constants.DefaultSNIIngressNamespace)
}

func ingressOf(ctx context.Context, cluster *seedcluster.Cluster, namespace string) (netip.AddrPort, error) {
	service := &corev1.Service{}
	if err := cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1beta1constants.DefaultSNIIngressServiceName}, service); err != nil {
		return netip.AddrPort{}, err
	}
	return netip.ParseAddrPort(service.Status.LoadBalancer.Ingress[0].IP + ":443")
}
