package cloudconfig

import (
	"errors"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientfeatures "k8s.io/client-go/features"
	"k8s.io/component-base/featuregate"
	logsapi "k8s.io/component-base/logs/api/v1"
)

// FeatureGates are those that the cloud controller has: client-go's and the logger's.
type FeatureGates struct {
	featuregate.MutableVersionedFeatureGate
}

// NewFeatureGates returns the gates with their defaults.
func NewFeatureGates() FeatureGates {
	gates := FeatureGates{featuregate.NewFeatureGate()}
	// Adding fails only for a name that is there already.
	utilruntime.Must(errors.Join(logsapi.AddFeatureGates(gates),
		clientfeatures.AddFeaturesToExistingFeatureGates(clientGates(gates))))
	return gates
}

// Accepts returns why a setting would have no effect, or nil.
func (g FeatureGates) Accepts(name string, enabled bool) error {
	return g.DeepCopy().SetFromMap(map[string]bool{name: enabled})
}

// ForClients returns the gates in the form that client-go asks.
func (g FeatureGates) ForClients() clientfeatures.Gates {
	return clientGates(g)
}

// clientGates translates between the two libraries' types.
type clientGates FeatureGates

func (g clientGates) Enabled(name clientfeatures.Feature) bool {
	return g.MutableVersionedFeatureGate.Enabled(featuregate.Feature(name))
}

func (g clientGates) Add(features map[clientfeatures.Feature]clientfeatures.FeatureSpec) error {
	specs := map[featuregate.Feature]featuregate.FeatureSpec{}
	for name, feature := range features {
		spec := featuregate.FeatureSpec{Default: feature.Default, LockToDefault: feature.LockToDefault}
		switch feature.PreRelease {
		case clientfeatures.Alpha:
			spec.PreRelease = featuregate.Alpha
		case clientfeatures.Beta:
			spec.PreRelease = featuregate.Beta
		}
		specs[featuregate.Feature(name)] = spec
	}
	return g.MutableVersionedFeatureGate.Add(specs)
}
