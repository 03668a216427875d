package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	securityv1alpha1 "github.com/gardener/gardener/pkg/apis/security/v1alpha1"
	gardenerkubernetes "github.com/gardener/gardener/pkg/client/kubernetes"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/gardenrules"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/decode"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// input is the manifests that concern this provider. All but the Shoots are validated as they are read.
type input struct {
	findings findings
	// count is the number of objects that were validated or are to be.
	count int

	// profiles holds CloudProfiles under the empty namespace, and NamespacedCloudProfiles merged with their parents.
	profiles map[types.NamespacedName]shootpkg.Profile
	// ownProfiles are those among them that are of this provider.
	ownProfiles []profile
	// bindings maps a binding to its credentials; both are keyed by identity.
	bindings    map[string]string
	credentials map[string]credentials.Credentials
	// otherSecrets holds the identities of those that are named for another use.
	otherSecrets sets.Set[string]
	// shoots are decoded one at a time, so that memory does not grow with their number.
	shoots []*manifest.Object
}

type profile struct {
	shootpkg.Profile
	object *manifest.Object
}

var (
	coreVersion     = gardencorev1beta1.SchemeGroupVersion.String()
	securityVersion = securityv1alpha1.SchemeGroupVersion.String()
)

func identity(kind, namespace, name string) string {
	return kind + " " + namespace + "/" + name
}

func readInput(command *cobra.Command, paths []string) (*input, error) {
	objects, err := readManifests(command, paths)
	if err != nil {
		return nil, err
	}
	return newInput(objects), nil
}

// readManifests notes on standard error which files it has skipped.
func readManifests(command *cobra.Command, paths []string) ([]*manifest.Object, error) {
	return manifest.Read(paths, command.InOrStdin(), func(file, reason string) {
		fmt.Fprintln(command.ErrOrStderr(), printable(file+": skipped, as "+reason))
	})
}

func newInput(objects []*manifest.Object) *input {
	in := &input{
		profiles:     map[types.NamespacedName]shootpkg.Profile{},
		bindings:     map[string]string{},
		credentials:  map[string]credentials.Credentials{},
		otherSecrets: sets.New[string](),
	}
	in.refuseUnknownKinds(objects)
	// A profile comes after its parent, and a Secret after all that may name it.
	for _, kind := range []struct {
		name, version string
		read          func(*manifest.Object)
	}{
		{"CloudProfile", coreVersion, in.readCloudProfile},
		{"NamespacedCloudProfile", coreVersion, in.readNamespacedCloudProfile},
		{"Shoot", coreVersion, in.readShoot},
		{"SecretBinding", coreVersion, in.readBinding},
		{"CredentialsBinding", securityVersion, in.readBinding},
		{"Secret", "v1", in.readSecret},
		{"InternalSecret", coreVersion, in.readSecret},
		{"WorkloadIdentity", securityVersion, in.readWorkloadIdentity},
	} {
		for _, object := range in.distinct(objects, kind.name, kind.version) {
			kind.read(object)
		}
	}
	return in
}

// refuseUnknownKinds keeps a Shoot with a misspelt kind from being skipped as some other object.
func (in *input) refuseUnknownKinds(objects []*manifest.Object) {
	for _, object := range objects {
		if object.APIVersion != coreVersion && object.APIVersion != securityVersion {
			continue
		}
		known := gardenerkubernetes.GardenScheme.KnownTypes(schema.FromAPIVersionAndKind(object.APIVersion, "").GroupVersion())
		// distinct reports a wrong case, with the right spelling.
		if known[object.Kind] == nil && !slices.ContainsFunc(slices.Collect(maps.Keys(known)), func(kind string) bool {
			return strings.EqualFold(kind, object.Kind)
		}) {
			in.findings.add(object, field.Invalid(field.NewPath("kind"), object.Kind, "is no kind of "+object.APIVersion))
		}
	}
}

