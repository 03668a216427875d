package gardener

import (
	"bytes"
	"embed"
	"encoding/json"
	"text/template"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/guests"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/local"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/neighbours"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/landscape/seedcluster"
)

//go:embed configs
var configs embed.FS

// settings fill in the files in configs.
type settings struct {
	GardenKubeconfig string
	Cluster          *seedcluster.Cluster
	WebhookPort      int
}

func render(runner *local.Runner, file string, values settings) ([]byte, error) {
	parsed, err := template.New(file+".yaml").Funcs(template.FuncMap{
		"freePort": runner.FreePort,
		"quote": func(value any) (string, error) {
			quoted, err := json.Marshal(value)
			return string(quoted), err
		},
		"domain":            func() string { return guests.Domain },
		"standIn":           func() string { return neighbours.Type },
		"backupType":        func() string { return neighbours.BackupType },
		"zone":              func() string { return seedcluster.Zone },
		"kubernetesVersion": func() string { return local.KubernetesVersion },
	}).ParseFS(configs, "configs/"+file+".yaml")
	if err != nil {
		return nil, err
	}
	var rendered bytes.Buffer
	err = parsed.Execute(&rendered, values)
	return rendered.Bytes(), err
}

// writeConfig returns the path of the rendered file.
func writeConfig(runner *local.Runner, name, file string, values settings) (string, error) {
	rendered, err := render(runner, file, values)
	if err != nil {
		return "", err
	}
	return runner.WriteFile(name+".yaml", rendered)
}
