package validation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// The feature gates that a cloud controller manager has in Kubernetes 1.34. Shoots have stored them, so they stay valid:
// the program passes over those that its own Kubernetes has since dropped or locked.
var (
	freeFeatureGates = sets.New(strings.Fields(`
		APIResponseCompression APIServerIdentity APIServingWithRoutine AggregatedDiscoveryRemoveBetaType AllAlpha AllBeta
		AllowParsingUserUIDFromCertAuth AllowUnsafeMalformedObjectDeletion CBORServingAndStorage CloudControllerManagerWebhook
		ComponentFlagz ComponentStatusz ConcurrentWatchObjectDecode ContextualLogging CoordinatedLeaderElection
		DetectCacheInconsistency KMSv1 ListFromCacheSnapshot LoggingAlphaOptions LoggingBetaOptions MutatingAdmissionPolicy
		OpenAPIEnums RemoteRequestHeaderUID SeparateCacheWatchRPC SizeBasedListCostEstimate StorageVersionAPI StorageVersionHash
		StructuredAuthenticationConfigurationEgressSelector TokenRequestServiceAccountUIDValidation
		UnauthenticatedHTTP2DOSMitigation WatchCacheInitializationPostStartHook WatchList`)...)
	featureGatesLockedOn = sets.New(strings.Fields(`
		APIServerTracing AnonymousAuthConfigurableEndpoints AuthorizeWithSelectors BtreeWatchCache ComponentSLIs
		ConsistentListFromCache ResilientWatchCacheInitialization RetryGenerateName StreamingCollectionEncodingToJSON
		StreamingCollectionEncodingToProtobuf StrictCostEnforcementForVAP StrictCostEnforcementForWebhooks
		StructuredAuthenticationConfiguration StructuredAuthorizationConfiguration`)...)
	featureGatesLockedOff = sets.New("WatchFromStorageWithoutResourceVersion")
)

// ControlPlane decodes and validates a shoot's ControlPlaneConfig. The config is never nil, and has none of the
// gates and volume types that the findings name, so a running shoot can go on with it.
func ControlPlane(raw *runtime.RawExtension, profile shootpkg.Profile) (*v1alpha1.ControlPlaneConfig, field.ErrorList) {
	path := field.NewPath("spec", "provider", "controlPlaneConfig")
	config, errs := decode.Config[v1alpha1.ControlPlaneConfig](raw, path)
	f := &findings{errs}

	gates := ptr.Deref(config.CloudControllerManager, v1alpha1.CloudControllerManagerConfig{}).FeatureGates
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		at := path.Child("cloudControllerManager", "featureGates").Key(name)
		before := len(f.list)
		if lockedOn := featureGatesLockedOn.Has(name); lockedOn || featureGatesLockedOff.Has(name) {
			f.invalidIf(gates[name] != lockedOn, at, gates[name], fmt.Sprintf("is locked to %t; remove it", lockedOn))
		} else {
			f.forbiddenIf(!freeFeatureGates.Has(name), at,
				"the cloud controller manager does not know this gate; remove it")
		}
		if len(f.list) > before {
			delete(gates, name)
		}
	}

	if config.Storage != nil {
		var usable []string
		for _, volumeType := range profile.PersistentVolumeTypes() {
			usable = append(usable, volumeType.Name)
		}
		oneOf(f, path.Child("storage", "defaultVolumeType"), config.Storage.DefaultVolumeType, usable...)
		if !slices.Contains(usable, config.Storage.DefaultVolumeType) {
			config.Storage.DefaultVolumeType = ""
		}
	}
	return config, f.list
}
