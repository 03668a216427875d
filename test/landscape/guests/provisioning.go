package guests

import (
	"context"
	"strings"

	osclibrary "github.com/gardener/gardener/extensions/pkg/controller/operatingsystemconfig"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ProvisioningScript returns user data that starts with the given commands. It is put together from the extension
// library's helpers, as Garden Linux's and Ubuntu's are.
func ProvisioningScript(
	ctx context.Context, seed client.Reader, config *extensionsv1alpha1.OperatingSystemConfig, commands string,
) ([]byte, error) {
	files, err := osclibrary.FilesToDiskScript(ctx, seed, config.Namespace, config.Spec.Files)
	lines := []string{
		"#!/bin/bash",
		commands,
		"containerd config default > /etc/containerd/config.toml",
		files,
		osclibrary.UnitsToDiskScript(config.Spec.Units),
		"systemctl daemon-reload",
		"systemctl restart containerd",
	}
	for _, unit := range config.Spec.Units {
		lines = append(lines, "systemctl enable --now --no-block "+unit.Name)
	}
	return []byte(osclibrary.WrapProvisionOSCIntoOneshotScript(strings.Join(lines, "\n"))), err
}
