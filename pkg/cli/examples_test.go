package cli_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheManualsNetworksAreValid(t *testing.T) {
	manual, err := os.ReadFile("../../docs/usage/networks.md")
	require.NoError(t, err)
	examples := example(t, "cloudprofile.yaml")
	for _, link := range regexp.MustCompile(`\| \[[\w.-]+\]\(\.\./\.\./example/([\w/.-]+)\)`).FindAllSubmatch(manual, -1) {
		examples += "---\n" + example(t, string(link[1]))
	}
	require.Equal(t, "No findings; objects validated: 9\n", run(examples, "validate", "-f", "-").stdout)

	situations, _, _ := strings.Cut(string(manual), "## The pod network")
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(situations, -1)
	require.Len(t, blocks, 8)
	for _, block := range blocks {
		require.Contains(t, strings.Join(strings.Fields(examples), " "), strings.Join(strings.Fields(block[1]), " "))
	}
}
