// Package tenantbuilder builds what one team needs in the provider cluster, from the manifests in example/provider-cluster.
package tenantbuilder

import (
	"bytes"
	"slices"
	"strings"

	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	providerkubevirt "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/model"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/naming"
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
	Profiles []model.Profile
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
	for _, object := range t.read("role.yaml") {
		object.SetNamespace(t.Namespace)
		objects = append(objects, object)
	}
	for _, object := range t.read("optional-grants.yaml") {
		if slices.ContainsFunc(t.Grants, func(grant string) bool {
			return strings.HasPrefix(object.GetName(), "gardener-"+grant)
		}) {
			objects = append(objects, object)
		}
	}
	for _, other := range []struct {
		file, placeholder string
		namespaces        []string
	}{{"claims-grant.yaml", "CLAIMS", claims}, {"images-grant.yaml", "IMAGES", images}} {
		for _, namespace := range other.namespaces {
			for _, object := range t.read(other.file, other.placeholder, namespace) {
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

// read fills in a file's placeholders. It does so in JSON, where a name such as 123 or no stays a string.
// The files are embedded and the names are DNS labels, so nothing here can fail.
func (t Tenant) read(file string, placeholders ...string) (objects []*unstructured.Unstructured) {
	content, err := providerkubevirt.ProviderClusterManifests.ReadFile("example/provider-cluster/" + file)
	utilruntime.Must(err)
	fill := strings.NewReplacer(append(placeholders, "NAMESPACE", t.Namespace)...)
	for document := range bytes.SplitSeq(content, []byte("\n---\n")) {
		asJSON, err := yaml.YAMLToJSON(document)
		utilruntime.Must(err)
		if string(asJSON) != "null" { // a comment alone
			object := &unstructured.Unstructured{}
			utilruntime.Must(object.UnmarshalJSON([]byte(fill.Replace(string(asJSON)))))
			objects = append(objects, object)
		}
	}
	return objects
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
			Data: map[string][]byte{credentials.KubeconfigKey: kubeconfig},
		},
		&securityv1alpha1.CredentialsBinding{
			TypeMeta:   naming.TypeMeta(securityv1alpha1.SchemeGroupVersion, "CredentialsBinding"),
			ObjectMeta: metav1.ObjectMeta{Name: name}, Provider: securityv1alpha1.CredentialsBindingProvider{Type: naming.Type},
			CredentialsRef: corev1.ObjectReference{APIVersion: "v1", Kind: "Secret", Name: name},
		},
	}
}
