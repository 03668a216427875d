package healthcheck

import (
	"context"
	"time"

	extensionscontroller "github.com/gardener/gardener/extensions/pkg/controller"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"

	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/controller/internal/actuation"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/internal/errorclass"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/providercluster/preflight"
	"github.com/gardener-kubevirt/gardener-extension-provider-kubevirt/pkg/shoot/validation"
)

// preflightInterval is how long a provider cluster that had all that the shoot refers to is not asked again.
const preflightInterval = 5 * time.Minute

// outdatedConfig reports what validation and preflight would refuse of a new shoot. A shoot that runs is not stopped for it.
func (c *checks) outdatedConfig(
	ctx context.Context, worker *extensionsv1alpha1.Worker, cluster *extensionscontroller.Cluster,
) ([]problem, error) {
	stored, scope, err := c.Resolve(ctx, worker.Spec.SecretRef, cluster, actuation.Statuses{Worker: worker.Status.ProviderStatus})
	if err != nil {
		if _, scopeErr := c.Scope(ctx, worker.Spec.SecretRef, cluster); scopeErr != nil {
			err = nil // the check of the VMs reports the credentials
		}
		return nil, err
	}
	profile := stored.Profile
	resolved, errs := validation.Resolve(cluster.Shoot, profile, scope.Namespace())
	errs = append(errs, validation.Server(cluster.Shoot, profile, scope.Credentials.Server)...)
	// gardenlet annotates the Worker with the time of each reconcile, after which the answer is fetched anew.
	key := string(worker.UID) + worker.Annotations[v1beta1constants.GardenerTimestamp]
	if _, passed := c.passedPreflight.Get(key); len(errs) == 0 && len(resolved.Pools) > 0 && !passed {
		errs = preflight.Certain(ctx, scope.Client, preflight.Subject{Shoot: cluster.Shoot, Resolved: resolved})
		if len(errs) == 0 {
			c.passedPreflight.Set(key, true, preflightInterval)
		}
	}
	var problems []problem
	for _, finding := range errorclass.Shorten(errs) {
		problems = append(problems, problem{
			"The shoot keeps running, but could not be created like this any more: " + finding.Error(),
			[]gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorRetryableConfigurationProblem},
		})
	}
	return problems, nil
}
