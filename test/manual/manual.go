// Package manual lets a test run the commands of the docs as a person would.
package manual

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape"
)

// Desk is a person's empty folder, in which the command line, kubectl and the clusters' kubeconfigs are at hand.
type Desk struct {
	*testing.T
	Dir  string
	land *landscape.Landscape
}

// NewDesk returns one at which kubectl points at the provider cluster.
func NewDesk(t *testing.T, land *landscape.Landscape) Desk {
	d := Desk{t, t.TempDir(), land}
	require.NoError(t, errors.Join(os.Symlink(land.Provider.Kubeconfig, filepath.Join(d.Dir, "admin.kubeconfig")),
		os.Symlink(land.Garden.Kubeconfig, filepath.Join(d.Dir, "garden.kubeconfig"))))
	return d
}

// Try runs a shell script, and returns its output and exit code.
func (d Desk) Try(script string) (string, int) {
	shell := exec.CommandContext(d.Context(), "bash", "-e", "-o", "pipefail", "-c", script)
	var stderr strings.Builder
	shell.Dir, shell.Stderr, shell.Env = d.Dir, &stderr, []string{
		"HOME=" + d.Dir, "KUBECONFIG=admin.kubeconfig",
		"PATH=" + filepath.Dir(d.land.Program("gardener-kubevirt")) + ":" + d.land.Kubernetes("") + ":" + os.Getenv("PATH"),
	}
	output, err := shell.Output()
	require.NotNil(d, shell.ProcessState, err)
	if err != nil {
		output = append(output, stderr.String()...)
	}
	return string(output), shell.ProcessState.ExitCode()
}

// Run is Try for a script that must succeed.
func (d Desk) Run(script string) string {
	d.Helper()
	output, code := d.Try(script)
	require.Zero(d, code, "%s\n%s", script, output)
	return output
}

// Write saves objects as a manifest.
func (d Desk) Write(name string, objects ...any) {
	require.NoError(d, os.WriteFile(filepath.Join(d.Dir, name), []byte(fixture.YAML(d, objects...)), 0o600))
}

// Follow runs the commands in one section of a page for a team, which has a project of its own name.
func (d Desk) Follow(page, heading, team string) string {
	d.Helper()
	return d.Run(d.Commands(page, heading, team))
}

// Commands returns what Follow runs.
func (d Desk) Commands(page, heading, team string) string {
	blocks := CodeBlocks(d.T, d.land, page, heading)
	require.NotEmpty(d, blocks)
	return strings.NewReplacer("team-1", team, "garden-dev", "garden-"+team).Replace(strings.Join(blocks, ""))
}

// CodeBlocks returns the code blocks in one section of a page.
func CodeBlocks(t *testing.T, land *landscape.Landscape, page, heading string) (blocks []string) {
	text, err := os.ReadFile(filepath.Join(land.Root, page))
	require.NoError(t, err)
	_, section, found := strings.Cut(string(text), "\n## "+heading+"\n")
	require.True(t, found, heading)
	section, _, _ = strings.Cut(section, "\n## ")
	for _, match := range regexp.MustCompile("(?s)```[a-z]+\n(.*?) *```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}
