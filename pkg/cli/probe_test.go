package cli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestProbeRefusesAWrongCall(t *testing.T) {
	for message, args := range map[string][]string{
		"must be an http or https URL": {"--url", "registry.example.com"},
		"must hold no credentials":     {"--url", "https://user:secret@example.com"},
		`no Shoot has a pool "absent"`: {"--pool", "main", "--pool", "absent"},
		"must be above zero":           {"--guest-timeout", "0"},
		"pass --kubeconfig":            nil,
	} {
		refused := run(manifests(t, fixture.Case{}), append([]string{"probe", "-f", "-"}, args...)...)
		assert.Equal(t, result{cli.ExitUsage, "", refused.stderr}, refused)
		assert.Contains(t, refused.stderr, message)
	}
}
