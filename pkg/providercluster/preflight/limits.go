package preflight

import (
	"context"
	"errors"
	"slices"

	multusv1 "github.com/k8snetworkplumbingwg/network-attachment-definition-client/pkg/apis/k8s.cni.cncf.io/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilrand "k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	desiredmachine "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/machine"
	desiredpool "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/desired/pool"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster"
	shootnetworks "github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/networks"
)

// checkLimits finds a namespace in which nothing holds the team back. Its policy would refuse a Secret that is no shoot's.
func (s *checker) checkLimits(ctx context.Context, path *field.Path) {
	const check = "limits"
	if s.err != nil {
		return
	}
	namespace := s.api.Namespace()
	if s.team.DryRun(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "check-"}}) == nil {
		s.report(Warning, check, path, "apply `gardener-kubevirt tenant sync`, and give shoots no credentials with rights in the whole cluster",
			"no policy limits the credentials in namespace %s, so whoever holds them can harm other teams", namespace)
	}
	var quotas corev1.ResourceQuotaList
	if found, _ := s.api.Browse(ctx, &quotas, client.ListOptions{Namespace: namespace}); found && len(quotas.Items) == 0 {
		s.report(Note, check, path, applyTenant, "namespace %s has no ResourceQuota, so its shoots can use up the cluster", namespace)
	}
}

// checkDryRun sends what the shoot would create, with one VM for each pool, through the provider cluster's admission.
func (s *checker) checkDryRun(ctx context.Context) {
	// A webhook would only repeat, in other words, a fault that has been found.
	onlyPolicies := slices.ContainsFunc(s.findings, func(finding Finding) bool { return finding.Severity == Error })
	try := func(object client.Object, path *field.Path) {
		if s.err != nil {
			return
		}
		object.SetName("")
		object.SetGenerateName("check-") // a running shoot holds the real name
		_, isNetwork := object.(*multusv1.NetworkAttachmentDefinition)
		switch err := s.team.DryRun(ctx, object); errorclass.Of(err) {
		case errorclass.Unauthorized:
			if isNetwork { // the check of the permissions has reported any other
				s.report(Error, "permissions", shootnetworks.InfrastructurePath(), "give the team the grant `networks`, or use profileNetworks",
					"the credentials may not create tenant networks")
			}
		case errorclass.InvalidInput:
			if refusal, isRefusal := errors.AsType[*apierrors.StatusError](err); isRefusal && (!onlyPolicies || providercluster.IsPolicyRefusal(err)) {
				s.report(Error, "dry-run", path, "then check again", "the provider cluster would refuse it: %s", refusal)
			}
		case errorclass.Transient, errorclass.Unauthenticated:
			s.err = err
		}
	}
	for _, object := range desiredpool.SharedObjects(s.Resolved) {
		try(object, providerPath)
	}
	for pool, path := range s.pools() {
		try(desiredmachine.Machine{
			Class: desiredpool.ProviderSpec(s.Resolved, pool, pool.Zones[0]), Namespace: s.api.Namespace(), Name: "check-" + utilrand.String(8),
		}.VM(), path)
	}
}
