package migration

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// ClaimFromV020 gives an address claim the label that keeps other teams from it, and reports whether that was missing.
func ClaimFromV020(claim metav1.Object, providerNamespace string) bool {
	present := claim.GetLabels()
	if present[naming.LabelAddress] == "" || present[naming.LabelProviderNamespace] != "" {
		return false
	}
	claim.SetLabels(labels.Merge(present, labels.Set{naming.LabelProviderNamespace: providerNamespace}))
	return true
}

// BindingNameOfV020 names the binding by which v0.2.0-dev gave a team a grant outside its namespace. Its role is shared by
// all teams.
func BindingNameOfV020(grant, team string) string {
	return "gardener-" + grant + "-" + team
}
