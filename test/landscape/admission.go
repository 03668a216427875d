package landscape

import (
	"context"
	"errors"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/charts"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

const (
	admissionName    = "gardener-extension-admission-kubevirt"
	admissionAccount = "extension-admission-" + naming.ExtensionName
)

// admissionValues are what gardener-operator passes to the two charts.
const admissionValues = `
gardener:
  runtimeCluster: {priorityClassName: gardener-garden-system-400}
  virtualCluster:
    enabled: true
    namespace: ` + ExtensionNamespace + `
    serviceAccount: {name: ` + admissionAccount + `, namespace: kube-system}
`

// installAdmission does with the admission charts what gardener-operator would. The runtime cluster must run
// no pods, as this starts the program itself.
func (l *Landscape) installAdmission(ctx context.Context, runtime *local.Cluster) error {
	var values map[string]any
	if err := yaml.Unmarshal([]byte(admissionValues), &values); err != nil {
		return err
	}
	virtualChart, virtualErr := Renderer.RenderEmbeddedFS(charts.FS,
		charts.AdmissionVirtualGarden, admissionName, ExtensionNamespace, values)
	runtimeChart, runtimeErr := Renderer.RenderEmbeddedFS(charts.FS,
		charts.AdmissionRuntime, admissionName, v1beta1constants.GardenNamespace, values)
	if err := errors.Join(virtualErr, runtimeErr); err != nil {
		return err
	}
	_, virtualErr = install(ctx, l.Garden, ExtensionNamespace, virtualChart)
	pod, runtimeErr := install(ctx, runtime, v1beta1constants.GardenNamespace, runtimeChart)
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: admissionAccount}}
	if err := errors.Join(virtualErr, runtimeErr, l.Garden.CreateMissing(ctx, account)); err != nil {
		return err
	}

	kubeconfig, err := l.Garden.ServiceAccountKubeconfig(ctx, account.Namespace, account.Name)
	if err != nil {
		return err
	}
	path, err := l.WriteFile("admission-garden-access", kubeconfig)
	if err != nil {
		return err
	}
	pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: "GARDEN_KUBECONFIG", Value: path})

	listeners := l.newListeners()
	if _, err := runtime.Run(ctx, local.Container{
		Name: "admission", Namespace: v1beta1constants.GardenNamespace, Pod: pod,
		ContainerName: "admission", Program: admissionName, MoreArgs: listeners.args(),
	}); err != nil {
		return err
	}
	return local.Await(ctx, 2*time.Minute, func() error {
		key := client.ObjectKey{Name: admissionName}
		validating, mutating := &admissionregistrationv1.ValidatingWebhookConfiguration{},
			&admissionregistrationv1.MutatingWebhookConfiguration{}
		if err := errors.Join(listeners.ready(), l.Garden.Get(ctx, key, validating),
			l.Garden.Get(ctx, key, mutating)); err != nil {
			return err
		}
		return errors.Join(hasCA(validating.Webhooks[0].ClientConfig), hasCA(mutating.Webhooks[0].ClientConfig))
	})
}
