package controller

import (
	"fmt"
	"os"

	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"

	configv1alpha1 "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/config/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
)

// ConfigFile is the flag --config-file, and what it points to.
type ConfigFile struct {
	configv1alpha1.ControllerConfiguration
	path string
}

// AddFlags adds the flag.
func (c *ConfigFile) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.path, "config-file", "", "Path of a ControllerConfiguration.")
}

// Complete reads the file, if there is one.
func (c *ConfigFile) Complete() error {
	if c.path == "" {
		return nil
	}
	data, err := os.ReadFile(c.path)
	if err == nil {
		data, err = yaml.YAMLToJSONStrict(data)
	}
	if err == nil {
		err = errorclass.Invalid(decode.Strict(data, &c.ControllerConfiguration, nil))
	}
	if err == nil && (c.APIVersion != configv1alpha1.APIVersion || c.Kind != "ControllerConfiguration") {
		err = fmt.Errorf("must have apiVersion %s and kind ControllerConfiguration", configv1alpha1.APIVersion)
	}
	if err != nil {
		return fmt.Errorf("--config-file %s: %w", c.path, err)
	}
	return nil
}
