package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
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
	least := []string{
		"Namespace /no",
		"ValidatingAdmissionPolicy /gardener.no.limits", "ValidatingAdmissionPolicyBinding /gardener.no.limits",
		"ValidatingAdmissionPolicy /gardener.no.guard", "ValidatingAdmissionPolicyBinding /gardener.no.guard",
		"ServiceAccount no/gardener", "Role no/gardener", "RoleBinding no/gardener",
	}
	require.Equal(t, least, objects("", "no", "--grant=", "--quota="))
	require.ElementsMatch(t, append(least, "Namespace /ipam", "Role ipam/gardener.no.claims", "RoleBinding ipam/gardener.no.claims",
		"ValidatingAdmissionPolicy /gardener.no.claims.ipam", "ValidatingAdmissionPolicyBinding /gardener.no.claims.ipam",
		"ClusterRole /gardener.no.check", "ClusterRoleBinding /gardener.no.check", "ResourceQuota no/gardener"),
		objects(example(t, "cloudprofile.yaml"), "no", "--grant", "check", "-f", "-"))
	require.NotContains(t, objects("", "a"), "ClusterRole /gardener.a.check", "it shows other teams' pods")
	require.NotContains(t, objects("", "a"), "Role a/gardener-networks")
	require.Contains(t, run("", "tenant", "a").stderr, "pass its CloudProfile")
	require.Contains(t, run("", "tenant", "123").stdout, `namespace: "123"`)
}

func TestTenantQuota(t *testing.T) {
	profile := fixture.Case{
		ProfileSpec:   `machineTypes: [{name: standard, cpu: "4", gpu: "8", memory: 8Gi}]`,
		ProfileConfig: "machineTypes: [{name: standard, gpus: [{deviceName: nvidia.com/H100, count: 8}], hostDevices: [{deviceName: intel.com/qat}]}]",
	}.Profile(t)
	require.Contains(t, run(fixture.YAML(t, profile), "tenant", "a", "-f", "-", "--quota", "requests.memory=2Ti,pods=9").stdout, `
  hard:
    pods: "9"
    requests.cpu: "256"
    requests.hugepages-1Gi: 1Ti
    requests.hugepages-2Mi: 1Ti
    requests.intel.com/qat: "8"
    requests.memory: 2Ti
    requests.nvidia.com/H100: "16"
    requests.storage: 10Ti
    services.loadbalancers: "20"
    services.nodeports: "100"
`)
}

func TestTenantRefusesAListThatKubernetesCannotParse(t *testing.T) {
	profile := fixture.Case{ProfileConfig: "loadBalancers: {annotations: {a: " + strings.Repeat("x", 100_000) + "}}"}.Profile(t)
	printed := run(fixture.YAML(t, profile), "tenant", "a", "-f", "-")
	require.Contains(t, printed.stderr, "the policy's list loadBalancerAnnotations would have 100006 characters")
	require.Empty(t, printed.stdout)
}

func TestATeamGetsItsRegionsOffersAlone(t *testing.T) {
	profile := fixture.YAML(t, fixture.Case{ProfileConfig: `regions: [
		{name: north, networks: [{name: prod, definition: {namespace: infra, name: vlan-120}}]},
		{name: default, networks: [{name: prod, definition: {namespace: infra, name: vlan-220}}]}]`}.Profile(t))
	north := run(profile, "tenant", "a", "-f", "-", "--region", "north")
	require.Contains(t, north.stdout, "infra/vlan-120", north.stderr)
	require.NotContains(t, north.stdout, "vlan-220")
	require.Contains(t, run(profile, "tenant", "a", "-f", "-").stderr, "pass --region with one of: default, north")
	require.Contains(t, run(profile, "tenant", "a", "-f", "-", "--region", "west").stderr, `no profile has the region "west"`)
}
