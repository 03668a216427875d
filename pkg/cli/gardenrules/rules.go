// Package gardenrules applies gardener-apiserver's own validation to manifests, without a garden. It leaves out the rules
// that need other objects than the profile, such as seeds, bindings and quotas.
package gardenrules

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/gardener/gardener/pkg/api"
	corevalidation "github.com/gardener/gardener/pkg/api/core/validation"
	"github.com/gardener/gardener/pkg/apis/core"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	apiserverfeatures "github.com/gardener/gardener/pkg/apiserver/features"
	shootregistry "github.com/gardener/gardener/pkg/apiserver/registry/core/shoot"
	gardencoreinformers "github.com/gardener/gardener/pkg/client/core/informers/externalversions"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	profilevalidator "github.com/gardener/gardener/plugin/pkg/namespacedcloudprofile/validator"
	shootvalidator "github.com/gardener/gardener/plugin/pkg/shoot/validator"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/tools/cache"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// standIn names the profile and the project that every Shoot is given.
const standIn = "p"

// projectNamespace has a random end if Gardener has made the name up.
var projectNamespace = regexp.MustCompile(`^garden-(.+?)(?:-[0-9a-f]{5})?$`)

// validator holds Gardener's admission plugins for Shoots and NamespacedCloudProfiles. Their informers never run, and are filled by hand.
type validator struct {
	sync.Mutex
	plugin             *shootvalidator.ValidateShoot
	profilePlugin      *profilevalidator.ValidateNamespacedCloudProfile
	profiles, projects cache.Store
}

var sharedValidator = sync.OnceValue(func() *validator {
	apiserverfeatures.RegisterFeatureGates()
	informers, plugin := gardencoreinformers.NewSharedInformerFactory(nil, 0), shootvalidator.New()
	plugin.SetCoreInformerFactory(informers)
	plugin.AssignReadyFunc(func() bool { return true })
	profilePlugin := profilevalidator.New()
	profilePlugin.SetCoreInformerFactory(informers)
	profilePlugin.AssignReadyFunc(func() bool { return true })
	listed := informers.Core().V1beta1()
	return &validator{
		plugin: plugin, profilePlugin: profilePlugin,
		profiles: listed.CloudProfiles().Informer().GetStore(), projects: listed.Projects().Informer().GetStore(),
	}
})

// Shoot returns what Gardener would say of a Shoot as an update of old or, with old nil, as a new one. Both must have
// their defaults.
func Shoot(given, givenOld *gardencorev1beta1.Shoot, profile *gardencorev1beta1.CloudProfileSpec) field.ErrorList {
	if errs := hugeThresholds(given); len(errs) > 0 {
		return errs
	}
	if givenOld != nil && len(hugeThresholds(givenOld)) > 0 {
		givenOld = nil // no garden has stored that
	}
	v := sharedValidator()
	shoot, err := asStored(given)
	if err != nil {
		return field.ErrorList{field.InternalError(field.NewPath("spec"), err)}
	}
	if givenOld == nil {
		if given.UID != "" { // it has been created, and Gardener leaves it what has expired since
			profile = withoutExpiry(profile)
		}
		return orElse(corevalidation.ValidateShoot(shoot), func() field.ErrorList {
			return v.againstProfile(shoot, nil, profile)
		})
	}
	old, err := asStored(givenOld)
	if err != nil {
		return field.ErrorList{field.InternalError(field.NewPath("spec"), err)}
	}
	keepAssigned(shoot, old)
	// A file that stands for the stored Shoot may lack what that has, which is no fault of the change.
	errs := validation.NewFindings(corevalidation.ValidateShootUpdate(shoot, old), corevalidation.ValidateShootUpdate(old, old))
	return orElse(errs, func() field.ErrorList { return v.againstProfile(shoot, old, profile) })
}

// orElse keeps Gardener's order: its plugin relies on a Shoot that has passed validation.
func orElse(errs field.ErrorList, next func() field.ErrorList) field.ErrorList {
	if len(errs) > 0 {
		return errs
	}
	return next()
}

// asStored converts a Shoot, and gives it what kubectl and the API server would.
func asStored(given *gardencorev1beta1.Shoot) (*core.Shoot, error) {
	shoot := &core.Shoot{}
	err := api.Scheme.Convert(given.DeepCopy(), shoot, nil)
	shoot.Name = cmp.Or(shoot.Name, shoot.GenerateName+"xxxxx")
	shoot.Namespace, shoot.ResourceVersion = cmp.Or(shoot.Namespace, gardenerutils.ProjectNamespacePrefix+standIn), "1"
	gardenerutils.SyncCloudProfileFields(nil, shoot)
	shootregistry.SyncDNSProviderCredentials(shoot)
	return shoot, err
}

