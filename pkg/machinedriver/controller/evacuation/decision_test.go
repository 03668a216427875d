package evacuation

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestDecide(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	instanceWith := func(status string) *kubevirtv1.VirtualMachineInstance {
		return fixture.Patch(t, &kubevirtv1.VirtualMachineInstance{},
			"metadata: {name: vm, uid: present}, status: {phase: Running, "+status+"}")
	}
	const migratable = `conditions: [{type: LiveMigratable, status: "True"}]`
	migrationWith := func(patch string) *kubevirtv1.VirtualMachineInstanceMigration {
		return fixture.Patch(t, desiredmachine.Migration(instanceWith(""), fixture.Owner, now.Add(time.Minute)), patch)
	}
	for name, c := range map[string]struct {
		status    string
		migration *kubevirtv1.VirtualMachineInstanceMigration
		action    Action
		reason    string
	}{
		"it can move": {migratable, nil, Migrate, "allows that"},
		"it cannot": {
			`conditions: [{type: LiveMigratable, status: "False", message: a GPU}]`, nil, Replace, "not migratable: a GPU",
		},
		"another's is under way": {migratable + ", migrationState: {sourceNode: a}", nil, Wait, "somebody else's"},
		"ours is under way":      {migratable, migrationWith(""), Wait, "under way"},
		"ours has failed":        {migratable, migrationWith("status: {phase: Failed}"), Replace, "has failed"},
		"ours is overdue":        {migratable, migrationWith("metadata: {annotations: null}"), Replace, "overrun"},
		"an earlier one":         {migratable, migrationWith("status: {phase: Succeeded}"), DeleteMigration, "earlier drain"},
		"an earlier instance's": {
			migratable, migrationWith("metadata: {ownerReferences: null}"), DeleteMigration, "earlier drain",
		},
	} {
		decision := Decide(Policy{}, instanceWith(c.status), c.migration, now)
		assert.Equal(t, c.action, decision.Action, name)
		assert.Contains(t, decision.Reason, c.reason, name)
	}
	assert.Equal(t, Replace, Decide(PolicyFor(v1alpha1.Replace, instanceWith(""), nil), instanceWith(migratable), nil, now).Action)
}

func TestAVMIsJudgedByItsOwnNetworks(t *testing.T) {
	static := []v1alpha1.NetworkStatus{{Name: "infra/static", AddressesMove: true}}
	leased := []v1alpha1.NetworkStatus{{Name: "infra/leased", GivesAddresses: true}}
	for name, c := range map[string]struct {
		says, joined string
		now          []v1alpha1.NetworkStatus
		migrates     bool
	}{
		"the offer has become leased":    {"true", "infra/static", leased, true},
		"the offer has become static":    {"false", "infra/leased", static, false},
		"its definition has been edited": {"false", "infra/static", static, false},
		"an older VM":                    {"", "infra/static", static, true},
		"an older VM on another network": {"", "infra/leased", static, false},
	} {
		instance := fixture.Patch(t, &kubevirtv1.VirtualMachineInstance{}, fmt.Sprintf(
			"metadata: {annotations: {%s: %q}}, spec: {networks: [{name: default, multus: {networkName: %s}}]}", naming.AnnotationAddressesMove, c.says, c.joined))
		assert.Equal(t, c.migrates, PolicyFor(v1alpha1.Auto, instance, c.now) == Policy{}, name)
	}
}

func TestEachRefusalHasItsOwnPatience(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	var errs refusal
	for _, step := range []struct {
		class   errorclass.Class
		seconds time.Duration
		givesUp bool
	}{
		{errorclass.Transient, 0, false}, {errorclass.Unauthorized, 65, false}, {errorclass.Transient, 70, false},
		{errorclass.Unauthorized, 200, false}, {errorclass.Unauthorized, 261, true},
		{errorclass.Transient, 1799, false}, {errorclass.Transient, 1801, true},
	} {
		assert.Equal(t, step.givesUp, errs.add(step.class, start.Add(step.seconds*time.Second)), step)
	}
}
