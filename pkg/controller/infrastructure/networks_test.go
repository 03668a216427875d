package infrastructure

import (
	"encoding/json"
	"strings"
	"testing"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestOnlyTheShootsOwnEditChangesItsNetworks(t *testing.T) {
	offered := fixture.Case{ProfileConfig: fixture.OfferedNetwork, Networks: fixture.OfferedNodeNetwork, Pool: "maximum: 2"}
	edited := offered
	edited.ProfileConfig = strings.Replace(fixture.OfferedNetwork, "claimNamespace: ipam", "claimNamespace: other", 1)
	tenant := fixture.Case{Networks: fixture.NodeNetwork}
	for name, c := range map[string]struct {
		before, after fixture.Case
		changes       bool
	}{
		"the same":               {tenant, tenant, false},
		"a new network":          {fixture.Case{}, tenant, true},
		"a dropped network":      {tenant, fixture.Case{}, true},
		"another CNI config":     {tenant, fixture.Case{Networks: strings.Replace(fixture.NodeNetwork, `"bridge"`, `"bridge", "vlan": 7`, 1)}, true},
		"an edit of the profile": {offered, edited, false},
	} {
		infra := &extensionsv1alpha1.Infrastructure{}
		assert.False(t, networksChange(infra, c.after.Resolved(t).Networks), "%s, after a move to another seed", name)
		status, err := json.Marshal(v1alpha1.InfrastructureStatus{Networks: c.before.Resolved(t).Networks})
		require.NoError(t, err)
		infra.Status.ProviderStatus = &runtime.RawExtension{Raw: status}
		assert.Equal(t, c.changes, networksChange(infra, c.after.Resolved(t).Networks), name)
	}
}
