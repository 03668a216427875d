package validation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	kubevirtv1 "kubevirt.io/api/core/v1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// maxGracePeriodSeconds bounds how long a machine's deletion keeps one of machine-controller-manager's workers.
const maxGracePeriodSeconds = 3600

func (f *findings) vmSettings(settings *v1alpha1.VMSettings, path *field.Path) {
	if settings == nil || f.tooMany(path.Child("labels"), len(settings.Labels), MaxListEntries) {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(settings.Labels)) {
		f.syntax(path.Child("labels"), key, k8svalidation.IsQualifiedName)
		f.syntax(path.Child("labels").Key(key), settings.Labels[key], k8svalidation.IsValidLabelValue)
		domain, _, _ := strings.Cut(key, "/")
		f.forbiddenIf(naming.IsOurKey(key) ||
			strings.HasSuffix("."+domain, "."+kubevirtv1.AppLabel), path.Child("labels").Key(key),
			"belongs to this extension or to KubeVirt")
	}
	f.annotations(path.Child("annotations"), settings.Annotations)
	for _, key := range []string{
		kubevirtv1.AllowPodBridgeNetworkLiveMigrationAnnotation,
		kubevirtv1.IgnitionAnnotation, kubevirtv1.PlacePCIDevicesOnRootComplex,
	} {
		_, found := settings.Annotations[key]
		f.forbiddenIf(found, path.Child("annotations").Key(key), "is set by this extension, where it is needed")
	}
	f.optionalSyntax(path.Child("priorityClassName"), settings.PriorityClassName, k8svalidation.IsDNS1123Subdomain)
	grace := ptr.Deref(settings.TerminationGracePeriodSeconds, 0)
	f.invalidIf(grace < 0 || grace > maxGracePeriodSeconds, path.Child("terminationGracePeriodSeconds"), grace,
		fmt.Sprintf("must be between 0 and %d", maxGracePeriodSeconds))
}

func (f *findings) placement(pool *shootpkg.Pool, path *field.Path) {
	placement := pool.Placement()
	oneOf(f, path.Child("spread"), placement.Spread, v1alpha1.SpreadPreferred, v1alpha1.SpreadRequired)
	f.syntax(path.Child("topologyKey"), placement.TopologyKey, k8svalidation.IsQualifiedName)
	f.invalidIf(placement.TopologyKey == corev1.LabelTopologyZone || placement.TopologyKey == corev1.LabelTopologyRegion,
		path.Child("topologyKey"), placement.TopologyKey, "each VM has its zone already; list the zones in the pool's zones")
}

func (f *findings) nodeTemplate(template *extensionsv1alpha1.NodeTemplate, path *field.Path) {
	if template == nil {
		return
	}
	for _, list := range []struct {
		name    string
		amounts corev1.ResourceList
	}{{"capacity", template.Capacity}, {"virtualCapacity", template.VirtualCapacity}} {
		at := path.Child(list.name)
		if f.tooMany(at, len(list.amounts), MaxListEntries) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(list.amounts)) {
			amount := list.amounts[name]
			f.syntax(at, string(name), k8svalidation.IsQualifiedName)
			f.invalidIf(amount.Sign() < 0, at.Key(string(name)), amount.String(), "must not be negative")
		}
	}
}