// distinct returns the objects of a kind, each once.
func (in *input) distinct(objects []*manifest.Object, kind, version string) (found []*manifest.Object) {
	seen := map[string]*manifest.Object{}
	for _, object := range objects {
		// Other APIs have kinds of these names too, so only one that is plainly meant as Gardener's can be misspelt.
		meant := object.APIVersion == version || object.APIVersion == "" || strings.Contains(object.APIVersion, "gardener")
		if !meant || !strings.EqualFold(object.Kind, kind) {
			continue
		}
		first := seen[object.String()]
		switch {
		case object.Kind != kind:
			in.findings.add(object, field.NotSupported(field.NewPath("kind"), object.Kind, []string{kind}))
		case object.APIVersion != version:
			in.findings.add(object, field.NotSupported(field.NewPath("apiVersion"), object.APIVersion, []string{version}))
		case first == nil || object.Name == "":
			seen[object.String()], found = object, append(found, object)
		case !bytes.Equal(first.JSON, object.JSON):
			in.findings.add(object, field.Invalid(field.NewPath("metadata", "name"), object.Name,
				fmt.Sprintf("is defined differently at %s:%d; pass only one of them", first.File(), first.Line(""))))
		}
	}
	return found
}

// decodeObject decodes as strictly as kubectl, except for the status, which a newer Gardener may have written.
func decodeObject[T any](object *manifest.Object) (*T, field.ErrorList) {
	into := new(T)
	errs := decode.Strict(object.JSON, into, nil)
	return into, slices.DeleteFunc(errs, func(err *field.Error) bool { return strings.HasPrefix(err.Field, "status.") })
}

// isOurs takes an object without a type as ours: more likely than not, a typing error has hidden the field.
func isOurs(providerType string) bool {
	return providerType == "" || slices.Contains(strings.Split(providerType, ","), naming.Type)
}

func (in *input) readCloudProfile(object *manifest.Object) {
	cloudProfile, errs := decodeObject[gardencorev1beta1.CloudProfile](object)
	if !isOurs(cloudProfile.Spec.Type) {
		in.profiles[types.NamespacedName{Name: object.Name}] = shootpkg.NewProfile(&cloudProfile.Spec, &v1alpha1.CloudProfileConfig{})
		return
	}
	gardencorev1beta1.SetObjectDefaults_CloudProfile(cloudProfile)
	decoded, profileErrs := validation.CloudProfile(&cloudProfile.Spec)
	in.profiles[types.NamespacedName{Name: object.Name}] = decoded
	in.ownProfiles = append(in.ownProfiles, profile{decoded, object})
	if len(errs) == 0 && len(profileErrs) == 0 {
		profileErrs = gardenrules.CloudProfile(cloudProfile)
	}
	in.record(object, errs, profileErrs)
}

func (in *input) readNamespacedCloudProfile(object *manifest.Object) {
	namespaced, errs := decodeObject[gardencorev1beta1.NamespacedCloudProfile](object)
	parent, found := in.profiles[types.NamespacedName{Name: namespaced.Spec.Parent.Name}]
	if !found {
		in.record(object, errs,
			field.ErrorList{missingProfile(field.NewPath("spec", "parent", "name"), namespaced.Spec.Parent.Name)})
	} else if isOurs(parent.Spec.Type) {
		gardencorev1beta1.SetObjectDefaults_NamespacedCloudProfile(namespaced)
		merged, profileErrs := validation.NamespacedCloudProfile(namespaced, parent)
		in.profiles[types.NamespacedName{Namespace: object.Namespace, Name: object.Name}] = merged
		in.ownProfiles = append(in.ownProfiles, profile{merged, object})
		// A fault of the parent would be reported again.
		if len(errs) == 0 && len(profileErrs) == 0 && !in.findings.concern("CloudProfile "+namespaced.Spec.Parent.Name) {
			profileErrs = gardenrules.NamespacedCloudProfile(namespaced, parent.Spec)
		}
		in.record(object, errs, profileErrs)
	}
}

func missingProfile(path *field.Path, name string) *field.Error {
	return field.Invalid(path, name, "this profile is not among the manifests; pass its file too")
}

func (in *input) readShoot(object *manifest.Object) {
	var header struct {
		Spec struct {
			Provider struct{ Type string }
			secretUses
		}
	}
	_ = json.Unmarshal(object.JSON, &header) // the full decoding reports any error
	for _, name := range header.Spec.names() {
		in.otherSecrets.Insert(identity("Secret", object.Namespace, name))
	}
	if isOurs(header.Spec.Provider.Type) {
		in.shoots = append(in.shoots, object)
		in.count++
	}
}

// record counts an object, and notes its findings. Those of decoding come alone, as they cause false ones later.
func (in *input) record(object *manifest.Object, decoding, later field.ErrorList) {
	in.count++
	if len(decoding) > 0 {
		later = nil
	}
	in.findings.add(object, append(decoding, later...)...)
}
