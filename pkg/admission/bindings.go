package admission

import (
	"cmp"
	"context"
	"fmt"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// A binding's reference is immutable, so bindings are checked when they are created or first name this provider.
//
//nolint:staticcheck // SecretBindings are still served
func (g garden) validateSecretBinding(ctx context.Context, binding, old *gardencorev1beta1.SecretBinding) error {
	if old != nil && v1beta1helper.SecretBindingHasType(old, naming.Type) {
		return nil
	}
	_, err := g.readReference(ctx, field.NewPath("secretRef"), secretReference(binding.SecretRef), binding.ObjectMeta)
	return err
}

func (g garden) validateCredentialsBinding(ctx context.Context, binding, old *securityv1alpha1.CredentialsBinding) error {
	if old != nil {
		return nil
	}
	_, err := g.readReference(ctx, field.NewPath("credentialsRef"), binding.CredentialsRef, binding.ObjectMeta)
	return err
}

//nolint:staticcheck // SecretBindings are still served
func (g garden) credentialsOf(ctx context.Context, shoot *gardencorev1beta1.Shoot) (credentials.Credentials, error) {
	names := shootpkg.BindingOf(shoot)
	if names.CredentialsBinding != "" {
		binding := &securityv1alpha1.CredentialsBinding{}
		if err := g.live.Get(ctx, client.ObjectKey{Namespace: shoot.Namespace, Name: names.CredentialsBinding}, binding); err != nil {
			return credentials.Credentials{}, err
		}
		return g.readReference(ctx, field.NewPath("credentialsRef"), binding.CredentialsRef, binding.ObjectMeta)
	}
	binding := &gardencorev1beta1.SecretBinding{}
	if err := g.live.Get(ctx, client.ObjectKey{Namespace: shoot.Namespace, Name: names.SecretBinding}, binding); err != nil {
		return credentials.Credentials{}, err
	}
	return g.readReference(ctx, field.NewPath("secretRef"), secretReference(binding.SecretRef), binding.ObjectMeta)
}

func secretReference(secret corev1.SecretReference) corev1.ObjectReference {
	return corev1.ObjectReference{Kind: secretCredentials.name, Namespace: secret.Namespace, Name: secret.Name}
}

func referenceKey(reference corev1.ObjectReference, binding metav1.ObjectMeta) client.ObjectKey {
	return client.ObjectKey{Namespace: cmp.Or(reference.Namespace, binding.Namespace), Name: reference.Name}
}

func (g garden) readReference(
	ctx context.Context, path *field.Path, reference corev1.ObjectReference, binding metav1.ObjectMeta,
) (creds credentials.Credentials, err error) {
	key := referenceKey(reference, binding)
	switch reference.Kind {
	case secretCredentials.name:
		creds, err = secretCredentials.read(ctx, g.live, key, &corev1.Secret{})
	case internalSecretCredentials.name:
		creds, err = internalSecretCredentials.read(ctx, g.live, key, &gardencorev1beta1.InternalSecret{})
	case identityCredentials.name:
		creds, err = identityCredentials.read(ctx, g.live, key, &securityv1alpha1.WorkloadIdentity{})
	default:
		return creds, field.NotSupported(path.Child("kind"), reference.Kind,
			[]string{secretCredentials.name, internalSecretCredentials.name, identityCredentials.name})
	}
	if err != nil {
		return creds, fmt.Errorf("%s: %s %s: %w", path, reference.Kind, key, err)
	}
	return creds, nil
}

func (k credentialsKind[T]) read(ctx context.Context, reader client.Reader, key client.ObjectKey, into T) (credentials.Credentials, error) {
	if err := reader.Get(ctx, key, into); err != nil {
		return credentials.Credentials{}, err
	}
	creds, errs := k.parse(into)
	return creds, errorclass.Invalid(errs)
}
