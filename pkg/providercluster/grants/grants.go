// Package grants holds the RBAC rules and the admission policies of a team in the provider cluster. `make generate`
// copies them to example/provider-cluster, for those who apply them by hand.
package grants

import (
	"bytes"
	"embed"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"
)

//go:embed *.yaml
var files embed.FS

// File is a manifest with placeholders for namespaces.
type File string

// The manifests.
const (
	Role     File = "role.yaml"
	Optional File = "optional-grants.yaml"
	policy   File = "policy.yaml"
	// Claims has the placeholder CLAIMS, and Images has IMAGES.
	Claims File = "claims-grant.yaml"
	Images File = "images-grant.yaml"
)

// Account is the service account in role.yaml.
const Account = "gardener"

// Prefix starts the names of a team's objects outside its namespace. A namespace has no dot, so no other team's starts so.
func Prefix(team string) string {
	return Account + "." + team + "."
}

// Objects returns the file's objects, with each placeholder replaced by the DNS label that follows it. That is done in
// JSON, where a name such as 123 or no stays a string. The files are embedded, so nothing here can fail.
func (f File) Objects(placeholdersAndNames ...string) (objects []*unstructured.Unstructured) {
	content, err := files.ReadFile(string(f))
	utilruntime.Must(err)
	fill := strings.NewReplacer(placeholdersAndNames...)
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

// Rules returns the rules of the file's Roles.
func (f File) Rules() (rules []rbacv1.PolicyRule) {
	for _, object := range f.Objects() {
		var role rbacv1.Role
		utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &role))
		rules = append(rules, role.Rules...)
	}
	return rules
}
