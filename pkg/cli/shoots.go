package cli

import (
	"cmp"
	"errors"
	"fmt"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/component/extensions/operatingsystemconfig"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"github.com/spf13/cobra"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/apis/kubevirt/v1alpha1"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/gardenrules"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/cli/manifest"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/credentials"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// placeholderUID stands for the UID that a Shoot gets when it is created.
const placeholderUID = "00000000-0000-0000-0000-000000000000"

// shoot is a Shoot from a file, as Gardener would store it.
type shoot struct {
	object  *manifest.Object
	stored  *gardencorev1beta1.Shoot
	profile shootpkg.Profile
	// credentials are zero unless the manifests hold them.
	credentials credentials.Credentials
	// resolved is fit for the builders if errs is empty.
	resolved *shootpkg.Shoot
	errs     field.ErrorList
}

// admit takes a Shoot the way that it goes in the garden: through the defaults, our rules and Gardener's. It notes what
// would be refused. old, if not nil, is what the Shoot updates. The result is nil if the Shoot cannot be read.
func (in *input) admit(object *manifest.Object, providerNamespace string, old *shoot) *shoot {
	s := in.resolve(object, providerNamespace, old)
	if s != nil && s.stored.DeletionTimestamp == nil { // the garden refuses nothing of a Shoot that is being deleted
		in.findings.add(object, s.refusals(old)...)
	}
	return s
}

// resolve decodes, defaults and validates a Shoot. It returns nil, and notes why, if it cannot get as far as validating.
// old, if not nil, is what the Shoot updates.
func (in *input) resolve(object *manifest.Object, providerNamespace string, old *shoot) *shoot {
	stored, errs := decodeObject[gardencorev1beta1.Shoot](object)
	if stored.Spec.Provider.Type == "" {
		errs = append(errs, field.Required(field.NewPath("spec", "provider", "type"), ""))
	}
	// Every name in the provider cluster is made from this one.
	if problems := apivalidation.NameIsDNSLabel(cmp.Or(stored.Name, stored.GenerateName), stored.Name == ""); len(problems) > 0 {
		errs = append(errs, field.Invalid(field.NewPath("metadata", "name"), stored.Name, problems[0]))
	}
	if len(errs) > 0 {
		in.findings.add(object, errs...)
		return nil
	}
	s := &shoot{object: object, stored: stored, credentials: in.credentialsOf(stored)}

	reference := ptr.Deref(gardenerutils.BuildV1beta1CloudProfileReference(stored), gardencorev1beta1.CloudProfileReference{})
	key := types.NamespacedName{Name: reference.Name}
	if reference.Kind == v1beta1constants.CloudProfileReferenceKindNamespacedCloudProfile {
		key.Namespace = stored.Namespace
	}
	var found bool
	if s.profile, found = in.profiles[key]; !found {
		if !v1beta1helper.IsWorkerless(stored) {
			in.findings.add(object, missingProfile(field.NewPath("spec", "cloudProfile", "name"), reference.Name))
			return nil
		}
		s.profile = shootpkg.Profile{Spec: &gardencorev1beta1.CloudProfileSpec{}, Config: &v1alpha1.CloudProfileConfig{}}
	}

	var previous *gardencorev1beta1.Shoot
	if old != nil {
		// An update keeps the status, and with it the identity and the state of credentials rotation.
		previous, stored.Status, providerNamespace = old.stored, old.stored.Status, old.resolved.Namespace
	}
	applyDefaults(stored, previous, s.profile.Spec)
	shootpkg.DefaultShoot(stored, previous, s.profile)
	s.resolved, s.errs = validation.Shoot(stored, s.profile,
		cmp.Or(providerNamespace, s.credentials.Namespace, metav1.NamespaceDefault))
	s.errs = append(s.errs, setNodeAgentNames(s.resolved, stored)...)
	s.errs = append(s.errs, s.wrongServer()...)
	return s
}

// wrongServer finds credentials for another region's cluster, if the manifests hold them.
func (s *shoot) wrongServer() field.ErrorList {
	if s.credentials.Server == "" || v1beta1helper.IsWorkerless(s.stored) {
		return nil
	}
	return validation.Server(s.stored, s.profile, s.credentials.Server)
}

// validShoots returns every Shoot resolved, unless any manifest has findings.
func (in *input) validShoots(command *cobra.Command, providerNamespace string) ([]*shoot, error) {
	var shoots []*shoot
	for _, object := range in.shoots {
		if s := in.admit(object, providerNamespace, nil); s != nil {
			if s.stored.DeletionTimestamp != nil { // the builders still need it whole
				in.findings.add(object, s.errs...)
			}
			shoots = append(shoots, s)
		}
	}
	if err := in.findings.refuse(command); err != nil {
		return nil, err
	}
	if len(shoots) == 0 {
		return nil, errNoShoot
	}
	return shoots, nil
}

var errNoShoot = errors.New("the manifests hold no Shoot of provider type " + naming.Type)

// setNodeAgentNames gives each pool the name in which gardenlet sums up Gardener's own reasons to roll it.
func setNodeAgentNames(resolved *shootpkg.Shoot, stored *gardencorev1beta1.Shoot) (errs field.ErrorList) {
	names := map[string]*string{}
	for i, pool := range stored.Spec.Provider.Workers {
		version, err := shootpkg.WorkerVersion(stored, pool)
		if err != nil {
			return field.ErrorList{field.Invalid(field.NewPath("spec", "kubernetes", "version"), stored.Spec.Kubernetes.Version,
				fmt.Sprintf("this, or the version of pool %q, is no version of the CloudProfile", pool.Name))}
		}
		if names[pool.Name] != nil {
			errs = append(errs, field.Duplicate(shootpkg.WorkersPath().Index(i).Child("name"), pool.Name))
		}
		names[pool.Name] = new(operatingsystemconfig.Key(version,
			ptr.Deref(stored.Status.Credentials, gardencorev1beta1.ShootCredentials{}).Rotation, &pool,
			v1beta1helper.IsNodeLocalDNSEnabled(stored.Spec.SystemComponents),
			shootpkg.WorkerKubelet(stored, pool), stored.Spec.Kubernetes.KubeProxy))
	}
	for _, pool := range resolved.Pools {
		pool.NodeAgentSecretName = names[pool.Name]
	}
	return errs
}

// refusals returns what admission would say to the Shoot as an update of old, or with old nil, as a new one.
func (s *shoot) refusals(old *shoot) field.ErrorList {
	errs, before := s.errs, (*gardencorev1beta1.Shoot)(nil)
	if old != nil {
		_, errs = validation.Update(s.stored, old.stored, s.profile, s.resolved.Namespace)
		errs, before = append(errs, setNodeAgentNames(s.resolved, s.stored)...), old.stored
		if v1beta1helper.IsWorkerless(before) || shootpkg.BindingOf(before) != shootpkg.BindingOf(s.stored) {
			errs = append(errs, s.wrongServer()...)
		}
	}
	// Ours come first and alone: they bound what Gardener's rules compute with. A workerless Shoot may lack its profile.
	if len(errs) > 0 || s.profile.Spec.Type == "" {
		return errs
	}
	return gardenrules.Shoot(s.stored, before, s.profile.Spec)
}
