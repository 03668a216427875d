package validation

import (
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
)

// unsupportedFields holds the remedy for each of KubeVirt's fields that a WorkerConfig lacks, by the path that it would have.
var unsupportedFields = func() map[string]string {
	const remove, machineType = "remove it", "choose a machine type that has it, which the CloudProfile defines"
	remedies := map[string]string{}
	for prefix, settings := range map[string]reflect.Type{
		"": reflect.TypeFor[struct {
			kubevirtv1.VirtualMachineInstanceSpec
			kubevirtv1.DomainSpec
		}](),
		"devices.": reflect.TypeFor[kubevirtv1.Devices](),
	} {
		for _, setting := range reflect.VisibleFields(settings) {
			if name, _, _ := strings.Cut(setting.Tag.Get("json"), ","); name != "" {
				remedies[prefix+name] = remove
			}
		}
	}
	// KubeVirt has gained these since the version of its API that we build with.
	for _, path := range []string{
		"rebootPolicy", "memory.reservedOverhead", "launchSecurity.snp", "launchSecurity.tdx",
		"devices.disks.changedBlockTracking", "devices.disks.blockSize.custom.discardGranularity",
	} {
		remedies[path] = remove
	}
	for _, path := range []string{
		"resources", "nodeSelector", "tolerations", "priorityClassName", "terminationGracePeriodSeconds", "devices.gpus", "devices.hostDevices",
	} {
		remedies[path] = machineType
	}
	remedies["domain"] = "give cpu, memory and devices without it"
	remedies["firmware"] = "give bootloader without it"
	remedies["affinity"], remedies["topologySpreadConstraints"] = "use placement", "use placement"
	remedies["evictionStrategy"] = "use hostMaintenance"
	remedies["volumes"] = "use the pool's dataVolumes"
	remedies["devices.interfaces"] = "use networks, here or in the InfrastructureConfig"
	return remedies
}()

// explainKubeVirtFields rewords the findings that would call a field of KubeVirt misspelt.
func explainKubeVirtFields(errs field.ErrorList, config *field.Path) {
	for _, err := range errs {
		path := listIndex.ReplaceAllString(strings.TrimPrefix(err.Field, config.String()+"."), "")
		if remedy, isKubeVirts := unsupportedFields[path]; isKubeVirts && err.Detail == decode.UnknownField {
			err.Detail = "KubeVirt has this field, but a WorkerConfig does not support it; " + remedy
		}
	}
}