// keepAssigned fills in what Gardener has assigned to the stored Shoot, and what `kubectl apply` therefore leaves alone.
func keepAssigned(shoot, old *core.Shoot) {
	shoot.Namespace, shoot.UID, shoot.Generation = old.Namespace, old.UID, old.Generation
	shoot.CreationTimestamp, shoot.DeletionTimestamp = old.CreationTimestamp, old.DeletionTimestamp
	shoot.DeletionGracePeriodSeconds = old.DeletionGracePeriodSeconds
	shoot.Spec.SeedName, shoot.Spec.DNS = cmp.Or(shoot.Spec.SeedName, old.Spec.SeedName), cmp.Or(shoot.Spec.DNS, old.Spec.DNS)
	if dns, before := shoot.Spec.DNS, old.Spec.DNS; before != nil {
		dns.Domain = cmp.Or(dns.Domain, before.Domain)
	}
	if networking, before := shoot.Spec.Networking, old.Spec.Networking; networking != nil && before != nil {
		networking.Nodes, networking.Pods = cmp.Or(networking.Nodes, before.Nodes), cmp.Or(networking.Pods, before.Pods)
		networking.Services = cmp.Or(networking.Services, before.Services)
	}
}

func (v *validator) againstProfile(shoot, old *core.Shoot, spec *gardencorev1beta1.CloudProfileSpec) field.ErrorList {
	v.Lock()
	defer v.Unlock()
	project := &gardencorev1beta1.Project{Spec: gardencorev1beta1.ProjectSpec{Namespace: &shoot.Namespace}}
	// Only the length of a new Shoot's name depends on the project's, which cannot be read from every namespace.
	if match := projectNamespace.FindStringSubmatch(shoot.Namespace); match != nil && shoot.UID == "" {
		project.Name = match[1]
	}
	utilruntime.Must(errors.Join(v.projects.Replace([]any{project}, ""),
		v.profiles.Replace([]any{&gardencorev1beta1.CloudProfile{ObjectMeta: metav1.ObjectMeta{Name: standIn}, Spec: *spec}},
			"")))
	operation, before := admission.Create, runtime.Object(nil)
	if old != nil {
		operation, before = admission.Update, withoutReferences(old)
	}
	err := v.plugin.Validate(context.Background(), admission.NewAttributesRecord(withoutReferences(shoot), before,
		core.Kind("Shoot").WithVersion(""), shoot.Namespace, shoot.Name, core.Resource("shoots").WithVersion(""), "",
		operation, nil, true, &user.DefaultInfo{}), nil)
	return fieldErrors(err)
}

// withoutReferences leaves a Shoot no reference but that to its profile.
func withoutReferences(shoot *core.Shoot) *core.Shoot {
	bare := shoot.DeepCopy()
	spec := &bare.Spec
	bare.Annotations, spec.SeedName, spec.SeedSelector, spec.CredentialsBindingName = nil, nil, nil, nil
	spec.SecretBindingName, spec.CloudProfileName = nil, nil //nolint:staticcheck // still served
	spec.CloudProfile = &core.CloudProfileReference{Kind: v1beta1constants.CloudProfileReferenceKindCloudProfile, Name: standIn}
	if server := spec.Kubernetes.KubeAPIServer; server != nil {
		server.AdmissionPlugins = nil
	}
	return bare
}

// fieldErrors takes an API error apart again.
func fieldErrors(err error) (errs field.ErrorList) {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) {
		for _, cause := range status.Status().Details.Causes {
			kind, path := field.ErrorType(cause.Type), cause.Field
			if path == "name" {
				path = "metadata.name"
			}
			errs = append(errs, &field.Error{
				Type: kind, Field: path, BadValue: field.OmitValueType{},
				Detail: strings.TrimPrefix(cause.Message, kind.String()+": "),
			})
		}
	} else if err != nil {
		errs = append(errs, field.Forbidden(field.NewPath("spec"), err.Error()))
	}
	return errs
}

// withoutExpiry returns a profile in which all that it lists can still be chosen.
func withoutExpiry(given *gardencorev1beta1.CloudProfileSpec) *gardencorev1beta1.CloudProfileSpec {
	spec := given.DeepCopy()
	for i, version := range spec.Kubernetes.Versions {
		spec.Kubernetes.Versions[i] = gardencorev1beta1.ExpirableVersion{Version: version.Version}
	}
	for _, image := range spec.MachineImages {
		for i, version := range image.Versions {
			image.Versions[i].ExpirableVersion = gardencorev1beta1.ExpirableVersion{Version: version.Version}
		}
	}
	for _, region := range spec.Regions {
		for i, zone := range region.Zones {
			region.Zones[i] = gardencorev1beta1.AvailabilityZone{Name: zone.Name}
		}
	}
	for i := range spec.MachineTypes {
		spec.MachineTypes[i].Usable = new(true)
	}
	for i := range spec.VolumeTypes {
		spec.VolumeTypes[i].Usable = new(true)
	}
	return spec
}
