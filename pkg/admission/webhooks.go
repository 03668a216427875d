// Package admission refuses bad manifests when they are applied to the garden.
package admission

import (
	"context"

	extensionswebhook "github.com/gardener/gardener/extensions/pkg/webhook"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// validator adapts a typed function to the extension library. On creation, old is nil.
type validator[T client.Object] struct {
	validate func(ctx context.Context, object, old T) error
}

func (v *validator[T]) Validate(ctx context.Context, object, old client.Object) error {
	if object.GetDeletionTimestamp() != nil {
		return nil // its finalizers must be able to go
	}
	typedOld, _ := old.(T)
	return v.validate(ctx, object.(T), typedOld)
}

type validators map[extensionswebhook.Validator][]extensionswebhook.Type

func add[T client.Object](to validators, kind T, validate func(ctx context.Context, object, old T) error) {
	to[&validator[T]{validate}] = []extensionswebhook.Type{{Obj: kind}}
}

// garden is what validation reads from.
type garden struct {
	// profiles is cached, as every Shoot needs one. live is not: it reads credentials, and what is seldom needed.
	profiles, live client.Reader
}

func gardenOf(mgr manager.Manager) garden {
	return garden{profiles: mgr.GetClient(), live: mgr.GetAPIReader()}
}

// selector picks the objects that Gardener has labelled as ours.
func selector(prefix string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{prefix + naming.Type: "true"}}
}

// Validator returns the webhook for Shoots, profiles and bindings.
func Validator(mgr manager.Manager) (*extensionswebhook.Webhook, error) {
	g, all := gardenOf(mgr), validators{}
	add(all, &gardencorev1beta1.Shoot{}, g.validateShoot)
	add(all, &gardencorev1beta1.CloudProfile{}, validateCloudProfile)
	add(all, &gardencorev1beta1.NamespacedCloudProfile{}, g.validateNamespacedCloudProfile)
	add(all, &gardencorev1beta1.SecretBinding{}, g.validateSecretBinding) //nolint:staticcheck // still served
	add(all, &securityv1alpha1.CredentialsBinding{}, g.validateCredentialsBinding)
	add(all, &securityv1alpha1.WorkloadIdentity{}, validateCredentials(g, identityCredentials))
	webhook, err := extensionswebhook.New(mgr, extensionswebhook.Args{
		Name: "validator", Path: "/webhooks/validate", Target: extensionswebhook.TargetSeed,
		Validators: all, ObjectSelector: selector(v1beta1constants.LabelExtensionProviderTypePrefix),
	})
	if err != nil {
		return nil, err
	}
	webhook.Webhook.Handler = withWarnings(webhook.Webhook.Handler)
	return webhook, nil
}

// SecretsValidator returns the webhook for bound Secrets, which Gardener labels differently.
func SecretsValidator(mgr manager.Manager) (*extensionswebhook.Webhook, error) {
	g, all := gardenOf(mgr), validators{}
	add(all, &corev1.Secret{}, validateCredentials(g, secretCredentials))
	add(all, &gardencorev1beta1.InternalSecret{}, validateCredentials(g, internalSecretCredentials))
	return extensionswebhook.New(mgr, extensionswebhook.Args{
		Name: "secrets.validator", Path: "/webhooks/validate/secrets", Target: extensionswebhook.TargetSeed,
		Validators: all, ObjectSelector: selector(v1beta1constants.LabelShootProviderPrefix),
	})
}

// Mutator returns the webhook that defaults Shoots, and merges a NamespacedCloudProfile's provider config into its status.
func Mutator(mgr manager.Manager) (*extensionswebhook.Webhook, error) {
	return extensionswebhook.New(mgr, extensionswebhook.Args{
		Name: "mutator", Path: "/webhooks/mutate", Target: extensionswebhook.TargetSeed,
		Mutators: map[extensionswebhook.Mutator][]extensionswebhook.Type{
			shootMutator{gardenOf(mgr)}: {{Obj: &gardencorev1beta1.Shoot{}}},
			profileMerger{}:             {{Obj: &gardencorev1beta1.NamespacedCloudProfile{}, Subresource: new("status")}},
		},
		ObjectSelector: selector(v1beta1constants.LabelExtensionProviderTypePrefix),
	})
}
