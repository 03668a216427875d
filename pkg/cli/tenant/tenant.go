// Package tenant sets a team up in the provider cluster, and looks after it until it is removed.
package tenant

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/migration"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// The optional grants that code refers to.
const (
	GrantNetworks = "networks"
	grantCheck    = "check"
)

var (
	// DefaultGrants are the parts of optional-grants.yaml with which a team cannot harm or watch another.
	DefaultGrants = []string{"migration", "shared", "volume-expansion"}
	// Grants names all its parts.
	Grants = append(slices.Clone(DefaultGrants), grantCheck, GrantNetworks)
)

// Profiles holds CloudProfiles by their names, and NamespacedCloudProfiles as namespace/name.
type Profiles map[string]shootpkg.Profile

// Tenant is one team's share of the provider cluster.
type Tenant struct {
	Namespace string
	Grants    []string
	Quota     corev1.ResourceList
	// Profiles say what its shoots may use, and in which other namespaces they claim addresses and clone images.
	Profiles Profiles
	// Regions are those of the profiles that the provider cluster serves.
	Regions []string
	// AlsoAllowed is what it may use beyond that.
	AlsoAllowed grants.Limits
	// Subjects, if set, get its rights in place of its service account.
	Subjects []rbacv1.Subject
}

// Limits returns all that the team may use.
func (t Tenant) Limits() grants.Limits {
	return grants.LimitsOfAll(t.offers(), t.Namespace).Union(t.AlsoAllowed)
}

// Objects returns the manifests of a tenant, in the order in which they can be applied: its limits come before its rights.
// Apart from the claim namespaces, which are guarded, no other team has any of them.
func (t Tenant) Objects() ([]client.Object, error) {
	claims, images := t.otherNamespaces()
	var objects []client.Object
	for _, name := range append([]string{t.Namespace}, claims...) {
		objects = append(objects, &corev1.Namespace{
			TypeMeta: naming.TypeMeta(corev1.SchemeGroupVersion, "Namespace"), ObjectMeta: metav1.ObjectMeta{Name: name},
		})
	}
	policy, binding, err := grants.Policy(t.Namespace, t.Limits())
	if err != nil {
		return nil, err
	}
	policy.Annotations = map[string]string{naming.AnnotationProfiles: strings.Join(slices.Sorted(maps.Keys(t.Profiles)), ",")}
	if len(t.Regions) > 0 {
		policy.Annotations[naming.AnnotationRegions] = strings.Join(t.Regions, " ")
	}
	objects = append(append(objects, policy, binding), guard(t.Namespace, claims)...)
	if len(t.Quota) > 0 {
		objects = append(objects, &corev1.ResourceQuota{
			TypeMeta:   naming.TypeMeta(corev1.SchemeGroupVersion, "ResourceQuota"),
			ObjectMeta: metav1.ObjectMeta{Name: grants.Account, Namespace: t.Namespace}, Spec: corev1.ResourceQuotaSpec{Hard: t.Quota},
		})
	}
	for _, object := range t.rights(claims) {
		objects = append(objects, t.withSubjects(object))
	}
	for _, namespace := range images {
		for _, object := range grants.Images.Objects("IMAGES", namespace, "NAMESPACE", t.Namespace) {
			objects = append(objects, object)
		}
	}
	return objects, nil
}

func (t Tenant) rights(claimNamespaces []string) []*unstructured.Unstructured {
	objects := grants.Role.Objects()
	for _, object := range objects {
		object.SetNamespace(t.Namespace)
	}
	for _, object := range grants.Optional.Objects("NAMESPACE", t.Namespace) {
		if slices.Contains(t.Grants, grantOf(object, t.Namespace)) {
			objects = append(objects, object)
		}
	}
	for _, namespace := range claimNamespaces {
		objects = append(objects, grants.Claims.Objects("CLAIMS", namespace, "NAMESPACE", t.Namespace)...)
	}
	return objects
}

// grantOf returns the team's grant that a role or binding is a part of, or nothing.
func grantOf(object metav1.Object, team string) string {
	for _, grant := range append([]string{"claims", "images"}, Grants...) {
		name := object.GetName()
		if object.GetNamespace() == team && name == grants.Account+"-"+grant && slices.Contains(Grants, grant) ||
			name == grants.Prefix(team)+grant || name == migration.BindingNameOfV020(grant, team) {
			return grant
		}
	}
	return ""
}

func (t Tenant) withSubjects(object *unstructured.Unstructured) *unstructured.Unstructured {
	if _, isBinding := object.Object["subjects"]; isBinding && t.Subjects != nil {
		binding, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&rbacv1.RoleBinding{Subjects: t.Subjects})
		utilruntime.Must(err)
		object.Object["subjects"] = binding["subjects"]
	}
	return object
}

func (t Tenant) otherNamespaces() (claims, images []string) {
	for _, profile := range t.offers() {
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
