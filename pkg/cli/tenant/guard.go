package tenant

import (
	"encoding/json"
	"fmt"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/grants"
)

// guard keeps the claim namespaces from being deleted while the team has addresses there. Each team's manifests hold those
// namespaces, so `kubectl delete` of one team's would otherwise take the claims of all.
func guard(team string, claimNamespaces []string) []client.Object {
	name := grants.Prefix(team) + "guard"
	list, _ := json.Marshal(append([]string{}, claimNamespaces...)) // a JSON list of strings is one in CEL too
	return []client.Object{
		&admissionregistrationv1.ValidatingAdmissionPolicy{
			TypeMeta:   naming.TypeMeta(admissionregistrationv1.SchemeGroupVersion, "ValidatingAdmissionPolicy"),
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: admissionregistrationv1.ValidatingAdmissionPolicySpec{
				MatchConstraints: &admissionregistrationv1.MatchResources{ResourceRules: []admissionregistrationv1.NamedRuleWithOperations{{
					RuleWithOperations: admissionregistrationv1.RuleWithOperations{
						Operations: []admissionregistrationv1.OperationType{admissionregistrationv1.Delete},
						Rule:       admissionregistrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"namespaces"}},
					},
				}}},
				Validations: []admissionregistrationv1.Validation{{
					Expression: fmt.Sprintf("!(oldObject.metadata.name in %s)", list), Reason: new(metav1.StatusReasonForbidden),
					Message: "team " + team + " claims its addresses in this namespace; " +
						"take it out of the CloudProfile, and apply `gardener-kubevirt tenant sync` first",
				}},
			},
		},
		&admissionregistrationv1.ValidatingAdmissionPolicyBinding{
			TypeMeta:   naming.TypeMeta(admissionregistrationv1.SchemeGroupVersion, "ValidatingAdmissionPolicyBinding"),
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec: admissionregistrationv1.ValidatingAdmissionPolicyBindingSpec{
				PolicyName: name, ValidationActions: []admissionregistrationv1.ValidationAction{admissionregistrationv1.Deny},
			},
		},
	}
}
