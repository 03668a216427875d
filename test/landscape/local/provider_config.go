package local

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/runtime"
)

// ProviderConfig returns as much of a provider config as can be read. Its faults are for the product to report.
func ProviderConfig[T any](raw *runtime.RawExtension) *T {
	config := new(T)
	if raw != nil {
		_ = json.Unmarshal(raw.Raw, config)
	}
	return config
}
