package cli_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestTenant(t *testing.T) {
	objects := func(stdin string, args ...string) (found []string) {
		printed := run(stdin, append([]string{"tenant", "-o", "json"}, args...)...)
		var list metav1.PartialObjectMetadataList
		require.NoError(t, json.Unmarshal([]byte(printed.stdout), &list), printed.stderr)
		for _, object := range list.Items {
			found = append(found, object.Kind+" "+object.Namespace+"/"+object.Name)
		}
		return found
	}
	least := []string{"Namespace /no", "ServiceAccount no/gardener", "Role no/gardener", "RoleBinding no/gardener"}
	require.Equal(t, least, objects("", "no", "--grant=", "--quota="))
	require.ElementsMatch(t, append(least, "Namespace /ipam", "Role ipam/gardener-claims", "RoleBinding ipam/gardener-claims-no",
		"ClusterRole /gardener-check", "ClusterRoleBinding /gardener-check-no", "ResourceQuota no/gardener"),
		objects(example(t, "cloudprofile.yaml"), "no", "--grant", "check", "-f", "-"))
	require.NotContains(t, objects("", "a"), "ClusterRole /gardener-check", "it shows other teams' pods")
	require.Contains(t, run("", "tenant", "123").stdout, `namespace: "123"`)
}
