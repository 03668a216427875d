// Package preflight asks a live provider cluster whether a shoot would come up in it. It changes nothing there.
package preflight

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kubevirtv1 "kubevirt.io/api/core/v1"
	instancetypev1beta1 "kubevirt.io/api/instancetype/v1beta1"
	cdiv1beta1 "kubevirt.io/containerized-data-importer-api/pkg/apis/core/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/naming"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootpkg "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot"
)

// Severity says how much a finding weighs.
type Severity string

const (
	// Error means that the shoot, or a pool of it, would not come up.
	Error Severity = "error"
	// Warning means that it would, but that something would not work.
	Warning Severity = "warning"
	// Unchecked means that the credentials may not read what the check needs.
	Unchecked Severity = "unchecked"
	// Note is worth a look, but may well be as it should.
	Note Severity = "note"
)

// Finding is one result of a check.
type Finding struct {
	Severity Severity
	// Check is a stable name for the kind of finding.
	Check string
	// Field is the part of the Shoot that it concerns.
	Field           *field.Path
	Message, Remedy string
}

// Subject is the shoot to check.
type Subject struct {
	Shoot    *gardencorev1beta1.Shoot
	Resolved *shootpkg.Shoot
	// HasUID says that the Shoot's UID is a real one.
	HasUID bool
}

var (
	providerPath    = field.NewPath("spec", "provider")
	credentialsPath = field.NewPath("spec", "credentialsBindingName")
)

// Access is how the provider cluster is asked.
type Access struct {
	// api reads. team has a shoot's rights, and is asked what those allow.
	api, team *providercluster.Client
}

// AsTeam asks with a shoot's credentials.
func AsTeam(team *providercluster.Client) Access {
	return Access{team, team}
}

// AsOperator also sees what a team may not.
func AsOperator(operator, team *providercluster.Client) Access {
	return Access{operator, team}
}

// Team returns the client that has a shoot's rights.
func (a Access) Team() *providercluster.Client {
	return a.team
}

// checker is one run of checks.
type checker struct {
	// onlyCertain says that an error stops the shoot.
	onlyCertain bool
	Subject
	Access
	findings []Finding
	// err is the first failure that says nothing about the shoot. It ends all reading.
	err error

	// claimProperties holds the modes that CDI gives volumes, by storage class; the default class has the empty name.
	claimProperties map[string]cdiv1beta1.ClaimPropertySet
	// isRunning leaves out the rules for CNI configs, by which a shoot that runs is never judged.
	isRunning bool
	// installed is nil unless KubeVirt's resource could be read.
	installed *installation
	// addressing are the shared networks that pin addresses to a host.
	addressing []string
	// ovnAddressing are those whose addresses a bridged guest gets from OVN-Kubernetes.
	ovnAddressing []string
	// instancetypes holds the ones that were found, by pool.
	instancetypes map[string]instancetypev1beta1.VirtualMachineInstancetypeSpec
}

func newChecker(access Access, subject Subject) *checker {
	return &checker{
		Subject: subject, Access: access,
		claimProperties: map[string]cdiv1beta1.ClaimPropertySet{},
		instancetypes:   map[string]instancetypev1beta1.VirtualMachineInstancetypeSpec{},
	}
}

// Check runs all checks. The subject must have passed validation.
func Check(ctx context.Context, access Access, subject Subject) ([]Finding, error) {
	s := newChecker(access, subject)
	for _, warning := range subject.Resolved.Warnings {
		problem, remedy, _ := strings.Cut(warning.Detail, "; ")
		s.report(Warning, "cni", field.NewPath(warning.Field), remedy, "%s", problem)
	}
	s.checkServer()
	s.checkPermissions(ctx)
	s.checkExpiry(credentialsPath)
	s.checkNamesakes(ctx)
	if s.checkReferences(ctx) {
		s.checkKubeVirtConfig(ctx)
		s.checkVolumeTypes(ctx)
		s.checkFreeAddresses(ctx)
		s.checkMigration(ctx)
		s.checkGuests()
		s.checkOVNKubernetes()
		s.checkCilium(ctx)
		s.checkCapacity(ctx)
		s.checkDryRun(ctx)
		s.checkEgress(ctx)
	}
	s.checkLimits(ctx, credentialsPath)
	s.checkLoadBalancers(ctx, providerPath)
	return s.findings, s.err
}

