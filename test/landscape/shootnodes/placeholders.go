package shootnodes

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
)

const placeholderImage = guests.BusyboxImage + ":" + guests.ImageTag

// Placeholders turns the pods in a shoot's kube-system into ones that sleep, as the landscape has none of their images.
// Gardener waits for them before it lets a node take other pods.
type Placeholders struct {
	webhook admissionregistrationv1.WebhookClientConfig
}

// StartPlaceholders serves the webhook at an address that the shoots' API servers reach.
func StartPlaceholders(runner *local.Runner, address netip.Addr) (*Placeholders, error) {
	certificate, key, generateErr := cert.GenerateSelfSignedCertKey(address.String(), nil, nil)
	pair, pairErr := tls.X509KeyPair(certificate, key)
	listener, err := net.Listen("tcp", netip.AddrPortFrom(address, 443).String())
	if err := errors.Join(generateErr, pairErr, err); err != nil {
		return nil, err
	}
	server := &httptest.Server{
		Listener: listener, TLS: &tls.Config{Certificates: []tls.Certificate{pair}},
		Config: &http.Server{Handler: admission.WithDefaulter[*corev1.Pod](clientgoscheme.Scheme, sleeper{})},
	}
	server.StartTLS()
	runner.Defer(server.Close)
	return &Placeholders{admissionregistrationv1.WebhookClientConfig{URL: &server.URL, CABundle: certificate}}, nil
}

type sleeper struct{}

func (sleeper) Default(_ context.Context, pod *corev1.Pod) error {
	placeholder := corev1.Container{Name: "placeholder", Image: placeholderImage}
	for _, container := range pod.Spec.Containers {
		placeholder.Ports = append(placeholder.Ports, container.Ports...) // Services name them
	}
	pod.Spec.Containers, pod.Spec.InitContainers, pod.Spec.Volumes = []corev1.Container{placeholder}, nil, nil
	pod.Spec.AutomountServiceAccountToken, pod.Spec.TerminationGracePeriodSeconds = new(false), new(int64(1))
	pod.Spec.SecurityContext = nil
	return nil
}

// Tend registers the webhook, and has the pods that it has missed made anew.
func (p *Placeholders) Tend(ctx context.Context, shoot *gardencorev1beta1.Shoot, cluster Connection) error {
	if shoot.DeletionTimestamp != nil {
		return nil // Gardener removes all webhooks, and waits for that
	}
	if err := cluster.Create(ctx, p.configuration()); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	var pods corev1.PodList
	errs := []error{cluster.List(ctx, &pods, client.InNamespace(metav1.NamespaceSystem))}
	for _, pod := range pods.Items {
		if pod.Spec.Containers[0].Image != placeholderImage {
			errs = append(errs, client.IgnoreNotFound(cluster.Delete(ctx, &pod, client.GracePeriodSeconds(0))))
		}
	}
	return errors.Join(errs...)
}

func (p *Placeholders) configuration() *admissionregistrationv1.MutatingWebhookConfiguration {
	return &admissionregistrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "placeholders"},
		Webhooks: []admissionregistrationv1.MutatingWebhook{{
			Name: "placeholders." + guests.Domain, ClientConfig: p.webhook, AdmissionReviewVersions: []string{"v1"},
			SideEffects: new(admissionregistrationv1.SideEffectClassNone),
			// Gardener holds a webhook that can block kube-system against the shoot.
			FailurePolicy: new(admissionregistrationv1.Ignore),
			// Gardener's own webhooks add a token's volume.
			ReinvocationPolicy: new(admissionregistrationv1.IfNeededReinvocationPolicy),
			NamespaceSelector:  &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: metav1.NamespaceSystem}},
			Rules: []admissionregistrationv1.RuleWithOperations{{
				Operations: []admissionregistrationv1.OperationType{admissionregistrationv1.Create},
				Rule:       admissionregistrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"pods"}},
			}},
		}},
	}
}
