package landscape

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	gardencorev1 "github.com/gardener/gardener/pkg/apis/core/v1"
	"github.com/gardener/gardener/pkg/chartrenderer"
	"github.com/gardener/gardener/pkg/utils"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/gardenlet"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

// ExtensionNamespace is where the extension runs in each seed.
const ExtensionNamespace = "extension-" + naming.ExtensionName

// extensionValues are an operator's settings, and then what gardenlet adds to them.
const extensionValues = `
config:
  etcd: {storage: {className: fast, capacity: 30Gi}}
  healthCheckConfig: {syncPeriod: %s}
imageVectorOverwrite: |
  images:
  - {name: csi-driver-kubevirt, repository: mirror.example.com/csi-driver-kubevirt, tag: pinned}
gardener:
  version: v1.155.2
  clusterTypes: {seed: true}
  garden: {clusterIdentity: landscape}
  seed: {name: seed, provider: kubevirt, region: north, spec: {provider: {type: kubevirt, region: north}}}
  gardenlet: {featureGates: {}}
`

// register applies example/controller-registration.yaml to the garden.
func (l *Landscape) register(ctx context.Context) error {
	root := l.Root
	if release := l.Release(); release != nil {
		root = release.Root
	}
	_, err := l.Garden.Kubectl(ctx, nil, "apply", "--server-side", "-f", filepath.Join(root, "example", "controller-registration.yaml"))
	return err
}

// Upgrade replaces the extension of Options.Release with the repository's. As under gardenlet, a shoot's own programs
// follow with its next reconcile.
func (l *Landscape) Upgrade(ctx context.Context) error {
	l.Seed.Extension.Stop()
	l.UseRelease(nil)
	if err := l.register(ctx); err != nil {
		return err
	}
	return l.InstallExtension(ctx, l.Seed)
}

// Renderer renders charts as Gardener does.
var Renderer = chartrenderer.NewWithServerVersion(&version.Info{GitVersion: "v1.34.3", Major: "1", Minor: "34"})

// InstallExtension does with the garden's registration what gardenlet would, and runs the resulting Deployment.
func (l *Landscape) InstallExtension(ctx context.Context, seed *gardenlet.Seed) error {
	registered := &gardencorev1.ControllerDeployment{}
	if err := l.Garden.Get(ctx, client.ObjectKey{Name: naming.ExtensionName}, registered); err != nil {
		return err
	}
	var values, more map[string]any
	if err := errors.Join(json.Unmarshal(registered.Helm.Values.Raw, &values),
		yaml.Unmarshal(fmt.Appendf(nil, extensionValues, l.healthCheckPeriod), &more)); err != nil {
		return err
	}
	rendered, err := Renderer.RenderArchive(registered.Helm.RawChart,
		naming.ExtensionName, ExtensionNamespace, utils.MergeMaps(values, more))
	if err != nil {
		return err
	}
	pod, err := install(ctx, seed.Cluster, ExtensionNamespace, rendered)
	if err != nil {
		return err
	}

	name := "gardener-extension-" + naming.ExtensionName
	listeners := l.newListeners()
	seed.ExtensionMetrics = listeners.metrics
	if seed.Extension, err = seed.Run(ctx, local.Container{
		Name: seed.Object.Name + "-extension", Namespace: ExtensionNamespace, Pod: pod,
		ContainerName: "extension", Program: name, MoreArgs: listeners.args(),
	}); err != nil {
		return err
	}
	return local.Await(ctx, 2*time.Minute, func() error {
		hooks := &admissionregistrationv1.MutatingWebhookConfiguration{}
		if err := errors.Join(listeners.ready(), seed.Get(ctx, client.ObjectKey{Name: name}, hooks)); err != nil {
			return err
		}
		return hasCA(hooks.Webhooks[0].ClientConfig)
	})
}

// install applies a chart, and returns the pod of its Deployment, if it has one.
func install(
	ctx context.Context, cluster *local.Cluster, namespace string, chart *chartrenderer.RenderedChart,
) (corev1.PodSpec, error) {
	if err := cluster.CreateMissing(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: namespace, Labels: map[string]string{"pod-security.kubernetes.io/warn": "restricted"},
	}}); err != nil {
		return corev1.PodSpec{}, err
	}
	var deployments appsv1.DeploymentList
	_, err := cluster.Kubectl(ctx, chart.Manifest(), "apply", "--server-side", "--warnings-as-errors", "-f", "-")
	if err := errors.Join(err, cluster.List(ctx, &deployments, client.InNamespace(namespace))); err != nil ||
		len(deployments.Items) == 0 {
		return corev1.PodSpec{}, err
	}
	return deployments.Items[0].Spec.Template.Spec, nil
}

// listeners moves the servers of a program that is built on the extension library to loopback.
type listeners struct {
	webhookPort     int
	metrics, health string
}

func (l *Landscape) newListeners() listeners {
	return listeners{webhookPort: l.FreePort(), metrics: local.Loopback(l.FreePort()), health: local.Loopback(l.FreePort())}
}

func (l listeners) args() []string {
	return []string{
		"--webhook-config-mode=url", "--webhook-config-url=" + local.Loopback(l.webhookPort),
		"--webhook-config-server-host=127.0.0.1", fmt.Sprintf("--webhook-config-server-port=%d", l.webhookPort),
		"--metrics-bind-address=" + l.metrics, "--health-bind-address=" + l.health,
	}
}

func (l listeners) ready() error {
	_, err := local.Fetch(context.Background(), "http://"+l.health+"/readyz")
	return err
}

func hasCA(config admissionregistrationv1.WebhookClientConfig) error {
	if len(config.CABundle) == 0 {
		return errors.New("the webhook has no CA yet")
	}
	return nil
}
