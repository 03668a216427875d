// Package tenant builds what one team needs in the provider cluster.
package tenant

import (
	"slices"
	"strings"

	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// Account is the service account in role.yaml.
const Account = "gardener"

// Grants names the parts of optional-grants.yaml.
var Grants = []string{"migration", "shared", "volume-expansion", "check"}

// Tenant is one team's share of the provider cluster.
type Tenant struct {
	Namespace string
	Grants    []string
	Quota     corev1.ResourceList
	// Profiles say in which other namespaces its shoots claim addresses and clone images.
	Profiles []shootpkg.Profile
}

// Objects returns the manifests of a tenant, in the order in which they can be applied.
func (t Tenant) Objects() []runtime.Object {
	claims, images := t.otherNamespaces()
	var objects []runtime.Object
	for _, name := range append([]string{t.Namespace}, claims...) {
		objects = append(objects, &corev1.Namespace{
			TypeMeta: naming.TypeMeta(corev1.SchemeGroupVersion, "Namespace"), ObjectMeta: metav1.ObjectMeta{Name: name},
		})
	}
	for _, object := range grants.Role.Objects() {
		object.SetNamespace(t.Namespace)
		objects = append(objects, object)
	}
	for _, object := range grants.Optional.Objects("NAMESPACE", t.Namespace) {
		if slices.ContainsFunc(t.Grants, func(grant string) bool {
			return strings.HasPrefix(object.GetName(), "gardener-"+grant)
		}) {
			objects = append(objects, object)
		}
	}
	for _, other := range []struct {
		file        grants.File
		placeholder string
		namespaces  []string
	}{{grants.Claims, "CLAIMS", claims}, {grants.Images, "IMAGES", images}} {
		for _, namespace := range other.namespaces {
			for _, object := range other.file.Objects(other.placeholder, namespace, "NAMESPACE", t.Namespace) {
				objects = append(objects, object)
			}
		}
	}
	if len(t.Quota) > 0 {
		objects = append(objects, &corev1.ResourceQuota{
			TypeMeta:   naming.TypeMeta(corev1.SchemeGroupVersion, "ResourceQuota"),
			ObjectMeta: metav1.ObjectMeta{Name: Account, Namespace: t.Namespace}, Spec: corev1.ResourceQuotaSpec{Hard: t.Quota},
		})
	}
	return objects
}

func (t Tenant) otherNamespaces() (claims, images []string) {
	for _, profile := range t.Profiles {
		for _, network := range profile.Config.Networks {
			claims = append(claims, network.ClaimNamespace)
		}
		for _, image := range profile.Config.MachineImages {
			for _, version := range image.Versions {
				for _, flavor := range profile.Flavors(image.Name, version.Version) {
					images = append(images, ptr.Deref(flavor.DataSource, v1alpha1.DataSourceReference{}).Namespace)
				}
			}
		}
	}
	return sets.List(sets.New(claims...).Delete("", t.Namespace)), sets.List(sets.New(images...).Delete("", t.Namespace))
}

// TokenAnchor returns an empty Secret for a token to be bound to. Deleting it revokes that token and no other.
func TokenAnchor(namespace string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, GenerateName: "gardener-token-", Labels: map[string]string{naming.LabelToken: "true"},
	}}
}

// Credentials returns what a project in the garden needs to use a kubeconfig. Gardener fills in the namespaces.
func Credentials(name string, kubeconfig []byte) []runtime.Object {
	return []runtime.Object{
		&corev1.Secret{
			TypeMeta: naming.TypeMeta(corev1.SchemeGroupVersion, "Secret"), ObjectMeta: metav1.ObjectMeta{Name: name},
			Data: map[string][]byte{naming.KubeconfigKey: kubeconfig},
		},
		&securityv1alpha1.CredentialsBinding{
			TypeMeta:   naming.TypeMeta(securityv1alpha1.SchemeGroupVersion, "CredentialsBinding"),
			ObjectMeta: metav1.ObjectMeta{Name: name}, Provider: securityv1alpha1.CredentialsBindingProvider{Type: naming.Type},
			CredentialsRef: corev1.ObjectReference{APIVersion: "v1", Kind: "Secret", Name: name},
		},
	}
}
