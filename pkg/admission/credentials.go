package admission

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/kubevirt"
)

// validateCredentials validates a Secret's or InternalSecret's data. On creation, old is nil.
func (g garden) validateCredentials(_ context.Context, _ client.Object, data map[string][]byte, old *map[string][]byte) error {
	if old != nil && maps.EqualFunc(data, *old, bytes.Equal) {
		return nil
	}
	_, errs := kubevirt.ParseCredentials(data)
	return kubevirt.Invalid(errs)
}

// A binding's reference is immutable, so bindings are checked when they are created or first name this provider.
//
//nolint:staticcheck // SecretBindings are still served
func (g garden) validateSecretBinding(ctx context.Context, binding, old *gardencorev1beta1.SecretBinding) error {
	if old != nil && v1beta1helper.SecretBindingHasType(old, kubevirt.Type) {
		return nil
	}
	return g.validateReference(ctx, field.NewPath("secretRef"),
		corev1.ObjectReference{Kind: "Secret", Namespace: cmp.Or(binding.SecretRef.Namespace, binding.Namespace), Name: binding.SecretRef.Name})
}

func (g garden) validateCredentialsBinding(ctx context.Context, binding, old *securityv1alpha1.CredentialsBinding) error {
	if old != nil {
		return nil
	}
	reference := binding.CredentialsRef
	reference.Namespace = cmp.Or(reference.Namespace, binding.Namespace)
	return g.validateReference(ctx, field.NewPath("credentialsRef"), reference)
}

func (g garden) validateReference(ctx context.Context, path *field.Path, reference corev1.ObjectReference) error {
	key := client.ObjectKey{Namespace: reference.Namespace, Name: reference.Name}
	var err error
	switch reference.Kind {
	case "Secret":
		secret := &corev1.Secret{}
		if err = g.secrets.Get(ctx, key, secret); err == nil {
			err = g.validateCredentials(ctx, secret, secret.Data, nil)
		}
	case "InternalSecret":
		secret := &gardencorev1beta1.InternalSecret{}
		if err = g.secrets.Get(ctx, key, secret); err == nil {
			err = g.validateCredentials(ctx, secret, secret.Data, nil)
		}
	default:
		return field.NotSupported(path.Child("kind"), reference.Kind, []string{"Secret", "InternalSecret"})
	}
	if err != nil {
		return fmt.Errorf("%s: %s %s: %w", path, reference.Kind, key, err)
	}
	return nil
}
