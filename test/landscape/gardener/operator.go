package gardener

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	operatorv1alpha1 "github.com/gardener/gardener/pkg/apis/operator/v1alpha1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/seedcluster"
)

// OperatorPrograms are what local.BuildGardener must have built for StartOperator, beside Programs.
var OperatorPrograms = []string{"gardener-operator", "gardener-admission-controller"}

// Operator is a garden that gardener-operator runs as pods of a runtime cluster. It has no seed.
type Operator struct {
	Runtime *seedcluster.Cluster
	Garden  *local.Cluster
}

// StartOperator adds such a garden to the network, and waits until it is reconciled.
func (g *Gardener) StartOperator(ctx context.Context) (*Operator, error) {
	runtime, err := startCluster(ctx, g.Runner, g.Network, "runtime", nil)
	if err != nil {
		return nil, err
	}
	values := settings{Cluster: runtime, WebhookPort: g.Runner.FreePort()}
	if err := errors.Join(g.installOperator(ctx, runtime), g.runOperator(values)); err != nil {
		return nil, err
	}
	garden, err := render(g.Runner, "garden", values)
	if err != nil {
		return nil, err
	}
	// The operator's webhooks refuse it until they are up.
	if err := local.Await(ctx, 2*time.Minute, func() error {
		_, err := runtime.Kubectl(ctx, garden, "apply", "-f", "-")
		return err
	}); err != nil {
		return nil, err
	}
	if err := awaitGarden(ctx, runtime); err != nil {
		return nil, fmt.Errorf("%w; the operator's log ends in:\n%s", err, g.Runner.LogEnd("gardener-operator"))
	}
	operator := &Operator{Runtime: runtime}
	operator.Garden, err = g.connectToVirtualGarden(ctx, runtime)
	return operator, err
}

// installOperator makes what the operator's chart has beside the Deployment and its permissions.
func (g *Gardener) installOperator(ctx context.Context, runtime *seedcluster.Cluster) error {
	module, err := g.Runner.ModuleDir(ctx, "github.com/gardener/gardener")
	if err != nil {
		return err
	}
	_, err = runtime.Kubectl(ctx, nil, "create", "-f", filepath.Join(module, "charts", "gardener", "operator", "files"))
	return errors.Join(err, runtime.Create(ctx, &schedulingv1.PriorityClass{
		ObjectMeta: metav1.ObjectMeta{Name: v1beta1constants.PriorityClassNameGardenSystemCritical}, Value: 999999550,
	}))
}

func (g *Gardener) runOperator(values settings) error {
	// The operator writes its key to this fixed path, where another landscape's must not find it.
	const certificates = "/tmp/gardener-operator-cert"
	config, err := writeConfig(g.Runner, "gardener-operator", "gardener-operator", values)
	if err := errors.Join(err, os.MkdirAll(certificates, 0o700), syscall.Mount("tmpfs", certificates, "tmpfs", 0, "")); err != nil {
		return err
	}
	_, err = values.Cluster.StartOnNode("gardener-operator", g.Runner.Program("gardener-operator"), []string{"--config=" + config},
		[]string{"WEBHOOK_MODE=url", "WEBHOOK_URL=" + local.Loopback(values.WebhookPort)})
	return err
}

func awaitGarden(ctx context.Context, runtime *seedcluster.Cluster) error {
	return local.Await(ctx, 20*time.Minute, func() error {
		var gardens operatorv1alpha1.GardenList
		if err := runtime.List(ctx, &gardens); err != nil {
			return err
		}
		if last := gardens.Items[0].Status.LastOperation; last == nil || last.State != gardencorev1beta1.LastOperationStateSucceeded {
			return fmt.Errorf("the Garden is not reconciled: %v", last)
		}
		return nil
	})
}

// connectToVirtualGarden makes the DNS record that a Garden without a DNS provider leaves to its owner.
func (g *Gardener) connectToVirtualGarden(ctx context.Context, runtime *seedcluster.Cluster) (*local.Cluster, error) {
	address, err := ingressOf(ctx, runtime, "virtual-garden-"+v1beta1constants.DefaultSNIIngressNamespace)
	if err != nil {
		return nil, err
	}
	g.Network.SetRecord("api.garden."+guests.Domain, address.Addr())
	access := &corev1.Secret{}
	if err := runtime.Get(ctx, client.ObjectKey{Namespace: v1beta1constants.GardenNamespace, Name: v1beta1constants.SecretNameGardener}, access); err != nil {
		return nil, err
	}
	return g.Runner.Connect("virtual-garden", access.Data[gardenerkubernetes.KubeConfig], gardenerkubernetes.GardenScheme)
}
