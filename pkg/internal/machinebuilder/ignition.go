package machinebuilder

import (
	"embed"
	"encoding/json"
	"net/url"
	"strings"

	kubevirtv1 "kubevirt.io/api/core/v1"
)

// bootDiskLabel is how the units in ignition/ find the disk that KubeVirt makes of the boot Secret.
const bootDiskLabel = "kubevirtboot"

//go:embed ignition
var ignitionUnits embed.FS

// The part of Ignition's configuration that we write.
type (
	ignitionConfig struct {
		Ignition struct {
			Version string `json:"version"`
		} `json:"ignition"`
		Storage struct {
			Files []ignitionFile `json:"files"`
			Links []ignitionLink `json:"links"`
		} `json:"storage"`
		Systemd struct {
			Units []ignitionUnit `json:"units"`
		} `json:"systemd"`
	}
	ignitionFile struct {
		Path      string `json:"path"`
		Mode      int    `json:"mode"`
		Overwrite bool   `json:"overwrite"`
		Contents  struct {
			Source string `json:"source"`
		} `json:"contents"`
	}
	ignitionLink struct {
		Path      string `json:"path"`
		Target    string `json:"target"`
		Overwrite bool   `json:"overwrite"`
	}
	ignitionUnit struct {
		Name     string `json:"name"`
		Contents string `json:"contents"`
	}
)

// ignitionAnnotations has KubeVirt pass a config to QEMU. Whoever may read the VM reads it, so it holds no secret.
func ignitionAnnotations(hostname string) map[string]string {
	var config ignitionConfig
	config.Ignition.Version = "3.2.0"
	file := ignitionFile{Path: "/etc/hostname", Mode: 0o644, Overwrite: true}
	file.Contents.Source = "data:," + url.PathEscape(hostname+"\n")
	config.Storage.Files = []ignitionFile{file}

	// None of these can fail: the files are compiled in, and the config is plain data.
	entries, _ := ignitionUnits.ReadDir("ignition")
	for _, entry := range entries {
		content, _ := ignitionUnits.ReadFile("ignition/" + entry.Name())
		config.Systemd.Units = append(config.Systemd.Units, ignitionUnit{Name: entry.Name(), Contents: string(content)})
		// Ignition's own way to enable a unit is a preset, which works only if systemd takes the boot for the first.
		if strings.HasSuffix(entry.Name(), ".service") {
			config.Storage.Links = append(config.Storage.Links, ignitionLink{
				Path:   "/etc/systemd/system/multi-user.target.wants/" + entry.Name(),
				Target: "/etc/systemd/system/" + entry.Name(), Overwrite: true,
			})
		}
	}
	text, _ := json.Marshal(config)
	return map[string]string{
		kubevirtv1.IgnitionAnnotation: string(text),
		// Since v1.6.4, KubeVirt loses the config when it defines a VM a second time to add ports for hot-plugging.
		// With all devices on the root bus, it adds none. The CSI driver's volumes are on SCSI, and need no port.
		kubevirtv1.PlacePCIDevicesOnRootComplex: "true",
	}
}
