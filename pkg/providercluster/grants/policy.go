package grants

import (
	"encoding/json"
	"fmt"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
)

// maxExpression is the most characters that the API server's CEL parser takes.
const maxExpression = 100_000

// PolicyName names a team's policy and its binding.
func PolicyName(team string) string {
	return Prefix(team) + "limits"
}

// Policy returns policy.yaml for a team. The limits go in as JSON lists of strings, which mean the same in CEL.
func Policy(team string, limits Limits) (*admissionregistrationv1.ValidatingAdmissionPolicy, *unstructured.Unstructured, error) {
	objects, filled := policy.Objects("NAMESPACE", team), &admissionregistrationv1.ValidatingAdmissionPolicy{}
	utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(objects[0].Object, filled))
	lists := map[List][]string{}
	for entry := range limits {
		lists[entry.List] = append(lists[entry.List], entry.Value)
	}
	for i, variable := range filled.Spec.Variables {
		if _, isList := listIn(variable); !isList {
			continue
		}
		text, _ := json.Marshal(sets.List(sets.New(lists[List(variable.Name)]...))) // strings always encode
		if len(text) > maxExpression {
			return nil, nil, fmt.Errorf("the policy's list %s would have %d characters, and Kubernetes takes %d; offer this team less",
				variable.Name, len(text), maxExpression)
		}
		filled.Spec.Variables[i].Expression = string(text)
	}
	return filled, objects[1], nil
}

// LimitsIn reads the lists of a team's policy.
func LimitsIn(policy *admissionregistrationv1.ValidatingAdmissionPolicy) Limits {
	limits := Limits{}
	for _, variable := range policy.Spec.Variables {
		values, _ := listIn(variable)
		for _, value := range values {
			limits.Insert(Entry{List(variable.Name), value})
		}
	}
	return limits
}

func listIn(variable admissionregistrationv1.Variable) (values []string, isList bool) {
	isList = json.Unmarshal([]byte(variable.Expression), &values) == nil
	return values, isList
}
