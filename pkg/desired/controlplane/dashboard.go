package controlplane

import (
	"encoding/json"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
)

// The parts of Plutono's dashboard format that are used here.
type (
	dashboard struct {
		UID           string    `json:"uid"`
		Title         string    `json:"title"`
		Tags          []string  `json:"tags"`
		SchemaVersion int       `json:"schemaVersion"`
		Time          timeRange `json:"time"`
		Panels        []panel   `json:"panels"`
	}
	timeRange struct {
		From string `json:"from"`
		To   string `json:"to"`
	}
	panel struct {
		ID         int      `json:"id"`
		Title      string   `json:"title"`
		Type       string   `json:"type"`
		Datasource string   `json:"datasource"`
		Position   position `json:"gridPos"`
		Targets    []query  `json:"targets"`
		Axes       []axis   `json:"yaxes"`
	}
	position struct {
		X int `json:"x"`
		Y int `json:"y"`
		W int `json:"w"`
		H int `json:"h"`
	}
	query struct {
		ID         string `json:"refId"`
		Expression string `json:"expr"`
		Legend     string `json:"legendFormat"`
	}
	axis struct {
		Unit string `json:"format"`
		Show bool   `json:"show"`
	}
)

var panels = []struct{ title, unit, expression, legend string }{
	{"Answers of the provider cluster", "reqps",
		`sum by (job, code) (rate(gardener_kubevirt_provider_requests_total[5m]))`, "{{job}} {{code}}"},
	{"Its latency, 99th percentile", "s",
		`histogram_quantile(0.99, sum by (method, le) (rate(gardener_kubevirt_provider_request_duration_seconds_bucket[5m])))`,
		"{{method}}"},
	{"From a new machine to its ready node, median", "s",
		`histogram_quantile(0.5, sum by (le) (increase(gardener_kubevirt_machine_creation_duration_seconds_bucket[1h])))`,
		"time"},
	{"Static addresses in use", "percentunit",
		`max by (network) (gardener_kubevirt_address_pool_used / gardener_kubevirt_address_pool_size)`, "{{network}}"},
	{"VMs that left a drained host, per hour", "short",
		`sum by (outcome) (increase(gardener_kubevirt_evacuations_total[1h]))`, "{{outcome}}"},
	{"VMs that a drain waits for", "short", `max(gardener_kubevirt_evacuations_pending)`, "VMs"},
	{"VMs on dead hosts", "short", `max by (host) (gardener_kubevirt_lost_vms)`, "{{host}}"},
	{
		"Until the credentials expire", "dtdurations",
		`min(gardener_kubevirt_credentials_expiry_timestamp_seconds) - time()`, "time",
	},
}

// dashboard returns the ConfigMap that the shoot's Plutono finds by its label.
func (c ControlPlane) dashboard() *corev1.ConfigMap {
	const width, height = 12, 8
	board := dashboard{
		UID: naming.ExtensionName, Title: "KubeVirt Provider", Tags: []string{"controlplane", "seed"}, SchemaVersion: 27,
		Time: timeRange{From: "now-6h", To: "now"},
	}
	for i, p := range panels {
		board.Panels = append(board.Panels, panel{
			ID: i + 1, Title: p.title, Type: "graph", Datasource: "prometheus",
			Position: position{X: i % 2 * width, Y: i / 2 * height, W: width, H: height},
			Targets:  []query{{ID: "A", Expression: p.expression, Legend: p.legend}},
			Axes:     []axis{{Unit: p.unit, Show: true}, {Unit: "short"}},
		})
	}
	content, err := json.Marshal(board)
	utilruntime.Must(err)
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Name: naming.ExtensionName + "-dashboards", Namespace: c.SeedNamespace,
			Labels: map[string]string{v1beta1constants.LabelPrefixMonitoringDashboard + shootPrometheus: "true"},
		},
		Data: map[string]string{naming.ExtensionName + "-dashboard.json": string(content)},
	}
}
