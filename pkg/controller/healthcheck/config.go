package healthcheck

import (
	"context"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/preflight"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// outdatedConfig reports what validation and preflight would refuse of a new shoot. A shoot that runs is not stopped for it.
func outdatedConfig(ctx context.Context, s subject) ([]problem, error) {
	cluster, err := s.cluster()
	if err != nil {
		return nil, err
	}
	stored, scope, err := s.Resolve(ctx, s.worker.Spec.SecretRef, cluster, actuation.Statuses{Worker: s.worker.Status.ProviderStatus})
	if err != nil {
		return nil, err
	}
	profile := stored.Profile
	resolved, errs := validation.Resolve(cluster.Shoot, profile, scope.Namespace())
	errs = append(errs, validation.Server(cluster.Shoot, profile, scope.Credentials.Server)...)
	if len(errs) == 0 && len(resolved.Pools) > 0 {
		errs, err = preflight.Certain(ctx, scope.Client, preflight.Subject{Shoot: cluster.Shoot, Resolved: resolved})
	}
	var problems []problem
	for _, finding := range errorclass.Shorten(errs) {
		problems = append(problems, problem{
			"The shoot keeps running, but could not be created like this any more: " + finding.Error(),
			[]gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorRetryableConfigurationProblem},
		})
	}
	return problems, err
}
