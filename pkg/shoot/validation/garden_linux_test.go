package validation_test

import (
	"strings"
	"testing"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/test/fixture"
)

func TestGardenLinuxThatProbablyDoesNotBootGetsAWarning(t *testing.T) {
	url := func(flavour string) string {
		return `sourceURL: "https://images.example.com/` + flavour + `-amd64-2150.0.0.raw"`
	}
	const efi, plainEFI = "bootloader: {efi: {}}", "bootloader: {efi: {secureBoot: false}}"
	for name, c := range map[string]struct{ source, worker, warning string }{
		"BIOS":                     {url("kvm-gardener_prod"), "", ""},
		"EFI":                      {url("kvm-gardener_prod"), plainEFI, ""},
		"secure boot by default":   {url("kvm-gardener_prod"), efi, "bootloader.efi"},
		"secure boot":              {url("kvm-gardener_prod"), "bootloader: {efi: {secureBoot: true}}", "bootloader.efi"},
		"USI":                      {url("kvm-gardener_prod_usi"), plainEFI, "machine.image"},
		"trusted boot":             {url("kvm-gardener_prod_tpm2_trustedboot"), efi, "machine.image"},
		"USI as a DataSource":      {"dataSource: {name: kvm-gardener-prod-usi}", plainEFI, "machine.image"},
		"OpenStack's USI":          {url("openstack-gardener_prod_usi"), plainEFI, ""},
		"OpenStack's USI and BIOS": {url("openstack-gardener_prod_usi"), "", "bootloader:"},
	} {
		t.Run(name, func(t *testing.T) {
			requireFindings(t, strings.Fields(c.warning), fixture.Case{
				ProfileSpec:   "machineImages: [{name: gardenlinux, versions: [{version: 2150.0.0}]}]",
				ProfileConfig: "machineImages: [{name: gardenlinux, versions: [{version: 2150.0.0, " + c.source + "}]}]",
				Pool:          "machine: {image: {name: gardenlinux, version: 2150.0.0}}", Worker: c.worker,
			}.Resolved(t).Warnings)
		})
	}
	requireFindings(t, nil, fixture.Case{Worker: efi}.Resolved(t).Warnings)
}
