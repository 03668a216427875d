package shoot

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/utils/ptr"
)

// Binding names what gives a Shoot its credentials. One of its fields is set.
type Binding struct{ CredentialsBinding, SecretBinding string }

// BindingOf returns the Shoot's.
func BindingOf(shoot *gardencorev1beta1.Shoot) Binding {
	//nolint:staticcheck // SecretBindings are still served
	return Binding{ptr.Deref(shoot.Spec.CredentialsBindingName, ""), ptr.Deref(shoot.Spec.SecretBindingName, "")}
}
