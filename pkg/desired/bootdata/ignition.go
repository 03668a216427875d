package bootdata

import (
	"embed"
	"encoding/json"
	"net/url"
	"strings"

	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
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
	config.addFile("/etc/hostname", 0o644, hostname+"\n")
	// Neither can fail: the files are compiled in.
	entries, _ := ignitionUnits.ReadDir("ignition")
	for _, entry := range entries {
		content, _ := ignitionUnits.ReadFile("ignition/" + entry.Name())
		config.addUnit(entry.Name(), string(content))
	}
	return map[string]string{
		kubevirtv1.IgnitionAnnotation: string(config.encode()),
		// Since v1.6.4, KubeVirt loses the config when it defines a VM a second time to add ports for hot-plugging.
		// With all devices on the root bus, it adds none. The CSI driver's volumes are on SCSI, and need no port.
		kubevirtv1.PlacePCIDevicesOnRootComplex: "true",
	}
}

// ScriptUserData returns user data that runs a script, for an image that reads the given format.
func ScriptUserData(format v1alpha1.UserDataFormat, script string) []byte {
	if format != v1alpha1.Ignition {
		return []byte(script)
	}
	const path = "/var/lib/kubevirt/user-data"
	var config ignitionConfig
	config.addFile(path, 0o700, script)
	config.addUnit("kubevirt-user-data.service", "[Unit]\nAfter=network.target\n\n[Service]\nExecStart="+path+"\n")
	return config.encode()
}

func (c *ignitionConfig) addFile(path string, mode int, content string) {
	file := ignitionFile{Path: path, Mode: mode, Overwrite: true}
	file.Contents.Source = "data:," + url.PathEscape(content)
	c.Storage.Files = append(c.Storage.Files, file)
}

func (c *ignitionConfig) addUnit(name, content string) {
	c.Systemd.Units = append(c.Systemd.Units, ignitionUnit{Name: name, Contents: content})
	// Ignition's own way to enable a unit is a preset, which works only if systemd takes the boot for the first.
	if strings.HasSuffix(name, ".service") {
		c.Storage.Links = append(c.Storage.Links, ignitionLink{
			Path: "/etc/systemd/system/multi-user.target.wants/" + name, Target: "/etc/systemd/system/" + name, Overwrite: true,
		})
	}
}

func (c *ignitionConfig) encode() []byte {
	c.Ignition.Version = "3.2.0"
	text, _ := json.Marshal(c) // it is plain data
	return text
}