// Certain returns the errors that need no judgement: that something which the shoot refers to is missing or unfit.
// It only reads, needs no optional grant, and says nothing of what it may not read. The error says that it could not finish.
func Certain(ctx context.Context, api *providercluster.Client, subject Subject) (field.ErrorList, error) {
	s := newChecker(AsTeam(api), subject)
	s.onlyCertain, s.isRunning = true, shootpkg.HasComeUp(subject.Shoot)
	s.checkReferences(ctx)
	var errs field.ErrorList
	for _, finding := range s.findings {
		if finding.Severity == Error {
			errs = append(errs, field.Invalid(finding.Field, field.OmitValueType{}, finding.Message+"; "+finding.Remedy))
		}
	}
	return errorclass.Shorten(errs), s.err
}

func (s *checker) isInstalled(ctx context.Context, product string, list client.ObjectList) bool {
	found, err := false, s.err
	if err == nil {
		found, err = s.api.Browse(ctx, list, client.ListOptions{Namespace: s.api.Namespace(), Limit: 1})
	}
	if s.readable(err, "installed", providerPath, "whether "+product+" is installed") && !found {
		s.report(Error, "installed", providerPath, "install it", "%s is not installed in the provider cluster", product)
		return false
	}
	return true
}

// checkReferences reports whether KubeVirt and CDI are installed; without them, nothing else is worth checking.
func (s *checker) checkReferences(ctx context.Context) bool {
	hasKubeVirt, hasCDI := s.isInstalled(ctx, "KubeVirt", &kubevirtv1.VirtualMachineList{}),
		s.isInstalled(ctx, "CDI", &cdiv1beta1.DataVolumeList{})
	if len(s.Resolved.AllNetworks()) > 0 && s.isInstalled(ctx, "Multus", &multusv1.NetworkAttachmentDefinitionList{}) {
		s.checkSharedNetworks(ctx)
	}
	if !hasKubeVirt || !hasCDI {
		return false
	}
	s.checkPoolStorage(ctx)
	for pool, path := range s.pools() {
		s.checkImage(ctx, pool, path.Child("machine", "image"))
		s.checkInstancetype(ctx, pool, path.Child("machine", "type"))
		s.checkPreference(ctx, pool, path.Child("machine", "type"))
	}
	return true
}

func (s *checker) report(severity Severity, check string, path *field.Path, remedy, format string, args ...any) {
	if s.err == nil { // later, it would rest on what could not be read
		s.findings = append(s.findings,
			Finding{Severity: severity, Check: check, Field: path, Message: fmt.Sprintf(format, args...), Remedy: remedy})
	}
}

// readable reports whether a read has succeeded, and reports one that was not allowed as unchecked.
func (s *checker) readable(err error, check string, path *field.Path, what string) bool {
	if errorclass.Of(err) == errorclass.Unauthorized {
		s.report(Unchecked, check, path, "have the operator check it, with their own kubeconfig and --provider-namespace",
			"the credentials may not see %s", what)
	} else {
		s.err = cmp.Or(s.err, err)
	}
	return err == nil
}

// need reads an object that the shoot refers to, and reports it if it is missing. It reports whether into is filled.
func (s *checker) need(
	ctx context.Context, severity Severity, check string, path *field.Path, what string, key client.ObjectKey, into client.Object,
) bool {
	if s.err != nil {
		return false
	}
	what += " " + strings.TrimPrefix(key.String(), "/")
	found, err := s.api.Read(ctx, key, into)
	if s.readable(err, check, path, what) && !found {
		s.report(severity, check, path, "correct the name, or have it created", "the provider cluster has no %s", what)
	}
	return found
}

// browse lists objects of any owner, and reports whether into is filled.
func (s *checker) browse(
	ctx context.Context, check string, path *field.Path, what string, into client.ObjectList, options client.ListOptions,
) bool {
	if s.err != nil {
		return false
	}
	_, err := s.api.Browse(ctx, into, options)
	return s.readable(err, check, path, what)
}

// pools yields each pool with its path in the Shoot.
func (s *checker) pools() iter.Seq2[*shootpkg.Pool, *field.Path] {
	return func(yield func(*shootpkg.Pool, *field.Path) bool) {
		for _, pool := range s.Resolved.Pools {
			index := slices.IndexFunc(s.Shoot.Spec.Provider.Workers, func(worker gardencorev1beta1.Worker) bool {
				return worker.Name == pool.Name
			})
			if !yield(pool, shootpkg.WorkersPath().Index(index)) {
				return
			}
		}
	}
}

// isOwn goes by the technical ID, as a Shoot from a file has no UID.
func (s *checker) isOwn(object metav1.Object) bool {
	return object.GetNamespace() == s.api.Namespace() && object.GetLabels()[naming.LabelCluster] == s.Resolved.Owner.TechnicalID
}
