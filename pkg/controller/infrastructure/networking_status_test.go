package infrastructure

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestTheStatusHasBothFamiliesOnceTheShootHas(t *testing.T) {
	const v4, v6 = "10.244.0.0/16", "fd00:20::/64"
	for name, c := range map[string]struct {
		families, status string
		nodes            []string
	}{
		"before a migration": {"IPv4", "", []string{v4}},
		"dual-stack":         {"IPv4, IPv6", "", []string{v4, v6}},
		"IPv6 first":         {"IPv6, IPv4", "", []string{v6, v4}},
		"on the way back":    {"IPv4", "status: {networking: {nodes: [a, b]}}", []string{v4, v6}},
	} {
		given := fixture.Case{Spec: strings.Replace(fixture.DualStack, "IPv4, IPv6", c.families, 1), Networks: fixture.DualStackNodeNetwork}
		config := given.Resolved(t).Infrastructure
		status := networkingStatus(fixture.Patch(t, given.Shoot(t), c.status), config, shootnetworks.Networks(config, nil, fixture.Owner, fixture.Namespace))
		assert.Equal(t, c.nodes, status.Nodes, name)
		assert.Len(t, status.Pods, len(c.nodes), name)
		assert.Len(t, status.Services, len(c.nodes), name)
	}
}
