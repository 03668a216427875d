package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// credentialsKind reads one of the kinds of object that a binding can refer to.
type credentialsKind[T client.Object] struct {
	name string
	// content returns the part that concerns us, and parse what it says.
	content func(T) any
	parse   func(T) (credentials.Credentials, field.ErrorList)
}

var (
	secretCredentials = credentialsKind[*corev1.Secret]{
		"Secret",
		func(secret *corev1.Secret) any { return secret.Data[naming.KubeconfigKey] },
		func(secret *corev1.Secret) (credentials.Credentials, field.ErrorList) {
			return credentials.Parse(secret.Data)
		},
	}
	internalSecretCredentials = credentialsKind[*gardencorev1beta1.InternalSecret]{
		"InternalSecret",
		func(secret *gardencorev1beta1.InternalSecret) any { return secret.Data[naming.KubeconfigKey] },
		func(secret *gardencorev1beta1.InternalSecret) (credentials.Credentials, field.ErrorList) {
			return credentials.Parse(secret.Data)
		},
	}
	identityCredentials = credentialsKind[*securityv1alpha1.WorkloadIdentity]{
		"WorkloadIdentity",
		func(identity *securityv1alpha1.WorkloadIdentity) any {
			return identity.Spec.TargetSystem.ProviderConfig
		},
		func(identity *securityv1alpha1.WorkloadIdentity) (credentials.Credentials, field.ErrorList) {
			return credentials.ParseWorkloadIdentity(identity.Spec.TargetSystem.ProviderConfig,
				credentials.WorkloadIdentityPath())
		},
	}
)

// validateCredentials also refuses a change of namespace under a living shoot, and a server outside its region. Any other
// new server may be the same cluster, which only the seed can find out.
func validateCredentials[E any, T interface {
	*E
	client.Object
}](g garden, kind credentialsKind[T]) func(context.Context, T, T) error {
	return func(ctx context.Context, object, old T) error {
		if old != nil && equality.Semantic.DeepEqual(kind.content(object), kind.content(old)) {
			return nil
		}
		creds, errs := kind.parse(object)
		if old == nil || len(errs) > 0 {
			return errorclass.Invalid(errs)
		}
		before, oldErrs := kind.parse(old)
		if len(oldErrs) > 0 || before.Namespace == creds.Namespace && before.Server == creds.Server {
			return nil
		}
		living, err := g.livingShoots(ctx, kind.name, client.ObjectKeyFromObject(object))
		if err != nil || len(living) == 0 {
			return err
		}
		if before.Namespace != creds.Namespace {
			return fmt.Errorf("the provider namespace cannot change from %s to %s, "+
				"as shoots have their VMs there (%d of them); make new credentials for new shoots",
				before.Namespace, creds.Namespace, len(living))
		}
		return g.validateNewServer(ctx, living, before.Server, creds.Server)
	}
}

// validateNewServer refuses only a server that takes a shoot out of its region.
func (g garden) validateNewServer(ctx context.Context, shoots []*gardencorev1beta1.Shoot, old, server string) error {
	for _, shoot := range shoots {
		profile, err := g.profileOf(ctx, shoot)
		if err != nil {
			continue // a broken profile must not keep credentials from being repaired
		}
		if errs := validation.Server(shoot, profile, server); len(errs) > 0 && len(validation.Server(shoot, profile, old)) == 0 {
			return fmt.Errorf("the server cannot change, as a Shoot would then be refused: %w", errorclass.Invalid(errs))
		}
	}
	return nil
}

// needsItsNamespace is false for a shoot that has never come up, so that a wrong namespace can be corrected. It is also
// false wherever the seed may be asking for the earlier namespace, which admission must then not refuse.
func needsItsNamespace(shoot *gardencorev1beta1.Shoot) bool {
	return shootpkg.HasComeUp(shoot) && shoot.DeletionTimestamp == nil &&
		!v1beta1helper.HasErrorCode(shoot.Status.LastErrors, gardencorev1beta1.ErrorConfigurationProblem)
}

// livingShoots returns the shoots with these credentials that need their namespace.
//
//nolint:staticcheck // SecretBindings are still served
func (g garden) livingShoots(ctx context.Context, kind string, creds client.ObjectKey) (living []*gardencorev1beta1.Shoot, _ error) {
	var credentialsBindings securityv1alpha1.CredentialsBindingList
	var secretBindings gardencorev1beta1.SecretBindingList
	ours := client.MatchingLabels(selector(v1beta1constants.LabelExtensionProviderTypePrefix).MatchLabels)
	if err := errors.Join(g.live.List(ctx, &credentialsBindings, ours), g.live.List(ctx, &secretBindings, ours)); err != nil {
		return nil, err
	}
	// Both map a namespace to the names of its bindings that lead to the credentials.
	viaCredentialsBinding, viaSecretBinding := map[string][]string{}, map[string][]string{}
	note := func(via map[string][]string, binding metav1.ObjectMeta, reference corev1.ObjectReference) {
		if reference.Kind == kind && referenceKey(reference, binding) == creds {
			via[binding.Namespace] = append(via[binding.Namespace], binding.Name)
		}
	}
	for _, binding := range credentialsBindings.Items {
		note(viaCredentialsBinding, binding.ObjectMeta, binding.CredentialsRef)
	}
	for _, binding := range secretBindings.Items {
		note(viaSecretBinding, binding.ObjectMeta, secretReference(binding.SecretRef))
	}

	for namespace := range sets.KeySet(viaCredentialsBinding).Union(sets.KeySet(viaSecretBinding)) {
		var shoots gardencorev1beta1.ShootList
		if err := g.live.List(ctx, &shoots, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
		for _, shoot := range shoots.Items {
			if names := shootpkg.BindingOf(&shoot); needsItsNamespace(&shoot) &&
				(slices.Contains(viaCredentialsBinding[namespace], names.CredentialsBinding) ||
					slices.Contains(viaSecretBinding[namespace], names.SecretBinding)) {
				living = append(living, &shoot)
			}
		}
	}
	return living, nil
}
