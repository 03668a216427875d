package controlplane

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"
)

// promtool runs that program in a folder with these files, given as objects.
func promtool(t *testing.T, files map[string]any, args ...string) {
	program, err := exec.LookPath("promtool")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("this needs Prometheus' promtool on the PATH")
	}
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = t.TempDir()
	for name, object := range files {
		content, err := yaml.Marshal(object)
		require.NoError(t, errors.Join(err, os.WriteFile(filepath.Join(command.Dir, name), content, 0o600)))
	}
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))
}

func ruleFile(rules []monitoringv1.Rule) monitoringv1.PrometheusRuleSpec {
	return monitoringv1.PrometheusRuleSpec{Groups: []monitoringv1.RuleGroup{{Name: "rules", Rules: rules}}}
}

func TestAlertsFireWhenTheyShould(t *testing.T) {
	scenes, err := os.ReadFile("testdata/alerts.yaml")
	require.NoError(t, err)
	for _, rule := range alerts() {
		require.Contains(t, string(scenes), `alertname="`+rule.Alert+`"`, "each alert needs a scene")
	}
	asJSON, err := yaml.YAMLToJSON(scenes)
	require.NoError(t, err)
	promtool(t, map[string]any{"rules.yaml": ruleFile(alerts()), "scenes.yaml": json.RawMessage(asJSON)},
		"test", "rules", "scenes.yaml")
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	var board dashboard
	for _, content := range (ControlPlane{}).dashboard().Data {
		require.NoError(t, json.Unmarshal([]byte(content), &board))
	}
	var rules []monitoringv1.Rule
	for _, shown := range board.Panels {
		rules = append(rules,
			monitoringv1.Rule{Record: fmt.Sprint("panel", shown.ID), Expr: intstr.FromString(shown.Targets[0].Expression)})
	}
	require.Len(t, rules, len(panels))
	promtool(t, map[string]any{"rules.yaml": ruleFile(rules)}, "check", "rules", "rules.yaml")
}
