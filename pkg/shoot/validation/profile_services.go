package validation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	k8svalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// maxVolumeTypes bounds the volume types of a provider config, as each is looked up for every pool.
const maxVolumeTypes = 200

// volumeTypes validates what a config adds to the volume types of whole.
func (f *findings) volumeTypes(extensions []v1alpha1.VolumeType, whole shootpkg.Profile, parent *field.Path) {
	path, seen := parent.Child("volumeTypes"), sets.New[string]()
	if f.tooMany(path, len(extensions), maxVolumeTypes) {
		return
	}
	bound := whole.BoundClasses()
	for i, extension := range extensions {
		at := path.Index(i)
		f.unique(seen, at.Child("name"), extension.Name)
		oneOf(f, at.Child("reclaimPolicy"), extension.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete, corev1.PersistentVolumeReclaimRetain)
		class, found := whole.StorageClass(extension.Name)
		f.invalidIf(!found, at.Child("name"), extension.Name, "is not in spec.volumeTypes")
		oneOf(f, at.Child("scope"), extension.Scope,
			v1alpha1.VolumeScopeCluster, v1alpha1.VolumeScopeZone, v1alpha1.VolumeScopeHost)
		if scope, isBound := bound[class]; isBound && extension.Scope != "" {
			f.invalidIf(extension.Scope != scope, at.Child("scope"), extension.Scope,
				fmt.Sprintf("another volume type gives the class %s the scope %s", class, scope))
		}
		f.optionalSyntax(at.Child("class"), extension.Class, k8svalidation.IsDNS1123Subdomain)
		f.optionalSyntax(at.Child("snapshotClass"), extension.SnapshotClass, k8svalidation.IsDNS1123Subdomain)
		f.forbiddenIf(extension.SnapshotClass != "" && !ptr.Deref(extension.PersistentVolumes, true), at.Child("snapshotClass"),
			"has no effect with persistentVolumes: false")
		f.forbiddenIf((extension.ReclaimPolicy != "" || extension.AllowVolumeExpansion != nil) &&
			!ptr.Deref(extension.PersistentVolumes, true), at.Child("persistentVolumes"),
			"leaves no StorageClass for reclaimPolicy and allowVolumeExpansion; remove those")
	}
}

func (f *findings) noClasses(extensions []v1alpha1.VolumeType, parent *field.Path, detail string) {
	for i, extension := range extensions {
		f.forbiddenIf(extension.Class != "", parent.Child("volumeTypes").Index(i).Child("class"), detail)
	}
}

func (f *findings) loadBalancers(settings *v1alpha1.LoadBalancers, path *field.Path) {
	if settings == nil {
		return
	}
	f.optionalSyntax(path.Child("className"), settings.ClassName, k8svalidation.IsQualifiedName)
	f.annotations(path.Child("annotations"), settings.Annotations)
	f.cidrs(path.Child("allowedAddresses"), settings.AllowedAddresses)
	oneOf(f, path.Child("externalTrafficPolicy"), settings.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	if f.tooMany(path.Child("allowedAnnotations"), len(settings.AllowedAnnotations), MaxListEntries) {
		return
	}
	for i, pattern := range settings.AllowedAnnotations {
		key := pattern
		if start, isPrefix := strings.CutSuffix(pattern, "*"); isPrefix {
			key = start + "x"
		}
		f.invalidIf(len(k8svalidation.IsQualifiedName(strings.ToLower(key))) > 0, path.Child("allowedAnnotations").Index(i),
			pattern, "must be an annotation's key, or the start of one followed by *, such as metallb.io/*")
	}
}

// annotations validates an operator's annotations for objects in the provider cluster.
func (f *findings) annotations(path *field.Path, annotations map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		f.syntax(path, strings.ToLower(key), k8svalidation.IsQualifiedName)
		f.forbiddenIf(naming.IsOurKey(key), path.Key(key), "is set by this extension")
	}
	if err := apivalidation.ValidateAnnotationsSize(annotations); err != nil {
		f.add(field.TooLong(path, "", apivalidation.TotalAnnotationSizeLimitB))
	}
}

// ClassNotOffered is the detail of a finding that a stored NamespacedCloudProfile may well have.
const ClassNotOffered = "is no storage class of the parent's usable types; use one of those, or have the operator offer it there"

// onlyOfferedClasses keeps a project to its parent's storage classes, as Gardener lets any member add types.
func (f *findings) onlyOfferedClasses(own gardencorev1beta1.NamespacedCloudProfileSpec, parent shootpkg.Profile) {
	offered := sets.New[string]()
	for _, volumeType := range parent.UsableVolumeTypes() {
		offered.Insert(volumeType.Class)
	}
	for _, machineType := range parent.Spec.MachineTypes {
		if machineType.Storage != nil && ptr.Deref(machineType.Usable, true) {
			offered.Insert(machineType.Storage.Class)
		}
	}
	for i, volumeType := range own.VolumeTypes {
		f.invalidIf(!offered.Has(volumeType.Class), field.NewPath("spec", "volumeTypes").Index(i).Child("class"), volumeType.Class, ClassNotOffered)
	}
	for i, machineType := range own.MachineTypes {
		if storage := machineType.Storage; storage != nil {
			f.invalidIf(!offered.Has(storage.Class), field.NewPath("spec", "machineTypes").Index(i).Child("storage", "class"), storage.Class, ClassNotOffered)
		}
	}
}
