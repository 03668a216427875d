package cli

import (
	"cmp"
	"maps"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

func (in *input) readBinding(object *manifest.Object) {
	// The two kinds of binding differ only in the name of their reference.
	binding, _ := decodeObject[struct {
		Provider       securityv1alpha1.CredentialsBindingProvider `json:"provider"`
		SecretRef      corev1.ObjectReference                      `json:"secretRef"`
		CredentialsRef corev1.ObjectReference                      `json:"credentialsRef"`
	}](object)
	reference := cmp.Or(binding.CredentialsRef, binding.SecretRef)
	target := identity(cmp.Or(reference.Kind, "Secret"), cmp.Or(reference.Namespace, object.Namespace), reference.Name)
	if !isOurs(binding.Provider.Type) {
		in.otherSecrets.Insert(target)
		return
	}
	in.bindings[identity(object.Kind, object.Namespace, object.Name)], in.credentials[target] = target, credentials.Credentials{}
}

// secretUses are the places at which a Shoot names Secrets that may hold a kubeconfig for something else.
type secretUses struct {
	Resources  []gardencorev1beta1.NamedResourceReference
	Kubernetes struct {
		KubeAPIServer struct {
			AdmissionPlugins        []struct{ KubeconfigSecretName string }
			StructuredAuthorization gardencorev1beta1.StructuredAuthorization
		}
	}
}

func (u secretUses) names() (names []string) {
	for _, resource := range u.Resources {
		if resource.ResourceRef.Kind == "Secret" {
			names = append(names, resource.ResourceRef.Name)
		}
	}
	for _, plugin := range u.Kubernetes.KubeAPIServer.AdmissionPlugins {
		names = append(names, plugin.KubeconfigSecretName)
	}
	for _, authorizer := range u.Kubernetes.KubeAPIServer.StructuredAuthorization.Kubeconfigs {
		names = append(names, authorizer.SecretName)
	}
	return names
}

// readSecret takes a Secret for credentials as the garden does: by a binding, or by the label that a binding leaves.
// Manifests without bindings cannot tell, so there any kubeconfig counts that has no other known use.
func (in *input) readSecret(object *manifest.Object) {
	secret, errs := decodeObject[corev1.Secret](object)
	id := identity(object.Kind, object.Namespace, object.Name)
	kubeconfig, hasKubeconfig := secret.Data[naming.KubeconfigKey]
	key := "data"
	if text, found := secret.StringData[naming.KubeconfigKey]; found {
		kubeconfig, hasKubeconfig, key = []byte(text), true, "stringData"
	}
	_, isBound := in.credentials[id]
	isBound = isBound || secret.Labels[v1beta1constants.LabelShootProviderPrefix+naming.Type] == "true"
	if !isBound && (!hasKubeconfig || len(in.bindings) > 0 || in.otherSecrets.Has(id)) {
		return
	}
	creds, credentialsErrs := credentials.ParseKubeconfig(kubeconfig, field.NewPath(key, naming.KubeconfigKey))
	in.credentials[id] = creds
	in.record(object, errs, credentialsErrs)
}

func (in *input) readWorkloadIdentity(object *manifest.Object) {
	workloadIdentity, errs := decodeObject[securityv1alpha1.WorkloadIdentity](object)
	if target := workloadIdentity.Spec.TargetSystem; isOurs(target.Type) {
		creds, configErrs := credentials.ParseWorkloadIdentity(target.ProviderConfig, credentials.WorkloadIdentityPath())
		in.credentials[identity(object.Kind, object.Namespace, object.Name)] = creds
		in.record(object, errs, configErrs)
	}
}

func (in *input) credentialsOf(stored *gardencorev1beta1.Shoot) credentials.Credentials {
	binding := identity("SecretBinding", stored.Namespace,
		ptr.Deref(stored.Spec.SecretBindingName, "")) //nolint:staticcheck // still served
	if name := stored.Spec.CredentialsBindingName; name != nil {
		binding = identity("CredentialsBinding", stored.Namespace, *name)
	}
	if target, bound := in.bindings[binding]; bound {
		return in.credentials[target]
	}
	if len(in.credentials) == 1 && len(in.bindings) == 0 {
		return slices.Collect(maps.Values(in.credentials))[0]
	}
	return credentials.Credentials{}
}
