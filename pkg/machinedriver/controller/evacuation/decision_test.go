package evacuation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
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
		"it can move": {migratable, nil, Migrate, "asks for that"},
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
		decision := Decide(v1alpha1.Migrate, instanceWith(c.status), c.migration, now)
		assert.Equal(t, c.action, decision.Action, name)
		assert.Contains(t, decision.Reason, c.reason, name)
	}
	assert.Equal(t, Replace, Decide(v1alpha1.Replace, instanceWith(migratable), nil, now).Action)
}
